"""The simulator's records. Drivers never see them."""

from typing import NamedTuple

from outbrake.car.chassis import Chassis, Powertrain
from outbrake.core.records import Array, Table
from outbrake.sensing.pose import Pose
from outbrake.track.sector import Obstacle, Sector


class Wheel:
    speed: float  # m/s at the rim
    slip_speed: float  # m/s by which the rim outruns the ground
    slip: float  # combined; grip peaks at 1
    ground_grip: float
    ground_resistance: float
    grip: float  # the ground's times the tyre's condition
    work: float  # J spent sliding during this tick
    temperature: float  # °C
    wear: float  # 0 to 1


class Sway:
    """The body on its springs, in pitch or roll, measured by the tyre force that it balances."""

    deflection: float  # N
    rate: float  # N/s
    force: float  # N through the springs and dampers together


class Vehicle:
    """One car's mechanics, in its own axes. Kept in interleaved blocks: see `core.lanes`."""

    chassis: Chassis
    front_left: Wheel
    front_right: Wheel
    rear_left: Wheel
    rear_right: Wheel
    pitch: Sway
    roll: Sway
    speed: float  # m/s forwards, at the centre of gravity
    side_speed: float
    yaw_rate: float  # rad/s
    long_accel: float  # m/s² without gravity's part
    lateral_accel: float
    engine_speed: float  # rad/s
    fuel: float  # kg
    fuel_per_joule: float
    damage: float  # 0 to 1
    gear: int
    shift_left: float  # s
    steer: float  # rad

    # Held through one tick.
    steer_target: float  # rad
    throttle: float
    brake: float
    handbrake: float
    clutch_grip: float  # 0 is open
    ratio: float  # engine rad per m
    full_torque: float  # N m at this engine speed
    shelter: float  # 0 in clean air, 1 right behind another car
    press: float  # m/s² into the road
    slope_x: float  # gradient of the ground's height, in the world's axes
    slope_y: float
    gravity_ahead: float  # m/s²
    gravity_aside: float

    # Summed over one tick, in the axes that the car had as it began.
    moved_ahead: float  # m
    moved_aside: float
    turned: float  # rad


class Worlds(NamedTuple):
    """Any number of worlds with the same track and number of cars."""

    sectors: Array[Sector]
    obstacles: Array[Obstacle]
    powertrains: Array[Powertrain]  # [car]
    vehicles: Table[Vehicle]  # [block, lane], holding every world's cars in turn
    poses: Table[Pose]  # [world, car]
    order: Table[int]  # [world, rank]: cars by rising `s`
    lap_length: float  # m; infinite on a stage
    substeps: int  # per tick
