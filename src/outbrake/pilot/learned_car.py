"""What driving a car has shown about it: enough to plan for it and to race it."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from outbrake.car.envelope import SPEED_ROWS, Envelope
from outbrake.car.spec import MAX_GEARS, Fraction, Size
from outbrake.core.maths import GRAVITY
from outbrake.core.settings import Settings
from outbrake.driver.profile import Profile, profile_with

Accel = Annotated[float, Field(gt=0, le=1000)]
Speed = Annotated[float, Field(gt=0, le=500)]

WHEELBASE_SHARE = 0.59  # of a car's length; these five are typical, as driving hardly shows them
TRACK_SHARE = 0.84  # of its width
YAW_SHARE = 0.85  # of its wheelbase
FRONT_UNLOADING = 0.25
BRAKING_EXPONENT = 1.45


class LearnedCar(Settings):
    """Accelerations are for flat asphalt, at standstill where they grow with downforce."""

    format_version: Literal[1] = 1
    name: str = Field(default="unknown car", min_length=1, max_length=200)
    length_m: Size
    width_m: Size
    steering_lock_deg: float = Field(ge=2, le=80)
    delay_s: float = Field(ge=0, le=1)  # from steering to the car's answer
    peak_slip_angle_deg: float = Field(ge=1, le=30)
    peak_slip_ratio: float = Field(ge=0.02, le=0.6)
    cornering_mps2: Accel
    braking_mps2: Accel
    traction_mps2: Accel
    downforce_pm: float = Field(ge=0, le=1)  # m/s² of load for each (m/s)²
    drag_pm: float = Field(ge=0, le=1)  # m/s² for each (m/s)²
    rolling_mps2: float = Field(ge=0, le=10)
    full_brake_mps2: Accel  # what the pedal would give if no wheel locked
    front_drive: Fraction
    launch_rpm: float = Field(gt=0, le=200_000)
    top_speed_mps: Speed
    shift_speeds_mps: tuple[Speed, ...] = Field(max_length=MAX_GEARS - 1)
    drive_mps2: tuple[Accel, ...] = Field(min_length=2, max_length=1000)  # from rest to top speed

    @model_validator(mode="after")
    def _shifts_rise(self) -> Self:
        if list(self.shift_speeds_mps) != sorted(self.shift_speeds_mps):
            raise ValueError("needs shift_speeds_mps that rise")
        return self

    def envelope(self) -> Envelope:
        speeds = np.linspace(0.0, self.top_speed_mps, SPEED_ROWS)
        load = 1 + self.downforce_pm * speeds**2 / GRAVITY
        rows = np.linspace(0.0, self.top_speed_mps, len(self.drive_mps2))
        return Envelope(
            name=self.name,
            width_m=self.width_m,
            length_m=self.length_m,
            top_speed_mps=self.top_speed_mps,
            lateral=self.cornering_mps2 * load,
            braking=np.minimum(self.braking_mps2 * load, self.full_brake_mps2),
            traction=self.traction_mps2 * load,
            drive=np.asarray(np.interp(speeds, rows, self.drive_mps2)),
            drag=self.rolling_mps2 + self.drag_pm * speeds**2,
            downforce=self.downforce_pm,
            load_exponent=0.9,
            braking_exponent=BRAKING_EXPONENT,
            cornering_drag=0.7 * math.radians(self.peak_slip_angle_deg),
            max_curvature=math.sin(0.85 * math.radians(self.steering_lock_deg)) / self.wheelbase_m,
        )

    @property
    def wheelbase_m(self) -> float:
        return WHEELBASE_SHARE * self.length_m

    def profile(self) -> Profile:
        profile = profile_with(self.envelope())
        profile.gears = len(self.shift_speeds_mps) + 1
        profile.shift_speeds[1 : profile.gears + 1] = [*self.shift_speeds_mps, math.inf]
        profile.mass = math.inf  # what fuel it carried is in the figures already
        profile.wheelbase, profile.half_track = self.wheelbase_m, TRACK_SHARE * self.width_m / 2
        profile.steering_lock = math.radians(self.steering_lock_deg)
        profile.yaw_length = YAW_SHARE * self.wheelbase_m
        profile.peak_slip_angle = math.radians(self.peak_slip_angle_deg)
        profile.peak_slip_ratio = self.peak_slip_ratio
        profile.crawl_speed = math.sqrt(self.wheelbase_m * self.cornering_mps2) / 2.5
        profile.front_drive = self.front_drive
        profile.front_unloading = FRONT_UNLOADING
        profile.full_brake = self.full_brake_mps2
        profile.engine_braking = 0.1 * self.drive_mps2[len(self.drive_mps2) // 2]
        profile.launch_rpm = self.launch_rpm
        return profile
