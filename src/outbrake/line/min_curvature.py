"""Minimum curvature: the least integral of curvature squared along the line.

This is a sum of squares of curvature * sqrt(length), taken at both ends of each span.
"""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.interior_point import Model
from outbrake.line.objective import OFFSET_REACH, at_ends, derivatives, joined, lock_limits
from outbrake.line.rails import Bounds, Rails

ENTRIES = 4
TYPICAL_RADIUS_M = 50.0  # at full scale; makes the cost of a span of order one


class MinCurvature:
    """The unknowns are the offsets."""

    def __init__(self, rails: Rails) -> None:
        self.rails = rails
        self.closed = rails.reference.closed
        self.columns = rails.spans
        self.start = np.zeros(len(rails.slide))
        self.reach = np.full(len(rails.slide), OFFSET_REACH)

    def offsets(self, x: Floats) -> Floats:
        return x

    def renew(self, x: Floats, bounds: Bounds) -> None:
        self._bounds = bounds

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        shape = self.rails.shape(x)
        bending = shape.curvature * np.sqrt(shape.rate_m * self.rails.scale) * TYPICAL_RADIUS_M
        bending = at_ends(bending, ENTRIES)
        bends = derivatives(bending)
        self.cost = (bending[:, 0] ** 2).sum()
        lock = lock_limits(
            at_ends(shape.curvature, ENTRIES)[0], self.rails.edges.envelope.max_curvature
        )
        limits = joined([self._bounds.limits(x[self.columns]), lock], ENTRIES)
        return Model((bending[:, :1] * bends).sum(axis=0), bends, limits)
