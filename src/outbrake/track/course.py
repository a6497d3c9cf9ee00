"""The smoothed centre line at even steps, from which corners and slopes are read."""

from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats
from outbrake.track.curves import blurred, derivative, spline_tangents
from outbrake.track.road import Road

# In road widths.
STEP = 0.25
SMOOTHING = 0.6  # irons out survey noise, yet keeps the halves of a chicane apart

MIN_STEPS = 16


@dataclass(frozen=True, eq=False)
class Course:
    """A loop's last station is its first, a lap later."""

    closed: bool
    width_m: float
    s: Floats  # m along the outline's own points
    heading: Floats  # rad, unwrapped
    curvature: Floats  # 1/m

    @property
    def step_m(self) -> float:
        return float(self.s[1])

    def smoothed(self, values: Floats, widths: float) -> Floats:
        return blurred(values, widths * self.width_m / self.step_m, self.closed)

    def rate(self, values: Floats) -> Floats:
        return derivative(values, self.step_m, self.closed)


def survey(road: Road) -> Course:
    """Read the course off a road that has not yet been untangled."""
    length = road.outline_s[-1]
    s = np.linspace(0.0, length, max(round(length / (STEP * road.width_m)), MIN_STEPS) + 1)
    tangents = spline_tangents(road.centre, road.closed)
    gate_headings = np.unwrap(np.arctan2(tangents[:, 1], tangents[:, 0]))
    heading = np.interp(s, road.outline_s, gate_headings)
    heading = blurred(heading, SMOOTHING * road.width_m / s[1], road.closed)
    return Course(road.closed, road.width_m, s, heading, derivative(heading, s[1], road.closed))
