"""What a driver knows of the car."""

from itertools import pairwise
from typing import Annotated

import numpy as np

from outbrake.car.balance import tail_reserve
from outbrake.car.chassis import RPM, chassis_of
from outbrake.car.envelope import Envelope
from outbrake.car.limits import gear_drives
from outbrake.car.spec import MAX_GEARS, Car
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, lerp
from outbrake.core.records import Array, Floats, new_records

ROWS = 65
SAFE_TAIL_RESERVE = 0.1
LATEST_SHIFT = 0.985  # of the limiter


class Limits:
    """The envelope at one speed, in m/s²."""

    lateral: float
    braking: float
    traction: float
    drive: float
    drag: float


class Profile:
    limits: Annotated[Array[Limits], (ROWS,)]  # evenly from rest to `top_speed`
    shift_speeds: Annotated[Array[float], (MAX_GEARS + 1,)]  # m/s at which to leave each gear
    gears: int
    top_speed: float  # m/s
    mass: float  # kg without fuel
    half_length: float  # m
    half_width: float
    wheelbase: float
    half_track: float
    steering_lock: float  # rad
    yaw_length: float  # m; yaw acceleration times this is what the front axle must add
    peak_slip_angle: float
    peak_slip_ratio: float
    crawl_speed: float  # m/s; below it the car simply goes where its wheels point
    front_drive: float  # share of the drive
    front_unloading: float  # m/s² of the front axle's load lost per m/s² of acceleration
    full_brake: float  # m/s² that the pedal would give if nothing locked
    engine_braking: float  # m/s², typically
    downforce: float  # these four are as in the envelope
    load_exponent: float
    cornering_drag: float
    braking_roundness: float  # 0 for a diamond, 1 for an ellipse
    traction_roundness: float
    tail_risk: float  # 0 for a car that understeers at speed, 1 for one whose tail gives up first
    launch_rpm: float
    best_temperature: float  # °C


@kernel
def limits_at(profile: Profile, speed: float) -> tuple[float, float, float, float, float]:
    """Lateral, braking, traction, drive and drag on the flat."""
    position = clamp(speed / profile.top_speed, 0.0, 0.9999) * single(ROWS - 1)
    row = int(position)
    low, high, fraction = profile.limits[row], profile.limits[row + 1], position - single(row)
    return (
        lerp(low.lateral, high.lateral, fraction),
        lerp(low.braking, high.braking, fraction),
        lerp(low.traction, high.traction, fraction),
        lerp(low.drive, high.drive, fraction),
        lerp(low.drag, high.drag, fraction),
    )


def profile_with(envelope: Envelope) -> Profile:
    """A profile with the part filled in that an envelope gives."""
    profile = new_records(Profile, 1)[0]
    speeds = np.linspace(0.0, envelope.top_speed_mps, ROWS)
    for name in Limits.__annotations__:
        profile.limits[name] = np.interp(speeds, envelope.speeds_mps, getattr(envelope, name))
    profile.top_speed = envelope.top_speed_mps
    profile.half_length, profile.half_width = envelope.length_m / 2, envelope.width_m / 2
    profile.downforce = envelope.downforce
    profile.load_exponent = envelope.load_exponent
    profile.cornering_drag = envelope.cornering_drag
    profile.braking_roundness = _roundness(envelope.braking_exponent)
    profile.traction_roundness = _roundness(envelope.traction_exponent)
    return profile


def profile_of(car: Car, envelope: Envelope) -> Profile:
    profile, chassis, body = profile_with(envelope), chassis_of(car), car.body
    profile.gears = len(car.drivetrain.gears)
    speeds = np.linspace(0.0, envelope.top_speed_mps, 1000)
    shifts = shift_speeds(speeds, gear_drives(car, speeds))
    profile.shift_speeds[1 : profile.gears + 1] = [*shifts, np.inf]
    profile.mass = body.mass_kg
    profile.wheelbase, profile.half_track = body.wheelbase_m, body.track_m / 2
    profile.steering_lock = chassis.steering_lock
    arms = -chassis.front.position * chassis.rear.position
    profile.yaw_length = body.wheelbase_m * chassis.yaw_inertia / (chassis.mass * arms)
    profile.peak_slip_angle = chassis.peak_slip_angle
    profile.peak_slip_ratio = chassis.peak_slip_ratio
    profile.crawl_speed = chassis.crawl_speed
    profile.front_drive = chassis.front.drive_share
    profile.front_unloading = chassis.pitch_lever / body.front_weight
    profile.full_brake = 2 * (chassis.front.brake + chassis.rear.brake) / chassis.mass
    profile.engine_braking = car.engine.braking * envelope.drive[len(envelope.drive) // 2]
    reserve = tail_reserve(car, 0.8 * envelope.top_speed_mps)
    profile.tail_risk = max(1 - reserve / SAFE_TAIL_RESERVE, 0.0)
    profile.launch_rpm = lerp(chassis.idle, chassis.limiter, 0.3) / RPM
    profile.best_temperature = chassis.best_temperature
    return profile


def _roundness(exponent: float) -> float:
    """The blend of diamond and ellipse that meets this exponent's curve on its diagonal."""
    diagonal = 0.5 ** (1 / exponent)
    return float((2 * diagonal - 1) / ((1 - diagonal**2) ** 0.5 - (1 - diagonal)))


def shift_speeds(speeds: Floats, drives: Floats) -> list[float]:
    """Where each next gear pulls harder, or else just short of the limiter.

    `drives` is by [gear, speed], and 0 past the limiter.
    """
    shifts = []
    for lower, higher in pairwise(drives):
        latest = LATEST_SHIFT * speeds[lower != 0].max()
        shifts.append(float(speeds[(higher > lower) & (speeds > latest / 2)].min(initial=latest)))
    return shifts
