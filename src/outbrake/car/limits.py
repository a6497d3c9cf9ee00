"""Computes a car's grip envelope from its data."""

import math

import numpy as np

from outbrake.car.balance import largest
from outbrake.car.chassis import RPM, Chassis, chassis_of
from outbrake.car.envelope import SPEED_ROWS, Envelope
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.maths import GRAVITY
from outbrake.core.records import Floats

FORWARDS_AND_BACK = np.array([[1.0], [-1.0]])
MEAN_SLIP = 0.7  # of the peak slip angle, over both axles, in a corner taken near the limit
TRAIL_BRAKING = 0.3  # braking's share over cornering's, where a light tail limits a car most
LOW_GRIP = 0.45  # at which the limits are matched a second time
LAUNCH_SPAN = 0.2  # of the rev range: where the engine sits while the clutch slips
USABLE_LOCK = 0.85  # of the steering lock; the rest is for slip and for corrections


def envelope_of(car: Car) -> Envelope:
    """The limits with an empty tank and new, warm tyres."""
    chassis = chassis_of(car)
    speeds = np.linspace(0.0, float(chassis.geared_speed), SPEED_ROWS)
    traction, braking = largest(chassis, speeds, lambda size: (size * FORWARDS_AND_BACK, 0 * size))
    rolling = chassis.rolling_resistance * (GRAVITY + chassis.downforce * speeds**2 / chassis.mass)
    drag = rolling + chassis.drag * speeds**2 / chassis.mass
    drive = _drive(car, chassis, speeds, drag, traction)
    if min(drive[0], traction[0]) <= drag[0]:
        raise OutbrakeError(f"{car.name}: cannot move its own weight. Check torque_nm and gears.")

    # The shape is matched between the axes, at a typical cornering speed.
    row = SPEED_ROWS * 2 // 5
    presses = GRAVITY * np.array([0.75, 1.0, 1.5])
    light, flat, heavy = largest(chassis, speeds[row], lambda size: (0 * size, size), presses)
    ratios = np.array([traction[row], -braking[row], -TRAIL_BRAKING * braking[row]]) / flat
    pulling, slowing, trailing = (
        largest(chassis, speeds[row], lambda size: (size * ratios, size)) / flat
    )
    traction_exponent = _exponent(pulling, pulling)
    braking_exponent = min(
        _exponent(slowing, slowing), _exponent(TRAIL_BRAKING * trailing, trailing)
    )

    # The lateral limit is matched at the apex, where the car only holds its speed.
    cornering_drag = MEAN_SLIP * float(chassis.peak_slip_angle)
    holding = np.minimum(drag, traction / 2)
    apex = largest(chassis, speeds, lambda size: (holding + cornering_drag * size, size))
    used = np.minimum((holding + cornering_drag * apex) / traction, 0.7) ** traction_exponent
    lateral = apex / (1 - used) ** (1 / traction_exponent)
    slippery = chassis_of(car)
    slippery.front.grip *= LOW_GRIP
    slippery.rear.grip *= LOW_GRIP
    on_slippery = largest(slippery, speeds[row], lambda size: (size * FORWARDS_AND_BACK, 0 * size))
    falloffs = (1 - on_slippery[:, 0] / [traction[row], braking[row]] / LOW_GRIP) / (1 - LOW_GRIP)
    wings = chassis.downforce * speeds[row] ** 2 / chassis.mass
    return Envelope(
        name=car.name,
        width_m=car.body.width_m,
        length_m=car.body.length_m,
        top_speed_mps=speeds[-1],
        lateral=lateral,
        braking=braking - rolling,  # which `drag` counts, but which also acts through the tyres
        traction=traction,
        drive=drive,
        drag=drag,
        downforce=float(chassis.downforce / chassis.mass),
        load_exponent=math.log(heavy / light, (1.5 * GRAVITY + wings) / (0.75 * GRAVITY + wings)),
        braking_exponent=float(braking_exponent),
        traction_exponent=float(traction_exponent),
        braking_falloff=max(float(falloffs[1]), 0.0),
        traction_falloff=float(falloffs[0]),
        cornering_drag=cornering_drag,
        max_curvature=math.sin(USABLE_LOCK * chassis.steering_lock) / car.body.wheelbase_m,
        loose_grip=float(chassis.loose_grip),
        bump_sensitivity=float(chassis.bump_sensitivity),
    )


def _exponent(along: float, across: float) -> float:
    """From 1 to 2: the exponent of the envelope that passes through these shares of the limits."""
    exponents = np.linspace(2.0, 1.0, 101)
    return float(np.interp(1.0, along**exponents + across**exponents, exponents))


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


def _drive(car: Car, chassis: Chassis, speeds: Floats, drag: Floats, traction: Floats) -> Floats:
    """The best gear's drive, less what goes into turning parts, shifts and tyre slip."""
    ratios = (
        np.array(car.drivetrain.gears)[:, None] * car.drivetrain.final_drive / car.tyres.radius_m
    )
    turning = 4 * chassis.rim_mass + chassis.engine_inertia * ratios**2 * chassis.efficiency
    gains = (gear_drives(car, speeds) - drag * chassis.mass) / (chassis.mass + turning)
    gain, gear = gains.max(axis=0), gains.argmax(axis=0)
    span = np.bincount(gear)[gear] * speeds[1]  # m/s spent in each gear
    lost = np.where(gear > 0, chassis.shift_time * (gain + drag) / span, 0)
    drive = drag + gain / (1 + lost)
    slip = chassis.peak_slip_ratio * (1 - np.sqrt(1 - np.clip(drive / traction, 0, 1)))
    return np.asarray(np.interp(speeds * (1 + slip), speeds, drive))
