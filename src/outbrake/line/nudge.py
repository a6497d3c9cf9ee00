"""Moves a curve onto the usable road while keeping its shape."""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.fit import EDGE_TOLERANCE, fitted, require_clear
from outbrake.line.interior_point import Model
from outbrake.line.min_curvature import TYPICAL_RADIUS_M
from outbrake.line.objective import Objective, at_ends, least_squares
from outbrake.line.rails import NUDGE, Rails
from outbrake.line.spline import Spline

SPREAD_M = 25.0  # at full scale; a push fades over a few times this, so that it leaves no kink
STIFFNESS = 10.0  # changes of curvature are small, so this brings their cost up to order one


class Nudged(Objective):
    """The least change to the reference's curvature, with a weak pull back to its place."""

    def __init__(self, rails: Rails) -> None:
        super().__init__(rails)
        resting = rails.shape(self.start)
        self._curvature = resting.curvature[0]
        self._weight = STIFFNESS * TYPICAL_RADIUS_M * np.sqrt(resting.rate_m[0] / rails.scale)

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        shape = self.rails.shape(x)
        bending = (shape.curvature - self._curvature) * self.rails.scale
        moved = (x[self.rails.knots[1]] + NUDGE * np.eye(4, 1, -2)) / SPREAD_M**2
        residuals = [at_ends(bending * self._weight), at_ends(moved * self._weight)]
        gradient, bends = least_squares(np.concatenate([*residuals, self.end_headings(shape)]))
        return Model(gradient, [bends], self.shape_limits(x, shape))


def onto_road(edges: Edges, curve: Spline) -> Spline:
    """The curve itself if it keeps its margin from the edges, or else one like it that does."""
    room = edges.room(curve)
    if (room.margin_m - room.clear_m).max() < 2 * EDGE_TOLERANCE * edges.envelope.width_m:
        return curve
    return require_clear(edges, fitted(Nudged, edges, curve))
