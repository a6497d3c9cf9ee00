"""The result of a race, as TORCS itself wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from outbrake.bridges.torcs.abi import RETIREMENTS
from outbrake.bridges.torcs.event import RACE_NAME, Event
from outbrake.core.errors import OutbrakeError
from outbrake.formats.torcs.params import Section, read_params


@dataclass
class LapChart:
    """What is noted of one car during the race, since TORCS's file leaves it out."""

    times_s: list[float] = field(default_factory=list)
    valid: list[bool] = field(default_factory=list)
    valid_so_far: bool = True  # of the present lap
    state: int = 0  # as it was when the car's race ended


@dataclass(frozen=True)
class Standing:
    position: int
    driver: str
    robot: str
    car: str
    grid: int  # from 1
    finished: bool  # took the flag, perhaps laps behind
    retired: str | None  # or else why not: "wrecked", "out of fuel" or "timed out"
    laps: int
    time_s: float  # of those laps, with the penalty
    penalty_s: float  # for cutting corners
    best_lap_s: float | None  # of the valid ones: no wall touched and no corner cut
    lap_times_s: tuple[float, ...]
    valid_laps: tuple[bool, ...]
    damage: int  # points; a car is out above 10,000
    top_speed_mps: float
    pit_stops: int


def read_standings(event: Event, home: Path, charts: Sequence[LapChart]) -> tuple[Standing, ...]:
    """In finishing order."""
    rows = [
        row
        for file in home.glob("results/*/*.xml")
        for track in read_params(file).children
        for row in track["Results"][RACE_NAME]["Rank"].children
    ]
    if len(rows) != len(event.entrants):
        raise OutbrakeError("TORCS ended without writing a result for every car.")
    return tuple(_standing(row, event, charts) for row in rows)


def _standing(row: Section, event: Event, charts: Sequence[LapChart]) -> Standing:
    place = round(row.number("index"))
    entrant, chart = event.entrants[place], charts[place]
    retired = next((why for bit, why in RETIREMENTS.items() if chart.state & bit), None)
    flag_s = min(
        (sum(one.times_s) for one in charts if len(one.times_s) >= event.laps), default=None
    )
    finished = flag_s is not None and sum(chart.times_s) >= flag_s
    return Standing(
        position=int(row.name),
        driver=entrant.name,
        robot=entrant.robot,
        car=entrant.car,
        grid=place + 1,
        finished=finished,
        retired=None if finished else retired,
        laps=len(chart.times_s),
        time_s=row.number("time"),
        penalty_s=row.number("penaltytime"),
        best_lap_s=row.number("best lap time") or None,
        lap_times_s=tuple(round(time_s, 3) for time_s in chart.times_s),
        valid_laps=tuple(chart.valid),
        damage=round(row.number("dammages")),
        top_speed_mps=row.number("top speed"),
        pit_stops=round(row.number("pits stops")),
    )
