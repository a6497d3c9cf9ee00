"""Lines between other lines. The shortest path saves distance and the least curved keeps speed.

A plain mean of those two inherits the shortest path's kinks, and is almost never worth driving. So
a blend climbs a ladder of lines from one to the other, each the shortest for its curvature.
"""

from collections.abc import Sequence

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.matching import abreast, blurred, left_of, track_distances
from outbrake.line.min_curvature import least_curved
from outbrake.line.nudge import onto_road
from outbrake.line.shortest import LIMP_M, tightened
from outbrake.line.spline import Spline, spline_near

STIFFNESS_LADDER_M = (300.0, 150.0, 75.0, 37.0, 18.0, LIMP_M)  # at full scale
GRID_STEPS = (0.1, 0.01)  # of the share: a coarse grid, then a fine one around its best
RUNG_BLUR = 12  # knots to each side
MATCH_BLUR = 3  # knots to each side over which the pairing of two lines is smoothed


class Blender:
    """Moves a base line towards others, by shares that may differ from knot to knot.

    Whatever the shares are, the result is a spline, so its curvature is continuous.
    """

    def __init__(self, edges: Edges, base: Spline, others: Sequence[Spline]) -> None:
        self.edges, self.base = edges, base
        self.s_m = track_distances(edges, base)
        self._knots = base.knots[: base.spans + (not base.closed)]
        self._points = base(self._knots)
        self._moves = np.array([other(self._paired(other)) - self._points for other in others])

    def _paired(self, other: Spline) -> Floats:
        """Parameters of the other line, abreast of each knot of the base."""
        base, own_t = self.base, other.knots
        base_t = abreast(base, self.s_m, other(own_t), track_distances(self.edges, other))
        base_t = np.maximum.accumulate(base_t)
        pace = other.spans / base.spans
        if base.closed:
            lead = np.interp(self._knots, base_t, own_t - pace * base_t, period=base.spans)
        else:
            base_t[[0, -1]] = 0.0, base.spans
            lead = np.interp(self._knots, base_t, own_t - pace * base_t)
        return pace * self._knots + blurred(lead, MATCH_BLUR, base.closed)

    def curve(self, shares: Floats | float) -> Spline:
        """Shares are by [other line, knot], or anything that broadcasts to that."""
        return spline_near(self._points + (shares * self._moves).sum(axis=0), self.base.closed)

    def apart_m(self) -> Floats:
        """How far the last of the other lines lies to the left of each knot of the base."""
        return left_of(self.base, self._knots, self._points + self._moves[-1])


def short_or_smooth(edges: Edges) -> Blender:
    """A share of 0 is the least curved line, and 1 the shortest path."""
    curves = [least_curved(edges)]
    for stiffness_m in STIFFNESS_LADDER_M:
        curves.append(tightened(edges, curves[-1], stiffness_m))
    return Blender(edges, curves[0], curves[1:])


def blended(blender: Blender, share: Floats | float) -> Spline:
    """The line a share of the way up the ladder: one share for all knots, or one for each."""
    rungs = len(STIFFNESS_LADDER_M)
    nearness = 1.0 - np.abs(share * rungs - np.arange(1.0, rungs + 1)[:, None])
    weights = nearness.clip(0.0)
    if np.ndim(share):  # a share that passes a rung would leave a kink
        weights = np.array([blurred(row, RUNG_BLUR, blender.base.closed) for row in weights])
    return blender.curve(weights)


def best_share(blender: Blender) -> float:
    """The one share for the whole track that gives the quickest planned lap."""
    best, reach = 0.5, 0.5
    for step in GRID_STEPS:
        count = round(reach / step)
        shares = np.unique((best + step * np.arange(-count, count + 1)).clip(0.0, 1.0))
        best = min(shares, key=lambda share: blender.edges.lap_time_s(blended(blender, share)))
        reach = step
    return float(best)


def best_blend(edges: Edges) -> Spline:
    blender = short_or_smooth(edges)
    return onto_road(edges, blended(blender, best_share(blender)))
