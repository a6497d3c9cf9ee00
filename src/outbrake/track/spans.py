"""Which sectors lie between two distances."""

import numpy as np

from outbrake.core.records import Integers
from outbrake.track.road import Road


def sectors_between(road: Road, start_m: float, end_m: float) -> Integers:
    """The sectors, in order and at least one, between the gates nearest to two distances.

    On a loop either may lie outside the lap, and an end before the start spans the start line.
    """
    count, ends = len(road.s) - 1, np.array([start_m, end_m])
    laps = np.zeros(2)
    if road.closed:
        laps, ends = np.divmod(ends, road.length_m)
        laps[1] += end_m < start_m
    after = np.searchsorted(road.s, ends).clip(1, count)
    index = after - (road.s[after] - ends) / (road.s[after] - road.s[after - 1])
    index = index.clip(0, count) + laps * count
    first, last = np.rint(index).astype(int)
    if last <= first:
        first = int(index.mean()) if road.closed else min(int(index.mean()), count - 1)
        last = first + 1
    return np.arange(first, min(last, first + count)) % count
