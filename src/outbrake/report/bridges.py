"""Finds where the main route crosses itself, so that one pass can be drawn over the other."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from outbrake.track.model import Track, points_across
from outbrake.track.sector import Gate

LEVEL_WITHIN_WIDTHS = 0.05  # passes closer in height than this, in road widths, are level
MIN_CROSSING_SINE = 0.35  # bounds the deck's length where the passes are nearly parallel


@dataclass(frozen=True)
class Bridge:
    over_m: float  # distances from the start line to the crossing, on each pass
    under_m: float
    reach_m: float  # how far the two passes overlap on either side of it


def find_bridges(track: Track) -> list[Bridge]:
    centre = points_across(track.gates(), 0.0)
    segments = shapely.linestrings(np.stack([centre[:-1], centre[1:]], axis=1))
    first, second = shapely.STRtree(segments).query(segments, predicate="intersects")
    apart = second - first
    crossing = (apart > 1) & (apart < len(segments) - 1)
    bridges: list[Bridge] = []
    previous = -math.inf
    for one, other in sorted(zip(first[crossing].tolist(), second[crossing].tolist(), strict=True)):
        if one > previous + 1:  # a crossing exactly on a gate touches both of its sectors
            point = segments[one].intersection(segments[other]).centroid
            passes = [(track.sectors[i].entry, segments[i].project(point)) for i in (one, other)]
            bridges.append(_bridge(track, passes))
        previous = one
    return bridges


def _bridge(track: Track, passes: list[tuple[Gate, float]]) -> Bridge:
    """Each pass is the gate before the crossing and the distance on from it."""
    (over, past_over), (under, past_under) = passes
    if abs(over.z - under.z) > LEVEL_WITHIN_WIDTHS * track.width_m:
        swap = under.z > over.z
    else:  # keep the start line and the grid in the open
        swap = track.length_m - under.s < over.s
    if swap:
        (under, past_under), (over, past_over) = passes
    sine = abs(over.across_x * under.across_y - over.across_y * under.across_x)
    cosine = abs(over.across_x * under.across_x + over.across_y * under.across_y)
    half_width = max(over.wall_left, over.wall_right, under.wall_left, under.wall_right)
    reach = half_width * (1 + cosine) / max(sine, MIN_CROSSING_SINE)
    return Bridge(float(over.s + past_over), float(under.s + past_under), float(reach))
