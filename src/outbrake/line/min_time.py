"""Minimum time: the offsets and the speeds are optimised together.

The unknowns at each knot are its offset and w = log(V²). A span of length L over the surface takes
2 L / (V0 + V1) seconds at the constant acceleration (V1² - V0²) / (2 L). At two points on it the
tyres stay within the envelope, scaled for load and surface as in `physics`. The ground's slope is
linear in the offset, so the line can seek steeper banking or a gentler crest. A small penalty on
the integral of lateral jerk squared keeps the steering smooth.

The Hessian keeps the parts that are always positive: time is convex in w and in a change of heading
(which lengthens the span), the penalty is a sum of squares, the envelope is convex in the two
accelerations, and cornering drag is convex in the lateral one.
"""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.fit import fitted
from outbrake.line.interior_point import Limits, Model
from outbrake.line.knots import KnotModel, Knots
from outbrake.line.min_curvature import least_curved
from outbrake.line.objective import (
    OFFSET_REACH,
    Objective,
    at_ends,
    derivatives,
    least_squares,
    limits_of,
)
from outbrake.line.physics import GRAVITY, MIN_LOAD
from outbrake.line.pieces import in_pieces
from outbrake.line.rails import Rails
from outbrake.line.speed import speed_profile
from outbrake.line.spline import Spline

JERK_COST = 0.003  # share of a typical span's time that a change of 1 g across it costs
START_SPEED_SHARE = 0.9  # of the reference line's speeds
LAUNCH_SHARE = 0.1  # standstill has no logarithm: a stage starts at this share of its next speed
SPEED_REACH = 0.7  # most change of w in one step
TYRE_INSET = 1 / 3  # of a span from each end; checks at the ends would waste grip in between
ROUNDING = 0.03  # share of the grip over which the envelope's corners are rounded
GIVE = 1e-6
TYRE_KINDS, ENGINE_KIND = slice(0, 2), 2  # rows of the multipliers


class MinTime(Objective):
    """The unknowns alternate: the offset, then w, for each control point."""

    def __init__(self, rails: Rails, smoothness: float) -> None:
        super().__init__(rails)
        rate_m = rails.shape(self.start).rate_m[0]
        speeds = self._reference_speeds(rate_m)
        self._top_speed = np.full(len(speeds) - 1, self.car.top_speed_mps)
        if not self.closed:
            self._top_speed[0] = speeds[0] = LAUNCH_SHARE * speeds[1]
        self._span_time_s = float((rate_m[1:] / speeds[1:]).mean())
        self._jerk_weight = np.sqrt(2 * smoothness * JERK_COST) / GRAVITY
        self._speed_columns = 2 * rails.knots[1] + 1
        self.columns = np.concatenate([2 * rails.spans, 2 * rails.spans[1:3] + 1])
        self.reach = np.tile([OFFSET_REACH, SPEED_REACH], len(rails.slide))
        self.start = np.zeros(len(self.reach))
        self.start[self._speed_columns] = 2 * np.log(START_SPEED_SHARE * speeds)

    def _reference_speeds(self, rate_m: Floats) -> Floats:
        path = self.rails.edges.path(self.rails.reference)
        speeds = speed_profile(path, self.car)
        arc = np.append(0.0, (rate_m[1:] + rate_m[:-1]).cumsum() / 2)
        return np.asarray(np.interp(arc, np.arange(len(speeds)) * path.step_m, speeds))

    def offsets(self, x: Floats) -> Floats:
        return x[::2]

    def renew(self, x: Floats) -> None:
        super().renew(x)
        self._knots = KnotModel(self.rails, self.offsets(x))

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        shape = self.rails.shape(self.offsets(x))
        knots = self._knots.at(shape, self.offsets(x), x[self._speed_columns])
        speed, across = at_ends(knots.speed), at_ends(knots.across)
        length_m, mean_speed = _mean(at_ends(knots.length_m)), _mean(speed)
        along = (speed[1] - speed[0]) * mean_speed / length_m + at_ends(knots.resisting)

        cost = length_m / (mean_speed * self._span_time_s)
        jerk = (across[1] - across[0]) * self._jerk_weight / np.sqrt(cost)
        gradient, bends = least_squares(np.concatenate([jerk[None], self.end_headings(shape)]))
        convex = np.concatenate([[mean_speed / mean_speed[0]], at_ends(knots.turn) * np.sqrt(0.5)])
        tyres, tyre_bends = self._tyres(knots, along, across, multipliers)
        engine = _mean(along - at_ends(knots.drive)) / GRAVITY
        others = [engine, speed[0] / self._top_speed - 1.0, MIN_LOAD - at_ends(knots.load)[0]]
        return Model(
            gradient=gradient + derivatives(cost),
            bends=[bends, np.sqrt(cost[0]) * derivatives(convex), *tyre_bends],
            limits=[tyres, limits_of(np.stack(others), GIVE), *self.shape_limits(x, shape)],
        )

    def _tyres(
        self, knots: Knots, along: Floats, across: Floats, multipliers: Floats | None
    ) -> tuple[Limits, list[Floats]]:
        """The envelope at two points on each span, and the tyres' part of the Hessian.

        With shares u of the two limits, the constraint is (sum of |u|**p - 1) / p <= 0. Its second
        derivative in u is taken as |u|**(p - 2), which is too large for p < 2 and so never
        overshoots the sharp corners of the envelope.
        """
        car, pulling = self.car, along[:, :1] > 0.0
        limit = np.where(pulling, at_ends(knots.traction), at_ends(knots.braking))
        exponent = np.where(pulling[:, 0], car.traction_exponent, car.braking_exponent)
        lateral = at_ends(knots.lateral)
        shares = np.stack([along / limit, across / lateral])
        shares += TYRE_INSET * (shares[:, ::-1] - shares)
        share, slopes = shares[:, :, 0], derivatives(shares)
        rounded = share**2 + ROUNDING**2
        stiffness = rounded ** (exponent / 2 - 1)
        at_limit = np.where(
            pulling[:, 0], _at_limit(car.traction_exponent), _at_limit(car.braking_exponent)
        )
        values = ((stiffness * rounded).sum(axis=0) - at_limit) / exponent
        limits = Limits(values, np.einsum("uks,ukes->kes", stiffness * share, slopes), GIVE)
        if multipliers is None:
            return limits, []
        weight = stiffness * np.maximum(exponent - 1, 1.0) * multipliers[TYRE_KINDS]
        # What one more m/s² of resistance costs, through the engine and through traction.
        price = multipliers[ENGINE_KIND] / (2 * GRAVITY)
        price = price + weight[0] * np.maximum(share[0], 0.0) / limit[:, 0]
        drag_weight = 2 * car.cornering_drag * price / lateral[:, 0]
        drag_bends = np.sqrt(drag_weight)[:, None] * derivatives(across)
        return limits, [*(np.sqrt(weight)[:, :, None] * slopes), drag_bends]


def fastest(edges: Edges, smoothness: float) -> Spline:
    def solve(part: Edges) -> Spline:
        smooth = least_curved(part)
        quick = fitted(lambda rails: MinTime(rails, smoothness), part, smooth)
        legal = part.blocked_at_m(quick) is None
        return min(smooth, quick, key=part.lap_time_s) if legal else smooth

    return in_pieces(solve, edges)


def _mean(ends: Floats) -> Floats:
    mean: Floats = (ends[0] + ends[1]) * 0.5
    return mean


def _at_limit(exponent: float) -> float:
    """The rounded sum of |u|**p with one limit used in full."""
    return float((1 + ROUNDING**2) ** (exponent / 2) + ROUNDING**exponent)
