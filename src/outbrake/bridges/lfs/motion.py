"""From what the game reports about a car to a driver's senses.

The game's map is ours, but its headings start from north. Vectors are in the map's axes, and its
acceleration leaves gravity out.
"""

import math
from typing import NamedTuple

from lfs_insim.packets import GEAR, OSMain, OutSimMain, OutSimWheel, Vector

from outbrake.core.maths import GRAVITY
from outbrake.core.signals import Senses

MOST_MOTION = 1e5  # of any speed, acceleration or angle; past it a packet is rubbish
MOST_RPM = 2e5
HIGHEST_GEAR = 20
MOST_SLIP = 10.0  # slip ratios grow without limit as a car comes to rest
WHEEL_ORDER = (2, 3, 0, 1)  # the game lists the rear wheels first

Axis = tuple[float, float, float]


class Reading(NamedTuple):
    """One car at one moment, in the game's own terms."""

    motion: OSMain | OutSimMain
    gear: int
    rpm: float
    wheels: list[OutSimWheel] | None = None

    def is_sane(self) -> bool:
        motion = self.motion
        values = [motion.Heading, motion.Pitch, motion.Roll]
        for vector in motion.AngVel, motion.Accel, motion.Vel:
            values += vector.X, vector.Y, vector.Z
        return (
            all(abs(value) < MOST_MOTION for value in values)  # false for NaN too
            and abs(self.rpm) < MOST_RPM
            and self.gear <= HIGHEST_GEAR
            and all(math.isfinite(wheel.SlipRatio) for wheel in self.wheels or ())
        )


def fill_senses(senses: Senses, reading: Reading, half_track_m: float) -> None:
    """Without news of the wheels, each is taken to roll at the speed of the ground under it."""
    motion = reading.motion
    ahead, left, up = _body_axes(motion.Heading, motion.Pitch, motion.Roll)
    senses.x, senses.y = motion.Pos.x_m, motion.Pos.y_m
    senses.forward_x, senses.forward_y = -math.sin(motion.Heading), math.cos(motion.Heading)
    senses.speed = speed = _along(ahead, motion.Vel)
    senses.side_speed = _along(left, motion.Vel)
    senses.yaw_rate = yaw_rate = _along(up, motion.AngVel)
    senses.long_accel = _along(ahead, motion.Accel) + GRAVITY * ahead[2]
    senses.lateral_accel = _along(left, motion.Accel) + GRAVITY * left[2]
    senses.vertical_accel = _along(up, motion.Accel) + GRAVITY * up[2]
    senses.rpm, senses.gear = reading.rpm, reading.gear - GEAR.NEUTRAL
    swing = yaw_rate * half_track_m
    for wheel, ground in enumerate((speed - swing, speed + swing) * 2):
        slip = reading.wheels[WHEEL_ORDER[wheel]].SlipRatio if reading.wheels else 0.0
        senses.wheel_speeds[wheel] = ground + abs(ground) * min(max(slip, -MOST_SLIP), MOST_SLIP)


def _along(axis: Axis, vector: Vector) -> float:
    return axis[0] * vector.X + axis[1] * vector.Y + axis[2] * vector.Z


def _body_axes(heading: float, pitch: float, roll: float) -> tuple[Axis, Axis, Axis]:
    """Ahead, left and up on the map. Pitch raises the nose, and roll raises the left side."""
    sin_h, sin_p, sin_r = math.sin(heading), math.sin(pitch), math.sin(roll)
    cos_h, cos_p, cos_r = math.cos(heading), math.cos(pitch), math.cos(roll)
    up_x, up_y = sin_h * sin_p, -cos_h * sin_p  # before rolling
    return (
        (-sin_h * cos_p, cos_h * cos_p, sin_p),
        (up_x * sin_r - cos_h * cos_r, up_y * sin_r - sin_h * cos_r, cos_p * sin_r),
        (up_x * cos_r + cos_h * sin_r, up_y * cos_r + sin_h * sin_r, cos_p * cos_r),
    )
