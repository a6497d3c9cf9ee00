"""What driving a car has shown about it: enough to plan for it and to race it."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from outbrake.car.envelope import SPEED_ROWS, Envelope
from outbrake.car.spec import MAX_GEARS, Fraction, Size
from outbrake.core.maths import GRAVITY
from outbrake.core.settings import Settings

Accel = Annotated[float, Field(gt=0, le=1000)]
Speed = Annotated[float, Field(gt=0, le=500)]

WHEELBASE_SHARE = 0.59  # of a car's length; these are typical, as driving hardly shows them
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
