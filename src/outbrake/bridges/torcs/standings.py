"""The result of a race, as TORCS itself wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from outbrake.bridges.torcs.event import RACE_NAME, Event
from outbrake.core.errors import OutbrakeError
from outbrake.formats.torcs.params import Section, read_params

Laps = Sequence[tuple[float, bool]]


@dataclass(frozen=True)
class Standing:
    position: int
    driver: str
    robot: str
    car: str
    grid: int  # from 1
    finished: bool  # took the flag, perhaps laps behind
    laps: int
    time_s: float  # of those laps, with the penalty
    penalty_s: float  # for cutting corners
    best_lap_s: float | None  # of the valid ones: no wall touched and no corner cut
    lap_times_s: tuple[float, ...]
    valid_laps: tuple[bool, ...]
    damage: int  # points; a car is out above 10,000
    top_speed_mps: float
    pit_stops: int


def read_standings(event: Event, home: Path, laps: Sequence[Laps]) -> tuple[Standing, ...]:
    """In finishing order. TORCS keeps no lap times in its file, so they come from the race."""
    rows = [
        row
        for file in home.glob("results/*/*.xml")
        for track in read_params(file).children
        for row in track["Results"][RACE_NAME]["Rank"].children
    ]
    if len(rows) != len(event.entrants):
        raise OutbrakeError("TORCS ended without writing a result for every car.")
    distance = [sum(time for time, _ in own) for own in laps if len(own) >= event.laps]
    flag_s = min(distance, default=float("inf"))
    return tuple(_standing(row, event, laps, flag_s) for row in rows)


def _standing(row: Section, event: Event, laps: Sequence[Laps], flag_s: float) -> Standing:
    place = round(row.number("index"))
    entrant, times = event.entrants[place], tuple(round(time, 3) for time, _ in laps[place])
    return Standing(
        position=int(row.name),
        driver=entrant.name,
        robot=entrant.robot,
        car=entrant.car,
        grid=place + 1,
        finished=sum(time for time, _ in laps[place]) >= flag_s,
        laps=len(times),
        time_s=row.number("time"),
        penalty_s=row.number("penaltytime"),
        best_lap_s=row.number("best lap time") or None,
        lap_times_s=times,
        valid_laps=tuple(valid for _, valid in laps[place]),
        damage=round(row.number("dammages")),
        top_speed_mps=row.number("top speed"),
        pit_stops=round(row.number("pits stops")),
    )
