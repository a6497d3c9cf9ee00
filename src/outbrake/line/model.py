"""A path over the road, and a line: a path with its speeds."""

from dataclasses import dataclass

from outbrake.core.records import Floats, Integers


@dataclass(frozen=True, eq=False)
class Path:
    """Stations evenly spaced as seen from above. A loop does not repeat its first station.

    The first station is on the start line; a stage's last is on the finish line.
    """

    closed: bool
    step_m: float
    x_m: Floats
    y_m: Floats
    heading_rad: Floats
    curvature: Floats  # 1/m, seen from above
    sector: Integers  # these three are the station's `Place` on the track
    track_s_m: Floats
    offset_m: Floats
    climb: Floats  # rise per metre ahead
    bank: Floats  # rise per metre to the left
    dip: Floats  # 1/m; at speed v the road presses with g + dip * v², before tilt
    grip: Floats  # for the car that the path was laid for; 1 is smooth asphalt
    rolling_resistance: Floats  # the ground's, per unit load


@dataclass(frozen=True, eq=False)
class Line:
    method: str
    path: Path
    speed_mps: Floats  # over the road's surface, at each station
    lap_time_s: float  # a flying lap, or a stage from standstill
    solve_time_s: float
    # From a search in the simulator: a factor on the grip that the driver plans for, by station.
    trust: Floats | None = None


@dataclass(frozen=True, eq=False)
class Trace:
    """A user's points in driving order: a drawing, or a recording of one car."""

    xy_m: Floats  # rows of x, y
    source: str  # for messages
    trust: Floats | None = None  # as in `Line`, by point
