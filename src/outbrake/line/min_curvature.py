"""Minimum curvature: the least integral of curvature squared along the line.

This is a sum of squares of curvature * sqrt(length), taken at both ends of each span.
"""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.fit import fitted, require_clear, roughed_out
from outbrake.line.interior_point import Model
from outbrake.line.objective import Objective, at_ends, least_squares
from outbrake.line.pieces import in_pieces
from outbrake.line.rails import Rails, smoothed_centre
from outbrake.line.spline import Spline

TYPICAL_RADIUS_M = 50.0  # at full scale; makes the cost of a span of order one


class MinCurvature(Objective):
    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        shape = self.rails.shape(x)
        bending = shape.curvature * np.sqrt(shape.rate_m * self.rails.scale) * TYPICAL_RADIUS_M
        residuals = np.concatenate([at_ends(bending), self.end_headings(shape)])
        gradient, bends = least_squares(residuals)
        return Model(gradient, [bends], self.shape_limits(x, shape))


def least_curved(edges: Edges) -> Spline:
    def solve(part: Edges) -> Spline:
        guess = roughed_out(MinCurvature(Rails(part, smoothed_centre(part))))
        return require_clear(part, fitted(MinCurvature, part, guess))

    return in_pieces(solve, edges)
