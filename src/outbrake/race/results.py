"""The outcome of a race."""

from dataclasses import dataclass

from outbrake.core.records import Table
from outbrake.line.model import Line
from outbrake.race.recording import Frame
from outbrake.track.model import Pose, Track


@dataclass(frozen=True)
class CarResult:
    car: int  # from 1; column `car - 1` of the recording
    driver: str
    colour: str  # "#rrggbb"
    grid: int  # from 1
    finished: bool
    time_s: float | None  # from the lights to the flag
    lap_times_s: tuple[float, ...]
    length_m: float
    width_m: float
    damage: float  # 0 to 1
    off_track_s: float  # time with the car's centre past an edge


@dataclass(frozen=True, eq=False)
class RaceResult:
    track: Track
    car_name: str
    outline_m: tuple[tuple[float, float], ...]  # the body from above: x forward, y left
    laps: int
    seed: int
    line: Line  # the one that the drivers aim for
    grid: tuple[Pose, ...]
    reference_lap_s: float  # the best driver's clean flying lap, alone
    results: tuple[CarResult, ...]  # in finishing order
    car_seconds: float
    sim_cpu_s: float
    origin_m: tuple[float, float]
    frames: Table[Frame]  # [frame, car] from the lights; no rows if the race was not recorded
