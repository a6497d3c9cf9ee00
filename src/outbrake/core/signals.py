"""All that passes between a car and whoever drives it."""

from typing import Annotated

from outbrake.core.records import Array, Double

RIVALS_AHEAD = 5
RIVALS_BEHIND = 3


class Controls:
    """The same record whether a keyboard fills it or the AI does."""

    steer: float  # -1 is full lock to the right, 1 to the left
    throttle: float  # 0 to 1, as are the other pedals
    brake: float
    clutch: float  # 1 is pressed; near idle the clutch also slips by itself, so nobody stalls
    handbrake: float
    gear: int  # -1 is reverse, 0 neutral


class Rival:
    """Another car, seen along and across the track."""

    car: int  # its index in this world
    gap: float  # m between centres; positive when it is ahead
    offset: float  # m to the left of the centre line
    speed: float  # m/s along the track
    drift: float  # m/s to the left
    half_length: float  # m that it takes up along the track, however it is turned
    half_width: float
    ahead: float  # m to its centre, in the direction that our own car points
    aside: float  # and to our left


class Senses:
    """What a person in the seat could know."""

    x: Double  # m; the centre of the body
    y: Double
    s: Double  # m from the start line, within one lap
    offset: float  # m to the left of the centre line
    forward_x: float  # unit vector of the heading
    forward_y: float
    speed: float  # m/s forwards
    side_speed: float  # m/s to the left, at the centre of the body
    yaw_rate: float  # rad/s
    long_accel: float  # m/s² as felt in the seat
    lateral_accel: float
    vertical_accel: float
    wheel_speeds: Annotated[
        Array[float], (4,)
    ]  # m/s; front left, front right, rear left, rear right
    rpm: float
    gear: int
    fuel: float  # kg
    damage: float  # 0 to 1
    shelter: float  # 0 in clean air, 1 right behind another car
    tyre_temperatures: Annotated[Array[float], (4,)]  # °C
    tyre_wear: Annotated[Array[float], (4,)]  # 0 to 1
    rival_count: int
    rivals: Annotated[Array[Rival], (RIVALS_AHEAD + RIVALS_BEHIND,)]
