"""A car as its TOML file describes it."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from outbrake.core.settings import Settings

MAX_GEARS = 10

Fraction = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(ge=0.005, le=30)]
Ratio = Annotated[float, Field(ge=0.05, le=100)]
Rpm = Annotated[float, Field(ge=0, le=200_000)]
Amount = Annotated[float, Field(ge=0, le=1e8)]
Positive = Annotated[float, Field(ge=1e-9, le=1e8)]
Coordinate = Annotated[float, Field(ge=-30, le=30)]


class Body(Settings):
    mass_kg: float = Field(ge=0.05, le=50_000)  # with the driver, without fuel
    length_m: Size
    width_m: Size
    wheelbase_m: Size  # centred on the body
    track_m: Size
    cg_height_m: Size
    front_weight: float = Field(ge=0.2, le=0.8)
    yaw_inertia_kgm2: Positive | None = None  # by default, as if the mass sat on the axles
    steering_lock_deg: float = Field(default=28, ge=5, le=50)  # at the road wheels
    steering_rate_degps: float = Field(default=240, ge=10, le=5000)

    @model_validator(mode="after")
    def _wheels_fit(self) -> Self:
        if self.wheelbase_m > self.length_m:
            raise ValueError("has a wheelbase_m longer than its length_m")
        if self.track_m > self.width_m:
            raise ValueError("has a track_m wider than its width_m")
        if self.cg_height_m > min(self.wheelbase_m, self.track_m):
            raise ValueError("has a cg_height_m above its track_m or wheelbase_m, and would topple")
        on_axles = self.mass_kg * self.wheelbase_m**2 / 4
        if not 0.2 * on_axles <= (self.yaw_inertia_kgm2 or on_axles) <= 5 * on_axles:
            raise ValueError(f"needs a yaw_inertia_kgm2 within a factor of 5 of {on_axles:.4g}")
        return self


class Engine(Settings):
    rpm: tuple[Rpm, ...] = Field(min_length=2, max_length=1000)  # from idle to the limiter
    torque_nm: tuple[Positive, ...]  # at full throttle, one for each `rpm`
    inertia_kgm2: Positive
    braking: Fraction = 0.1  # drag at the limiter with the throttle shut, over peak torque
    tank_kg: Amount = 0  # 0 for a motor that burns nothing
    fuel_kg_per_kwh: float = Field(default=0.27, ge=0, le=10)

    @model_validator(mode="after")
    def _curve_is_whole(self) -> Self:
        if len(self.rpm) != len(self.torque_nm):
            raise ValueError(f"has {len(self.rpm)} rpm values but {len(self.torque_nm)} torque_nm")
        if any(higher <= lower for lower, higher in pairwise(self.rpm)):
            raise ValueError("needs rpm values that rise from idle to the limiter")
        return self


class Drivetrain(Settings):
    driven: Literal["front", "rear", "all"]
    gears: tuple[Ratio, ...] = Field(min_length=1, max_length=MAX_GEARS)  # reverse equals first
    final_drive: Ratio
    front_torque: float = Field(default=0.45, ge=0.05, le=0.95)  # when all wheels are driven
    differential_lock: Fraction = 0.4  # 0 is open; 1 can send all torque to the gripping wheel
    efficiency: float = Field(default=0.92, ge=0.3, le=1)
    shift_time_s: float = Field(default=0.06, ge=0, le=2)

    @model_validator(mode="after")
    def _gears_lengthen(self) -> Self:
        if any(higher >= lower for lower, higher in pairwise(self.gears)):
            raise ValueError("needs gears that fall from first to top")
        return self


class Brakes(Settings):
    torque_nm: Positive  # all four wheels together, at full pedal
    front_bias: float = Field(ge=0, le=1)
    handbrake_nm: Amount = 0  # both rear wheels together


class Aero(Settings):
    drag_area_m2: float = Field(gt=0, le=50)  # drag coefficient times frontal area
    downforce_area_m2: float = Field(default=0, ge=0, le=50)
    front_downforce: Fraction = 0.42


class Tyres(Settings):
    radius_m: Size
    wheel_inertia_kgm2: Positive  # of one wheel
    grip_front: float = Field(ge=0.1, le=5)  # peak friction at the car's own weight
    grip_rear: float = Field(ge=0.1, le=5)
    load_sensitivity: float = Field(default=0.1, ge=0, le=0.3)  # friction lost per load gained
    peak_slip_angle_deg: float = Field(default=6, ge=2, le=25)
    peak_slip_ratio: float = Field(default=0.1, ge=0.03, le=0.5)
    sliding_grip: float = Field(default=0.8, ge=0.3, le=1)  # of the peak, locked or spinning
    loose_grip: float = Field(default=0.75, ge=0.1, le=3)  # multiplies grip on loose surfaces
    rolling_resistance: float = Field(default=0.012, ge=0, le=0.2)
    best_temperature_c: float = Field(default=85, ge=20, le=200)
    heating: float = Field(default=1, ge=0, le=10)  # scales the heat that sliding makes
    life_km: Positive = 250  # roughly, at racing pace


class Suspension(Settings):
    """Rates are at the wheel. A bar's is the rate that it adds to one wheel in a roll."""

    spring_front_npm: Positive
    spring_rear_npm: Positive
    damper_front_nspm: Positive
    damper_rear_nspm: Positive
    anti_roll_front_npm: Amount = 0
    anti_roll_rear_npm: Amount = 0


class Assists(Settings):
    """Arcade handling. These belong to the car, so they help people and the AI alike."""

    anti_lock: bool = False
    traction_control: bool = False
    stability: Fraction = 0  # straightens a car whose tail slides
    damage: float = Field(default=1, ge=0, le=10)  # scales damage taken


class Car(Settings):
    format_version: Literal[1] = 1
    name: str = Field(min_length=1, max_length=200)
    colour: str = Field(default="#e03c31", pattern="^#[0-9a-fA-F]{6}$")
    outline_m: tuple[tuple[Coordinate, Coordinate], ...] = Field(default=(), max_length=500)
    body: Body
    engine: Engine
    drivetrain: Drivetrain
    brakes: Brakes
    aero: Aero
    tyres: Tyres
    suspension: Suspension
    assists: Assists = Field(default_factory=Assists)

    @property
    def shape_m(self) -> tuple[tuple[float, float], ...]:
        """The whole body from above. `outline_m` is its left half, from nose to tail."""
        nose, side = self.body.length_m / 2, self.body.width_m / 2
        left = self.outline_m or ((nose, 0.7 * side), (0.7 * nose, side), (-nose, side))
        return (*left, *((x, -y) for x, y in reversed(left)))
