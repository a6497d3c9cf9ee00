"""Pairs the points of two curves that run side by side, by dynamic time warping.

Pairs advance along both curves and never go back, so crossovers and hairpins cannot mislead them.
"""

import numpy as np
from numpy.typing import NDArray

from outbrake.core.records import Floats, Integers

BAND = 48  # points of the second curve tried on each side of the best so far


def paired(first: Floats, second: Floats, gap_m: float) -> Integers:
    """Rows of two point numbers, from both starts to both ends, with the least total distance.

    Each row is one step on from the last, along one of the curves. They should be evenly sampled,
    about `gap_m` apart.
    """
    ours, theirs = first[:, :2] @ [1, 1j], second[:, :2] @ [1, 1j]
    size = min(2 * BAND, len(theirs))
    starts, joins = np.zeros(len(ours), np.int64), np.zeros((len(ours), size), bool)
    totals, start = np.full(2 * size, np.inf), 0  # the spare half lets the band slide
    totals[0] = 0.0
    for row, point in enumerate(ours):
        shift = min(max(int(totals.argmin()) - BAND, 0), len(theirs) - size - start)
        start += shift
        # Less the usual gap, so that totals over different numbers of steps can be compared.
        costs = np.abs(theirs[start : start + size] - point) - gap_m
        running = costs.cumsum()
        entering = totals[shift : shift + size] + costs - running
        best = np.minimum.accumulate(entering)
        totals[:size], starts[row], joins[row] = best + running, start, entering <= best
    return _traced_back(starts, joins, len(theirs) - 1)


def _traced_back(starts: Integers, joins: NDArray[np.bool_], column: int) -> Integers:
    """`joins` marks where the best path came from the row before, not the column before."""
    row, pairs = len(starts) - 1, []
    while row >= 0:
        pairs.append((row, column))
        within = column - starts[row]
        if within < joins.shape[1] and joins[row, within]:
            row -= 1
        else:
            column -= 1
    return np.array(pairs[::-1])
