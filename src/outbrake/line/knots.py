"""The car and the road at the knots of a line, for the minimum-time optimiser."""

from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.matching import blurred
from outbrake.line.objective import SHAPE_VARIANTS
from outbrake.line.path import slopes_of, survey, tilt_along
from outbrake.line.physics import (
    car_resistance,
    demands,
    relative_load,
    road_resistance,
    tyre_scale,
    with_less_grip,
)
from outbrake.line.rails import NUDGE, SAMPLES_PER_SPAN, Rails, Shape

SPEED_VARIANTS = [0, 0, 0, 0, 1]
DRIVE_BLUR = 0.03  # share of the top speed to each side, lest gear changes trap the solver
SLOPE_PROBE = 0.25  # offset to each side at which the ground's slope is sampled


@dataclass(frozen=True, eq=False)
class Knots:
    """The car's state as [variant, knot]. Accelerations and their limits are in m/s²."""

    length_m: Floats  # of a span there, over the surface
    turn: Floats  # rad of heading that the variant adds
    speed: Floats
    across: Floats
    resisting: Floats
    load: Floats
    lateral: Floats
    braking: Floats
    traction: Floats
    drive: Floats


class KnotModel:
    """Holds a survey of the ground under one line, and is accurate for lines near it."""

    def __init__(self, rails: Rails, offsets: Floats) -> None:
        self._car = car = rails.edges.envelope
        self._windows = rails.knots
        track, line = rails.edges.track, rails.spline(offsets)
        left, here, right = (
            survey(track, car, rails.spline(offsets + probe)(line.knots))
            for probe in (SLOPE_PROBE, 0.0, -SLOPE_PROBE)
        )
        self._rolling_resistance = here["rolling_resistance"].astype(float)
        # The slope is `_slope + _twist * offset`, by control point rather than by knot.
        twist = (slopes_of(left) - slopes_of(right)) / (2 * SLOPE_PROBE)
        self._twist = rails.by_control(twist)
        self._slope = rails.by_control(slopes_of(here)) - self._twist * offsets
        self._slope_nudges = NUDGE * np.eye(3, 4, 1)[:, :, None] * self._twist[rails.knots][:, None]
        # The speed profile will feel what lies between the knots, so each takes the worst near it.
        points = line(np.arange(line.spans * SAMPLES_PER_SPAN + 1) / SAMPLES_PER_SPAN)
        spots, chords = survey(track, car, points), np.diff(points)
        dips = (np.diff(slopes_of(spots)) / chords).real
        self._grip = _least_near_knots(spots["grip"][1:].astype(float), SAMPLES_PER_SPAN)
        knot_dip = self._tilt(rails.shape(offsets), offsets)[2][0]
        self._dip_shortfall = _least_near_knots(dips, SAMPLES_PER_SPAN // 2) - knot_dip
        drive = blurred(car.drive, round(DRIVE_BLUR * len(car.drive)), closed=False)
        self._tables = np.stack([car.lateral, car.braking, car.traction, drive, car.drag])

    def at(self, shape: Shape, offsets: Floats, log_speed_squared: Floats) -> Knots:
        car = self._car
        climb, bank, dip = (values[SHAPE_VARIANTS] for values in self._tilt(shape, offsets))
        dip += self._dip_shortfall
        speeds = np.exp((log_speed_squared + np.array([[0.0], [NUDGE]])) / 2)
        lateral, braking, traction, drive, drag = self._looked_up(speeds)[:, SPEED_VARIANTS]
        speed = speeds[SPEED_VARIANTS]
        square = speed * speed
        across, press = demands(square, shape.curvature[SHAPE_VARIANTS], climb, bank, dip)
        load = relative_load(square, press, car.downforce)
        scale = tyre_scale(self._grip, load, car.load_exponent)
        lateral = scale * lateral
        return Knots(
            length_m=shape.rate_m[SHAPE_VARIANTS] * np.sqrt(1.0 + climb * climb),
            turn=(shape.tangent * shape.tangent[0].conjugate()).imag[SHAPE_VARIANTS],
            speed=speed,
            across=across,
            resisting=car_resistance(drag, across, lateral, car.cornering_drag)
            + road_resistance(press, climb, self._rolling_resistance),
            load=load,
            lateral=lateral,
            braking=scale * braking * with_less_grip(self._grip, car.braking_falloff),
            traction=scale * traction * with_less_grip(self._grip, car.traction_falloff),
            drive=drive,
        )

    def _tilt(self, shape: Shape, offsets: Floats) -> tuple[Floats, Floats, Floats]:
        slopes = (self._slope + self._twist * offsets)[self._windows]
        behind, here, ahead = slopes[:, None] + self._slope_nudges
        return tilt_along(shape.tangent, here, (ahead - behind) * (0.5 / shape.rate_m))

    def _looked_up(self, speeds: Floats) -> Floats:
        rows = self._car.speeds_mps
        return np.stack([np.interp(speeds, rows, table) for table in self._tables])


def _least_near_knots(samples: Floats, reach: int) -> Floats:
    """For each knot, the least of the `reach` samples on each side of it."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, reach, "edge"), 2 * reach)
    least: Floats = windows[::SAMPLES_PER_SPAN].min(axis=1)
    return least
