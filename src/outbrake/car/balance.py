"""Balances the forces on four tyres, to find what a car can hold steadily in a left turn.

Arguments are arrays, broadcast together; accelerations are what the tyres supply, in m/s².
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from outbrake.car.chassis import Axle, Chassis, Loading, axle_grip, chassis_of
from outbrake.car.spec import Car
from outbrake.core.maths import GRAVITY
from outbrake.core.records import Floats

BISECTIONS = 16
REAR_SLIP = 0.65  # of the peak slip angle, when the front tyres are at their peak
STIFFNESS = 2 - REAR_SLIP  # force over slip there, both as fractions of their peaks
LIFTING_OFF = 0.05  # deceleration over lateral acceleration

Demand = Callable[[Floats], tuple[Any, Any]]  # from a size in m/s² to (along, across)


class _Effort(NamedTuple):
    side_force: Floats  # N to the car's left, at most
    moment: Floats  # N m into the turn, from the two wheels pulling unequally
    rolling: Any  # whether neither wheel locks or spins


def largest(chassis: Chassis, speed: Any, demand: Demand, press: Any = GRAVITY) -> Floats:
    """The largest size of a demand that the car can meet."""
    load = press + chassis.downforce * speed**2 / chassis.mass
    step = 2.0 * max(chassis.front.grip, chassis.rear.grip) * np.asarray(load, float)
    size = np.zeros(())
    for _ in range(BISECTIONS):
        step = step / 2
        size = size + step * _holds(chassis, speed, *demand(size + step), press)
    return size


def tail_reserve(car: Car, speed: float) -> float:
    """The fraction more that the rear tyres could corner than the car does, lifting off."""
    limits = []
    for front_grip in 1.0, 2.0:
        chassis = chassis_of(car)
        chassis.front.grip *= front_grip
        limits.append(largest(chassis, speed, lambda size: (-LIFTING_OFF * size, size)))
    return float(limits[1] / limits[0] - 1)


def _holds(chassis: Chassis, speed: Any, along: Any, across: Any, press: Any) -> Any:
    front, rear = chassis.front, chassis.rear
    wheelbase, peak = front.position - rear.position, chassis.peak_slip_angle * (across > 0)
    curvature = np.minimum(across / np.maximum(speed**2, 1e-9), chassis.steering_lock / wheelbase)
    steer = np.minimum(wheelbase * curvature + (1 - REAR_SLIP) * peak, chassis.steering_lock)
    body_slip = -rear.position * curvature - REAR_SLIP * peak
    push, turn = chassis.mass * along, chassis.mass * across
    roll = turn * np.cos(body_slip) + push * np.sin(body_slip)
    pitch = push - roll * front.weight_share * np.sin(steer)
    loading = Loading(chassis.mass * press, chassis.downforce * speed**2, pitch, roll)
    on_front = _effort(chassis, front, loading, push, steer, curvature)
    on_rear = _effort(chassis, rear, loading, push, 0.0, curvature)
    helped = (on_front.moment + on_rear.moment) / wheelbase * (across > 0)
    return (
        (on_front.side_force + helped >= roll * front.weight_share)
        & (on_rear.side_force - helped >= roll * rear.weight_share)
        & on_front.rolling
        & on_rear.rolling
    )


def _effort(
    chassis: Chassis, axle: Axle, loading: Loading, push: Any, steer: Any, curvature: Any
) -> _Effort:
    grip = axle_grip(chassis, axle, loading)
    inner, outer = grip.capacity_left, grip.capacity_right
    brake_share = axle.brake / (chassis.front.brake + chassis.rear.brake)
    half = push * np.where(push > 0, axle.drive_share, brake_share) / 2

    # The differential tries to turn both wheels alike, though the outer has further to go.
    extra_slip = 2 * chassis.half_track * curvature * STIFFNESS / chassis.peak_slip_ratio
    to_lock = (half * (outer - inner) - extra_slip * inner * outer) / (outer + inner + 1e-9)
    most = chassis.differential_lock * np.maximum(half, 0)
    outwards = np.clip(to_lock, -most, most)

    spare_inner, spare_outer = inner**2 - (half - outwards) ** 2, outer**2 - (half + outwards) ** 2
    side_inner, side_outer = np.sqrt(np.maximum([spare_inner, spare_outer], 0))
    cos, sin = np.cos(steer), np.sin(steer)
    return _Effort(
        side_force=(side_inner + side_outer) * cos + 2 * half * sin,
        moment=(2 * outwards * cos - (side_outer - side_inner) * sin) * chassis.half_track,
        rolling=(spare_inner >= 0) & (spare_outer >= 0) & (-half <= axle.brake),
    )
