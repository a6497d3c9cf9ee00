"""What a car knows when its simulator gives it no map and no position."""

from typing import Annotated

import numpy as np

from outbrake.core.kernels import kernel
from outbrake.core.records import Array, Double
from outbrake.core.signals import Senses

# To the left of the nose. Near the middle they are close together, to see far down a straight.
_LEFT_DEG = (75, 55, 40, 28, 19, 12, 7, 3.5, 1.5)
RAY_ANGLES_DEG = (*_LEFT_DEG, 0, *(-angle for angle in reversed(_LEFT_DEG)))
RAY_ANGLES = np.radians(RAY_ANGLES_DEG)
RAYS = len(RAY_ANGLES_DEG)
BEARINGS = 36
SLICE = 2 * np.pi / BEARINGS


class Glimpse:
    step: float  # s since the one before
    s: Double  # m from the start line, within one lap
    across: float  # 1 on the left edge, 0 on the centre line, -1 on the right edge
    turned: float  # rad by which the nose points to the left of the road
    speed: float  # these seven are as in `Senses`
    side_speed: float
    wheel_speeds: Annotated[Array[float], (4,)]
    rpm: float
    gear: int
    fuel: float
    damage: float
    rise: float  # m/s straight up
    clearance: float  # m from the road up to the body
    steer: float  # the control that has led up to this moment
    ranges: Annotated[Array[float], (RAYS,)]  # m to the road's edge; negative for no reading
    # m to the nearest car in each slice, clockwise from straight behind; infinite for none.
    nearest: Annotated[Array[float], (BEARINGS,)]


@kernel
def read_instruments(glimpse: Glimpse, senses: Senses) -> None:
    senses.speed, senses.side_speed = glimpse.speed, glimpse.side_speed
    senses.rpm, senses.gear = glimpse.rpm, glimpse.gear
    senses.fuel, senses.damage = glimpse.fuel, glimpse.damage
    for wheel in range(4):
        senses.wheel_speeds[wheel] = glimpse.wheel_speeds[wheel]
