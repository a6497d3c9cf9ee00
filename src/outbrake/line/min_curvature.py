"""Minimum curvature: the least integral of curvature squared along the line.

This is a sum of squares of curvature * sqrt(length), taken at both ends of each span.
"""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.interior_point import Model
from outbrake.line.objective import Objective, at_ends, least_squares

TYPICAL_RADIUS_M = 50.0  # at full scale; makes the cost of a span of order one


class MinCurvature(Objective):
    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        shape = self.rails.shape(x)
        bending = shape.curvature * np.sqrt(shape.rate_m * self.rails.scale) * TYPICAL_RADIUS_M
        residuals = np.concatenate([at_ends(bending), self.end_headings(shape)])
        gradient, bends = least_squares(residuals)
        return Model(gradient, [bends], self.shape_limits(x, shape))
