"""What is kept of a race, ten times a second for each car."""

FRAME_RATE_HZ = 10
STATE_NAMES = ("default", "overtake", "recover", "finished")


class Frame:
    x: float  # m from `RaceResult.origin_m` to the centre of the body
    y: float
    heading: float  # rad
    speed: float  # m/s; negative in reverse
    distance: float  # m past the start line, counting laps; negative on the grid
    long_accel: float  # m/s², as felt in the seat
    lateral_accel: float
    steer: float  # -1 to 1, left positive
    throttle: float
    brake: float
    rpm: float
    slip: float  # of the worst tyre; above 1 it slides
    tyre_temperature: float  # °C, mean of the four
    tyre_wear: float  # 0 to 1, mean of the four
    fuel: float  # kg
    damage: float  # 0 to 1
    target_speed: float  # m/s that the driver wants now
    shift: float  # m to the left of the racing line that the driver is heading for
    look_ahead: float  # m to the point that the driver steers by
    gear: int  # -1 is reverse
    lap: int  # from 1
    state: int  # index into STATE_NAMES
    watching: int  # the car that the driver is following or avoiding, or -1
