"""Tyre forces, and the wheel speeds that the engine, differentials and brakes settle on.

A tyre is far too stiff to step explicitly, so over one substep it is a damper between rim and
ground, as stiff as its present force over its present slip. A wheel then has a speed that it would
reach if left alone, and a mobility: the speed that it gains per newton. Clutch, differentials and
brakes are friction: each applies the force that would stop its slip, up to its own limit.
"""

import math
from typing import NamedTuple

from outbrake.car.chassis import Axle, Chassis
from outbrake.car.tyre import force_per_slip
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.sim.state import Vehicle, Wheel

CLUTCH_RESERVE = single(1.6)  # the clutch's capacity over the engine's peak torque
BITE_SPAN = single(0.35)  # of the rev range, over which the clutch takes up from idle
LIMITER_SPAN = single(0.005)  # of the limiter's speed, over which it cuts the throttle


class Patch(NamedTuple):
    """A tyre's contact with the ground for one substep, in the wheel's axes."""

    ground_speed: float  # m/s
    side_speed: float
    peak_slip_speed: float  # m/s of wheel spin at which grip peaks
    capacity: float  # N
    stiffness: float  # N per m/s of wheel spin
    side_force: float  # N
    resistance: float  # N of rolling resistance
    free_speed: float  # m/s
    mobility: float  # m/s per N


@kernel
def touch_ground(
    chassis: Chassis,
    wheel: Wheel,
    load: float,
    capacity: float,
    velocity: tuple[float, float],
    step: float,
) -> Patch:
    ahead, aside = velocity
    pace = greater(abs(ahead), chassis.crawl_speed)
    per_speed = 1.0 / pace
    per_spin = per_speed / chassis.peak_slip_ratio
    spin = wheel.slip_speed * per_spin
    slide = aside * per_speed / chassis.peak_slip_angle
    wheel.slip = math.sqrt(spin * spin + slide * slide)
    capacity *= wheel.grip
    secant = capacity * force_per_slip(wheel.slip, chassis.sliding_grip)
    stiffness = secant * per_spin
    per_mass = 1.0 / (chassis.rim_mass + step * stiffness)
    return Patch(
        ahead,
        aside,
        pace * chassis.peak_slip_ratio,
        capacity,
        stiffness,
        -secant * slide,
        load * (chassis.rolling_resistance + wheel.ground_resistance),
        ahead + (wheel.speed - ahead) * chassis.rim_mass * per_mass,
        step * per_mass,
    )


@kernel
def through_clutch(car: Vehicle, shaft_speed: float, shaft_mobility: float, step: float) -> float:
    """Step the engine, and return the force in N that it sends to the driven wheels."""
    chassis = car.chassis
    above_idle = car.engine_speed - chassis.idle
    uncut = (chassis.limiter - car.engine_speed) / (LIMITER_SPAN * chassis.limiter)
    throttle = car.throttle * clamp(uncut, 0.0, 1.0)
    torque = throttle * car.full_torque - (1.0 - throttle) * chassis.engine_drag * above_idle
    mobility = step / chassis.engine_inertia
    free_speed = car.engine_speed + torque * mobility

    bite = clamp(above_idle / (BITE_SPAN * (chassis.limiter - chassis.idle)), 0.0, 1.0)
    limit = CLUTCH_RESERVE * chassis.peak_torque * car.clutch_grip * bite
    leverage = car.ratio * chassis.efficiency
    to_lock = (free_speed - car.ratio * shaft_speed) / (
        mobility + car.ratio * leverage * shaft_mobility
    )
    passed = clamp(to_lock, -limit, limit)
    car.engine_speed = greater(free_speed - passed * mobility, chassis.idle)
    car.fuel = greater(
        car.fuel - greater(torque, 0.0) * free_speed * step * car.fuel_per_joule, 0.0
    )
    return passed * leverage


@kernel
def through_differential(
    force: float,
    share: float,
    speeds: tuple[float, float],
    mobilities: tuple[float, float],
    lock: float,
) -> tuple[float, float]:
    """Split a force between two outputs, `share` to the first, moving some to the slower one."""
    first, second = force * share, force - force * share
    mismatch = speeds[0] + first * mobilities[0] - speeds[1] - second * mobilities[1]
    limit = lock * lesser(abs(first), abs(second))
    moved = clamp(mismatch / (mobilities[0] + mobilities[1]), -limit, limit)
    return first - moved, second + moved


@kernel
def roll_wheel(
    car: Vehicle, axle: Axle, wheel: Wheel, patch: Patch, drive: float, step: float
) -> tuple[float, float]:
    """Settle a wheel's speed, and return its tyre's force ahead and to the left."""
    chassis = car.chassis
    speed = patch.free_speed + drive * patch.mobility
    drag = car.brake * axle.brake + patch.resistance
    speed -= clamp(speed, -drag * patch.mobility, drag * patch.mobility)
    slip_speed = clamp(
        speed - patch.ground_speed,
        -chassis.most_lock_slip * patch.peak_slip_speed,
        chassis.most_spin_slip * patch.peak_slip_speed,
    )
    held = car.handbrake * axle.handbrake * patch.mobility  # after the assists: it must lock
    speed = patch.ground_speed + slip_speed
    wheel.speed = speed - clamp(speed, -held, held)
    wheel.slip_speed = wheel.speed - patch.ground_speed

    ahead, aside = patch.stiffness * wheel.slip_speed, patch.side_force
    within = lesser(patch.capacity / math.sqrt(ahead * ahead + aside * aside + 1e-12), 1.0)
    wheel.work += within * (ahead * wheel.slip_speed - aside * patch.side_speed) * step
    return ahead * within, aside * within
