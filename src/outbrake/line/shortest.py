"""The shortest path, and the lines that trade length against curvature.

Each is a stiff string pulled tight: it minimises the integral of 1 + (stiffness * curvature)² / 2.
"""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.fit import fitted, require_clear
from outbrake.line.interior_point import Model
from outbrake.line.min_curvature import TYPICAL_RADIUS_M, least_curved
from outbrake.line.objective import Objective, at_ends, derivatives, least_squares
from outbrake.line.pieces import in_pieces
from outbrake.line.rails import Rails
from outbrake.line.spline import Spline

LIMP_M = 1.5  # stiffness of the shortest path, which just rounds its corners enough to steer
MOST_COST_PER_M = 10.0  # at full scale; makes the cost of a span's usual detour of order one


class Taut(Objective):
    """Length is convex in a change of heading, which gives the Hessian."""

    def __init__(self, rails: Rails, stiffness_m: float) -> None:
        super().__init__(rails)
        self._stiffness_m = stiffness_m * rails.scale
        cost = min(MOST_COST_PER_M, 2 * (TYPICAL_RADIUS_M / stiffness_m) ** 2)
        self._cost_per_m = cost / rails.scale

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        shape = self.rails.shape(x)
        cost = at_ends(shape.rate_m * (0.5 * self._cost_per_m))
        turn = at_ends((shape.tangent * shape.tangent[0].conjugate()).imag)
        bending = at_ends(shape.curvature) * np.sqrt(cost) * self._stiffness_m
        gradient, bends = least_squares(np.concatenate([bending, self.end_headings(shape)]))
        return Model(
            gradient + derivatives(cost).sum(axis=0),
            [bends, np.sqrt(cost[:, :1]) * derivatives(turn)],
            self.shape_limits(x, shape),
        )


def tightened(edges: Edges, curve: Spline, stiffness_m: float) -> Spline:
    """The tight string near a curve. Its stiffness is in metres at full scale."""
    return require_clear(edges, fitted(lambda rails: Taut(rails, stiffness_m), edges, curve))


def shortest(edges: Edges) -> Spline:
    return in_pieces(lambda part: tightened(part, least_curved(part), LIMP_M), edges)
