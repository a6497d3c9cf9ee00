"""A car's constants as kernels use them, and the load that each of its wheels carries.

Everything that turns is expressed at the tyre's rim: speeds in m/s, torques as forces, inertias
as masses.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from outbrake.car.spec import MAX_GEARS, Car
from outbrake.car.tyre import tyre_capacity
from outbrake.core.clock import PHYSICS_HZ
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import GRAVITY, clamp, lerp
from outbrake.core.records import Array, new_records

AIR_DENSITY = 1.225  # kg/m³
RPM = math.tau / 60  # rad/s
TORQUE_ROWS = 65
CAMBER_LOSS = single(0.6)  # fraction of grip lost per radian of body roll
FASTEST_SWAY = 60.0  # rad/s; a stiffer body would need a shorter physics step
BEST_DAMPING = 0.5  # fraction of critical that keeps a wheel on bumpy ground best
UNAIDED_SLIP = 1e4  # a slip that no wheel reaches


class Axle:
    position: float  # m ahead of the centre of gravity
    weight_share: float
    downforce_share: float
    roll_share: float  # of the load that cornering moves outwards
    drive_share: float
    static_load: float  # N on one wheel
    grip: float
    brake: float  # N on one wheel at full pedal
    handbrake: float


class Chassis:
    front: Axle
    rear: Axle
    mass: float  # kg, without fuel
    yaw_inertia: float  # kg m²
    half_track: float  # m
    pitch_lever: float  # height of the centre of gravity over the wheelbase
    roll_lever: float  # and over the track
    roll_per_force: float  # rad per N
    sway_rate: float  # rad/s at which the body rolls and pitches on its springs
    sway_damping: float  # fraction of critical
    bump_sensitivity: float  # 1/m
    steering_lock: float  # rad
    steering_rate: float  # rad/s
    drag: float  # N per (m/s)²
    downforce: float
    rim_mass: float  # kg
    load_sensitivity: float
    peak_slip_angle: float  # its tangent
    peak_slip_ratio: float
    sliding_grip: float
    loose_grip: float
    rolling_resistance: float
    crawl_speed: float  # m/s; slip is measured against no less, which keeps a slow car stable
    best_temperature: float  # °C
    heating: float
    tyre_life: float  # m
    geared_speed: float  # m/s at the limiter in top gear
    idle: float  # rad/s
    limiter: float
    peak_torque: float  # N m
    engine_inertia: float  # kg m²
    engine_drag: float  # N m per rad/s above idle
    efficiency: float
    differential_lock: float
    shift_time: float  # s
    most_lock_slip: float  # what the assists allow
    most_spin_slip: float
    stability: float  # 1/s
    fragility: float


class Powertrain:
    torque: Annotated[Array[float], (TORQUE_ROWS,)]  # N m, evenly from idle to the limiter
    ratios: Annotated[Array[float], (MAX_GEARS + 2,)]  # engine rad per m: reverse, neutral, first…
    gears: int
    idle: float  # rad/s
    rows_per_rev: float  # of `torque`, per rad/s


class Loading(NamedTuple):
    """What bears on the whole car, in N."""

    weight: float
    downforce: float
    pitch: float  # tyre force that the body has settled against: forwards, and to the left
    roll: float


class AxleGrip(NamedTuple):
    load_left: float  # N
    load_right: float
    capacity_left: float  # N on smooth asphalt with new tyres
    capacity_right: float


@kernel
def _positive_part(value: float) -> float:
    return 0.5 * (value + abs(value))  # no branch, so the envelope can pass whole arrays


@kernel
def axle_grip(chassis: Chassis, axle: Axle, loading: Loading) -> AxleGrip:
    """Load transfer. The simulator and the grip envelope both take their wheel loads from here."""
    rearwards = loading.pitch * chassis.pitch_lever * axle.position / abs(axle.position)
    load = _positive_part(
        loading.weight * axle.weight_share + loading.downforce * axle.downforce_share - rearwards
    )
    left = _positive_part(0.5 * load - loading.roll * chassis.roll_lever * axle.roll_share)
    right = _positive_part(load - left)
    left = load - right
    grip = axle.grip / (1.0 + CAMBER_LOSS * chassis.roll_per_force * abs(loading.roll))
    return AxleGrip(
        left,
        right,
        tyre_capacity(left, axle.static_load, grip, chassis.load_sensitivity),
        tyre_capacity(right, axle.static_load, grip, chassis.load_sensitivity),
    )


@kernel
def engine_torque(powertrain: Powertrain, engine_speed: float) -> float:
    """N m at full throttle."""
    position = (engine_speed - powertrain.idle) * powertrain.rows_per_rev
    position = clamp(position, 0.0, single(TORQUE_ROWS) - 1.001)
    row = int(position)
    return lerp(powertrain.torque[row], powertrain.torque[row + 1], position - single(row))


def powertrain_of(car: Car) -> Powertrain:
    powertrain = new_records(Powertrain, 1)[0]
    engine, drivetrain = car.engine, car.drivetrain
    revs = np.linspace(engine.rpm[0], engine.rpm[-1], TORQUE_ROWS)
    powertrain.torque[:] = np.interp(revs, engine.rpm, engine.torque_nm)
    ratios = np.array([-drivetrain.gears[0], 0, *drivetrain.gears])
    powertrain.ratios[: len(ratios)] = ratios * drivetrain.final_drive / car.tyres.radius_m
    powertrain.gears = len(drivetrain.gears)
    powertrain.idle = revs[0] * RPM
    powertrain.rows_per_rev = 1 / ((revs[1] - revs[0]) * RPM)
    return powertrain


def chassis_of(car: Car) -> Chassis:
    chassis = new_records(Chassis, 1)[0]
    _fill_body(chassis, car)
    _fill_axles(chassis, car)
    _fill_suspension(chassis, car)
    _fill_tyres(chassis, car)
    _fill_engine(chassis, car)
    chassis.most_lock_slip = 1.0 if car.assists.anti_lock else UNAIDED_SLIP
    chassis.most_spin_slip = 1.0 if car.assists.traction_control else UNAIDED_SLIP
    chassis.stability = 60.0 * car.assists.stability
    chassis.fragility = car.assists.damage
    return chassis


def _fill_body(chassis: Chassis, car: Car) -> None:
    body = car.body
    on_axles = body.mass_kg * body.wheelbase_m**2 * body.front_weight * (1 - body.front_weight)
    chassis.mass = body.mass_kg
    chassis.yaw_inertia = body.yaw_inertia_kgm2 or on_axles
    chassis.half_track = body.track_m / 2
    chassis.pitch_lever = body.cg_height_m / body.wheelbase_m
    chassis.roll_lever = body.cg_height_m / body.track_m
    chassis.steering_lock = math.radians(body.steering_lock_deg)
    chassis.steering_rate = math.radians(body.steering_rate_degps)
    chassis.drag = AIR_DENSITY / 2 * car.aero.drag_area_m2
    chassis.downforce = AIR_DENSITY / 2 * car.aero.downforce_area_m2


def _fill_axles(chassis: Chassis, car: Car) -> None:
    front, rear, body = chassis.front, chassis.rear, car.body
    drive = {"front": 1.0, "rear": 0.0, "all": car.drivetrain.front_torque}[car.drivetrain.driven]
    front.position = body.wheelbase_m * (1 - body.front_weight)
    rear.position = -body.wheelbase_m * body.front_weight
    front.weight_share, rear.weight_share = body.front_weight, 1 - body.front_weight
    front.downforce_share = car.aero.front_downforce
    rear.downforce_share = 1 - car.aero.front_downforce
    front.drive_share, rear.drive_share = drive, 1 - drive
    front.grip, rear.grip = car.tyres.grip_front, car.tyres.grip_rear
    brake = car.brakes.torque_nm / car.tyres.radius_m / 2
    front.brake, rear.brake = brake * car.brakes.front_bias, brake * (1 - car.brakes.front_bias)
    rear.handbrake = car.brakes.handbrake_nm / car.tyres.radius_m / 2
    for axle in front, rear:
        axle.static_load = body.mass_kg * GRAVITY * axle.weight_share / 2


def _fill_suspension(chassis: Chassis, car: Car) -> None:
    """Soft springs ride bumps better, but settle later and lose camber as the body rolls."""
    suspension, body = car.suspension, car.body
    front = suspension.spring_front_npm + suspension.anti_roll_front_npm
    rear = suspension.spring_rear_npm + suspension.anti_roll_rear_npm
    chassis.front.roll_share = front / (front + rear)
    chassis.rear.roll_share = rear / (front + rear)
    chassis.roll_per_force = body.cg_height_m / ((front + rear) * body.track_m**2 / 2)

    springs = 2 * (suspension.spring_front_npm + suspension.spring_rear_npm)
    dampers = 2 * (suspension.damper_front_nspm + suspension.damper_rear_nspm)
    damping = dampers / (2 * math.sqrt(springs * body.mass_kg))
    rolling_mass = body.mass_kg / 3  # a slab's inertia in roll, as a mass at the wheels
    chassis.sway_rate = min(math.sqrt(2 * (front + rear) / rolling_mass), FASTEST_SWAY)
    chassis.sway_damping = min(max(damping * math.sqrt(3), 0.1), 1.2)

    sag = body.mass_kg * GRAVITY / springs  # m; bumps as tall as this would lift a wheel
    off_best_damping = (damping / BEST_DAMPING + BEST_DAMPING / damping) / 2
    chassis.bump_sensitivity = 0.3 * off_best_damping / sag


def _fill_tyres(chassis: Chassis, car: Car) -> None:
    tyres = car.tyres
    chassis.rim_mass = tyres.wheel_inertia_kgm2 / tyres.radius_m**2
    chassis.load_sensitivity = tyres.load_sensitivity
    chassis.peak_slip_angle = math.tan(math.radians(tyres.peak_slip_angle_deg))
    chassis.peak_slip_ratio = tyres.peak_slip_ratio
    chassis.sliding_grip = tyres.sliding_grip
    chassis.loose_grip = tyres.loose_grip
    chassis.rolling_resistance = tyres.rolling_resistance
    chassis.best_temperature = tyres.best_temperature_c
    chassis.heating = tyres.heating
    chassis.tyre_life = tyres.life_km * 1000

    # Tyres damp a slide at stiffness / speed per second, which must stay below the physics rate.
    slip = min(chassis.peak_slip_angle, tyres.peak_slip_ratio)
    stiffness = 2 * max(tyres.grip_front, tyres.grip_rear) * GRAVITY / slip
    reach = -chassis.front.position * chassis.rear.position + chassis.half_track**2
    chassis.crawl_speed = (
        stiffness * max(1, chassis.mass * reach / chassis.yaw_inertia) / PHYSICS_HZ
    )


def _fill_engine(chassis: Chassis, car: Car) -> None:
    engine, drivetrain = car.engine, car.drivetrain
    chassis.idle, chassis.limiter = engine.rpm[0] * RPM, engine.rpm[-1] * RPM
    chassis.peak_torque = max(engine.torque_nm)
    chassis.engine_inertia = engine.inertia_kgm2
    chassis.engine_drag = engine.braking * chassis.peak_torque / (chassis.limiter - chassis.idle)
    top_ratio = drivetrain.gears[-1] * drivetrain.final_drive
    chassis.geared_speed = chassis.limiter * car.tyres.radius_m / top_ratio
    chassis.efficiency = drivetrain.efficiency
    chassis.differential_lock = drivetrain.differential_lock
    chassis.shift_time = drivetrain.shift_time_s
