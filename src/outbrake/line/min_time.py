"""Minimum time: the offsets and the speeds are optimised together.

The unknowns at each knot are its offset and w = log(V²). A span of length L over the surface takes
2 L / (V0 + V1) seconds at the constant acceleration (V1² - V0²) / (2 L). At both of its ends the
tyres stay within the envelope, scaled for load and surface as in `physics`. The ground's slope is
linear in the offset there, so the line can seek steeper banking or a gentler crest. A small
penalty on the integral of lateral jerk squared keeps the steering smooth.

The Hessian keeps the parts that are always positive: time is convex in w and in a change of heading
(which lengthens the span), the penalty is a sum of squares, and the envelope is convex in the two
accelerations.
"""

from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.interior_point import Limits, Model
from outbrake.line.model import Path
from outbrake.line.objective import (
    OFFSET_REACH,
    at_ends,
    derivatives,
    joined,
    limits_of,
    lock_limits,
)
from outbrake.line.path import slopes_of, survey, tilt_along
from outbrake.line.physics import (
    GRAVITY,
    MIN_LOAD,
    car_resistance,
    demands,
    relative_load,
    road_resistance,
    tyre_scale,
)
from outbrake.line.rails import NUDGE, Bounds, Rails

ENTRIES = 6  # four offsets and two speeds
SHAPE_VARIANTS = [0, 1, 2, 3, 0]  # a knot's last variant nudges its speed and not its shape
SPEED_VARIANTS = [0, 0, 0, 0, 1]
JERK_TIME_S = 0.004  # at full scale and smoothness 1, a jerk of 1 g in this time doubles the cost
START_SPEED_SHARE = 0.9  # of the reference line's speeds
LAUNCH_SHARE = 0.1  # standstill has no logarithm: a stage starts at this share of its next speed
SPEED_REACH = 0.7  # most change of w in one step
ROUNDING = 0.03  # share of the grip over which the envelope's corners are rounded
DRIVE_BLUR_ROWS = 5  # of the engine's table, so that gear changes do not trap the solver
SLOPE_PROBE = 0.25  # offset to each side at which the ground's slope is sampled
GIVE = 1e-6
THETA = 1 / 3


@dataclass(frozen=True, eq=False)
class Knots:
    """The car's state as [variant, knot]. Accelerations are in m/s²."""

    length_m: Floats  # of a span there, over the surface
    turn: Floats  # rad of heading that the variant adds
    curvature: Floats
    speed: Floats
    across: Floats
    resisting: Floats
    load: Floats
    lateral: Floats
    braking: Floats
    traction: Floats
    drive: Floats


class MinTime:
    """The unknowns alternate: the offset, then w, for each control point."""

    def __init__(self, rails: Rails, path: Path, speeds: Floats, smoothness: float) -> None:
        """Start from the speeds along a path that follows the rails' reference."""
        self.rails, self._car = rails, rails.edges.envelope
        self.closed = rails.reference.closed
        self.columns = np.concatenate([2 * rails.spans, 2 * rails.spans[1:3] + 1])
        self.reach = np.tile([OFFSET_REACH, SPEED_REACH], len(rails.slide))
        self._speed_columns = 2 * rails.knots[1] + 1
        self._jerk_weight = np.sqrt(2 * smoothness * rails.scale) * JERK_TIME_S / GRAVITY
        blur = np.pad(self._car.drive, DRIVE_BLUR_ROWS // 2, mode="edge")
        self._drive = np.lib.stride_tricks.sliding_window_view(blur, DRIVE_BLUR_ROWS).mean(axis=1)

        rate_m = rails.shape(np.zeros(len(rails.slide))).rate_m[0]
        arc = np.append(0.0, (rate_m[1:] + rate_m[:-1]).cumsum() / 2)
        speeds = np.interp(arc, np.arange(len(speeds)) * path.step_m, speeds)
        self._top_speed = np.full(len(speeds) - 1, self._car.top_speed_mps)
        if not self.closed:
            self._top_speed[0] = speeds[0] = LAUNCH_SHARE * speeds[1]
        self._span_time_s = float((rate_m[1:] / speeds[1:]).mean())
        self.start = np.zeros(len(self.reach))
        self.start[self._speed_columns] = 2 * np.log(START_SPEED_SHARE * speeds)

    def offsets(self, x: Floats) -> Floats:
        return x[::2]

    def renew(self, x: Floats, bounds: Bounds) -> None:
        """Take new bounds, and survey the ground under the line as it now lies."""
        self._bounds = bounds
        rails, offsets = self.rails, self.offsets(x)
        t = np.arange(rails.reference.spans + 1.0)
        left, here, right = (
            survey(rails.edges.track, self._car, rails.spline(offsets + probe)(t))
            for probe in (SLOPE_PROBE, 0.0, -SLOPE_PROBE)
        )
        # Indexed by control point. The outermost two of a stage repeat their neighbours.
        knot = np.arange(len(offsets)) - 1
        knot = knot % len(offsets) if self.closed else knot.clip(0, len(t) - 1)
        self._twist = ((slopes_of(left) - slopes_of(right)) / (2 * SLOPE_PROBE))[knot]
        self._slope = slopes_of(here)[knot] - self._twist * offsets
        self._grip = here["grip"].astype(float)
        self._rolling_resistance = here["rolling_resistance"].astype(float)

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        knots = self._knots(x)
        speed, length_m = at_ends(knots.speed, ENTRIES), at_ends(knots.length_m, ENTRIES).sum(0) / 2
        time_s = 2 * length_m / speed.sum(axis=0)
        across = at_ends(knots.across, ENTRIES)
        along = (speed[1] ** 2 - speed[0] ** 2) / (2 * length_m) + at_ends(knots.resisting, ENTRIES)

        cost = time_s / self._span_time_s
        self.cost = time_s[0].sum()
        jerk = (across[1] - across[0]) * (self._jerk_weight / np.sqrt(time_s * self._span_time_s))
        jerk_slope = derivatives(jerk)
        log_speed = np.log(speed.sum(axis=0))
        cost_bends = np.sqrt(cost[0]) * derivatives(
            np.stack([log_speed, at_ends(knots.turn, ENTRIES).sum(axis=0) / 2])
        )
        tyres, tyre_bends = self._tyres(knots, along, across, multipliers)
        y = np.zeros((3, 1)) if multipliers is None else multipliers
        pull = y[2] / (2 * GRAVITY) + y[:2] * self._along_slope.clip(0)
        lat = at_ends(knots.lateral, ENTRIES)[:, 0]
        drag_bends = np.sqrt(2 * pull * self._car.cornering_drag / lat)[:, None] * derivatives(across)
        others = np.concatenate(
            [
                (along - at_ends(knots.drive, ENTRIES)).sum(axis=0, keepdims=True) / (2 * GRAVITY),
                speed[:1] / self._top_speed - 1.0,
                MIN_LOAD - at_ends(knots.load, ENTRIES)[:1],
            ]
        )
        limits = [
            tyres,
            limits_of(others, GIVE),
            lock_limits(at_ends(knots.curvature, ENTRIES)[0], self._car.max_curvature),
            self._bounds.limits(x[self.columns[:4]]),
        ]
        return Model(
            gradient=derivatives(cost) + jerk[0] * jerk_slope,
            bends=np.concatenate([cost_bends, jerk_slope[None], tyre_bends, drag_bends]),
            limits=joined(limits, ENTRIES),
        )

    def _knots(self, x: Floats) -> Knots:
        rails, car, offsets = self.rails, self._car, self.offsets(x)
        shape = rails.shape(offsets)
        tangent = shape.velocity * (1 / shape.rate_m)
        nudged = NUDGE * np.eye(4, 3, -1).T[:, :, None] * self._twist[rails.knots][:, None]
        behind, here, ahead = (self._slope + self._twist * offsets)[rails.knots][:, None] + nudged
        tilt = tilt_along(tangent, here, (ahead - behind) * (0.5 / shape.rate_m))
        climb, bank, dip = (values[SHAPE_VARIANTS] for values in tilt)
        curvature = shape.curvature[SHAPE_VARIANTS]

        speeds = np.exp((x[self._speed_columns] + [[0.0], [NUDGE]]) / 2)
        lateral, braking, traction, drive, drag = self._tables(speeds)[:, SPEED_VARIANTS]
        speed = speeds[SPEED_VARIANTS]
        across, press = demands(speed**2, curvature, climb, bank, dip)
        load = relative_load(speed**2, press, car.downforce)
        scale = tyre_scale(self._grip, load, car.load_exponent)
        return Knots(
            length_m=shape.rate_m[SHAPE_VARIANTS] * np.sqrt(1.0 + climb**2),
            turn=(tangent * tangent[0].conjugate()).imag[SHAPE_VARIANTS],
            curvature=curvature,
            speed=speed,
            across=across,
            resisting=car_resistance(drag, across, scale * lateral, car.cornering_drag)
            + road_resistance(press, climb, self._rolling_resistance),
            load=load,
            lateral=scale * lateral,
            braking=scale * braking,
            traction=scale * traction,
            drive=drive,
        )

    def _tables(self, speeds: Floats) -> Floats:
        car = self._car
        tables = car.lateral, car.braking, car.traction, self._drive, car.drag
        rows = car.speeds_mps
        return np.stack([np.interp(speeds, rows, table) for table in tables])

    def _tyres(
        self, knots: Knots, along: Floats, across: Floats, multipliers: Floats | None
    ) -> tuple[Limits, Floats]:
        """The envelope at both ends of each span, and its part of the Hessian.

        With shares u of the two limits, the constraint is (sum of |u|**p - 1) / p <= 0. Its second
        derivative in u is taken as |u|**(p - 2), which is too large for p < 2 and so never
        overshoots the sharp corners of the envelope.
        """
        car, pulling = self._car, along[:, :1] > 0.0
        limit = np.where(pulling, at_ends(knots.traction, ENTRIES), at_ends(knots.braking, ENTRIES))
        exponent = np.where(pulling, car.traction_exponent, car.braking_exponent)[:, 0]
        shares = np.stack([along / limit, across / at_ends(knots.lateral, ENTRIES)])
        shares = shares + THETA * (shares[:, ::-1] - shares)
        share, slopes = shares[:, :, 0], derivatives(shares)
        rounded = share**2 + ROUNDING**2
        stiffness = rounded ** (exponent / 2 - 1)
        self._along_slope = stiffness[0] * share[0] / limit[:, 0]
        at_limit = (1 + ROUNDING**2) ** (exponent / 2) + ROUNDING**exponent
        values = ((stiffness * rounded).sum(axis=0) - at_limit) / exponent
        jacobian = ((stiffness * share)[:, :, None] * slopes).sum(axis=0)
        weight = (
            stiffness
            * np.maximum(exponent - 1, 1)
            * (0 if multipliers is None else multipliers[:2])
        )
        bends = (np.sqrt(weight)[:, :, None] * slopes).reshape(4, ENTRIES, -1)
        return Limits(values, jacobian, np.full((2, 1), GIVE)), bends
