"""What SCR's datagrams hold. A field `track_pos` is the group `(trackPos ...)`."""

from pathlib import Path
from typing import Annotated

from outbrake.core.records import Array, Double

HELLO = b"SCR"
IDENTIFIED, RESTART, SHUTDOWN = b"***identified***\0", b"***restart***\0", b"***shutdown***\0"
FIRST_PORT, MAX_CLIENTS, LOOPBACK = 3001, 10, "127.0.0.1"
USUAL_CAR = Path(__file__).parent / "car.toml"

RAYS, FOCUS_RAYS, OPPONENT_SECTORS = 19, 5, 36
USUAL_ANGLES_DEG = tuple(range(-90, 91, 10))
REACH_M = 200.0
NO_READING, NO_FOCUS = -1.0, 360.0
KPH = 3.6  # in 1 m/s
RPM_SCALE = 10.0  # what SCR calls rpm is this times rad/s
MAX_DAMAGE = 10_000.0  # points


class Readings:
    """A sensor frame, in the order in which it is sent."""

    angle: Double  # rad by which the nose points to the right of the road
    cur_lap_time: Double  # s; negative in the countdown
    damage: Double  # points
    dist_from_start: Double  # m along the centre line
    dist_raced: Double
    fuel: Double  # litres, of 1 kg each
    gear: Double
    last_lap_time: Double
    opponents: Annotated[Array[Double], (OPPONENT_SECTORS,)]  # m; clockwise from straight behind
    race_pos: Double
    rpm: Double
    speed_x: Double  # km/h forwards
    speed_y: Double  # to the left
    speed_z: Double  # straight up, whichever way the car is tilted
    track: Annotated[Array[Double], (RAYS,)]  # m to the road's edge
    track_pos: Double  # 1 on the left edge, -1 on the right
    wheel_spin_vel: Annotated[Array[Double], (4,)]  # rad/s; FR, FL, RR, RL
    z: Double  # m from the road up to the centre of gravity
    focus: Annotated[Array[Double], (FOCUS_RAYS,)]


class Action:
    accel: Double
    brake: Double
    gear: Double
    steer: Double  # 1 is full lock to the left
    clutch: Double
    focus: Double  # degrees to the right; outside -90 to 90 it asks for no reading
    meta: Double  # 1 asks for a restart


class Hello:
    init: Annotated[Array[Double], (RAYS,)]  # degrees to the right of the nose
