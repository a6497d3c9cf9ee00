"""Computes a car's grip envelope from its data, by balancing the forces on its four tyres."""

import math
from typing import Any

import numpy as np

from outbrake.car.chassis import RPM, Axle, Chassis, Loading, axle_grip, chassis_of
from outbrake.car.envelope import SPEED_ROWS, Envelope
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.maths import GRAVITY
from outbrake.core.records import Floats

BISECTIONS = 20
MEAN_SLIP = 0.7  # of the peak slip angle, over both axles, in a corner taken near the limit
LAUNCH_SPAN = 0.2  # of the rev range: where the engine sits while the clutch slips
USABLE_LOCK = 0.85  # of the steering lock; the rest is for slip and for corrections


def envelope_of(car: Car) -> Envelope:
    """The limits with an empty tank and new, warm tyres."""
    chassis = chassis_of(car)
    speeds = np.linspace(0.0, float(chassis.geared_speed), SPEED_ROWS)
    lateral, traction, braking = _limits(chassis, speeds, [[0], [1], [-1]], [[1], [0], [0]])
    drag = (chassis.drag * speeds**2) / chassis.mass
    drag += chassis.rolling_resistance * (GRAVITY + chassis.downforce * speeds**2 / chassis.mass)
    drive = _drive(car, chassis, speeds, drag)
    if min(drive[0], traction[0]) <= drag[0]:
        raise OutbrakeError(f"{car.name}: cannot move its own weight. Check torque_nm and gears.")

    # The envelope's shape is matched halfway between its axes, at a typical cornering speed.
    row = SPEED_ROWS * 2 // 5
    along = np.array([traction[row], -braking[row]])
    traction_exponent, braking_exponent = -math.log(2) / np.log(
        np.clip(_limits(chassis, speeds[row], along, lateral[row]), 0.5, 0.5**0.5)
    )
    light, heavy = _limits(chassis, speeds[row], 0, 1, press=GRAVITY * np.array([0.75, 1.5]))
    wings = chassis.downforce * speeds[row] ** 2 / chassis.mass
    return Envelope(
        name=car.name,
        width_m=car.body.width_m,
        length_m=car.body.length_m,
        top_speed_mps=speeds[-1],
        lateral=lateral,
        braking=braking,
        traction=traction,
        drive=drive,
        drag=drag,
        downforce=float(chassis.downforce / chassis.mass),
        load_exponent=math.log(heavy / light, (1.5 * GRAVITY + wings) / (0.75 * GRAVITY + wings)),
        braking_exponent=float(braking_exponent),
        traction_exponent=float(traction_exponent),
        cornering_drag=MEAN_SLIP * float(chassis.peak_slip_angle),
        max_curvature=math.sin(USABLE_LOCK * chassis.steering_lock) / car.body.wheelbase_m,
        loose_grip=float(chassis.loose_grip),
        bump_sensitivity=float(chassis.bump_sensitivity),
    )


def _limits(chassis: Chassis, speed: Any, along: Any, across: Any, press: Any = GRAVITY) -> Floats:
    """The largest multiple of an acceleration, in m/s², that the tyres can supply."""
    speed, along, across, press = np.broadcast_arrays(speed, along, across, press)
    weight, downforce = chassis.mass * press, chassis.downforce * speed**2
    most_grip = 2 * max(chassis.front.grip, chassis.rear.grip)
    step = most_grip * (weight + downforce) / chassis.mass / np.hypot(along, across)
    scale = np.zeros(speed.shape)
    for _ in range(BISECTIONS):
        step = step / 2
        force = chassis.mass * (scale + step)
        loading = Loading(weight, downforce, force * along, force * across)
        scale += step * (
            _holds(chassis, chassis.front, loading) & _holds(chassis, chassis.rear, loading)
        )
    return scale


def _holds(chassis: Chassis, axle: Axle, loading: Loading) -> Any:
    """Whether an axle can do its share of a left turn, with neither wheel locked or spinning."""
    grip = axle_grip(chassis, axle, loading)
    inner, outer = grip.capacity_left, grip.capacity_right
    brake_share = axle.brake / (chassis.front.brake + chassis.rear.brake)
    driving = loading.pitch > 0
    half = np.abs(loading.pitch) * np.where(driving, axle.drive_share, brake_share) / 2
    # The differential moves drive outwards until both tyres work equally hard, if it can.
    wanted = half * (outer - inner) / np.maximum(outer + inner, 1e-9)
    moved = np.where(driving, np.minimum(wanted, chassis.differential_lock * half), 0)
    spare_inner, spare_outer = inner**2 - (half - moved) ** 2, outer**2 - (half + moved) ** 2
    side_force = np.sqrt(np.maximum(spare_inner, 0)) + np.sqrt(np.maximum(spare_outer, 0))
    within_pedal = driving | (half <= axle.brake)
    needed = loading.roll * axle.weight_share
    return (np.minimum(spare_inner, spare_outer) >= 0) & (side_force >= needed) & within_pedal


def gear_drives(car: Car, speeds: Floats) -> Floats:
    """Force in N at the wheels at full throttle, by [gear, speed]; 0 past the limiter."""
    ratios = (
        np.array(car.drivetrain.gears)[:, None] * car.drivetrain.final_drive / car.tyres.radius_m
    )
    rpm = ratios * speeds / RPM
    slipping = car.engine.rpm[0] + LAUNCH_SPAN * (car.engine.rpm[-1] - car.engine.rpm[0])
    torque = np.interp(np.maximum(rpm, slipping), car.engine.rpm, car.engine.torque_nm)
    within_limiter = rpm <= car.engine.rpm[-1] * 1.0001
    return np.where(within_limiter, torque * ratios * car.drivetrain.efficiency, 0.0)


def _drive(car: Car, chassis: Chassis, speeds: Floats, drag: Floats) -> Floats:
    """The best gear's drive, less what spins up the engine and wheels and is lost in shifts."""
    ratios = (
        np.array(car.drivetrain.gears)[:, None] * car.drivetrain.final_drive / car.tyres.radius_m
    )
    turning = 4 * chassis.rim_mass + chassis.engine_inertia * ratios**2 * chassis.efficiency
    gains = (gear_drives(car, speeds) - drag * chassis.mass) / (chassis.mass + turning)
    gain, gear = gains.max(axis=0), gains.argmax(axis=0)
    span = np.bincount(gear)[gear] * speeds[1]  # m/s spent in each gear
    lost = np.where(gear > 0, chassis.shift_time * (gain + drag) / span, 0)
    return drag + gain / (1 + lost)  # type: ignore[no-any-return]
