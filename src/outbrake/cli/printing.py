"""What each command prints: tables for people, or one JSON object for programs."""

import dataclasses
import json
import sys
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from outbrake.race.results import CarResult, RaceResult
    from outbrake.track.model import Track

KMH = 3.6


def print_lines(*lines: str | Table) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for line in lines:
        if isinstance(line, str):  # names come from files, and must not steer the terminal
            console.print("".join(filter(str.isprintable, line)), soft_wrap=True)
        else:
            console.print(line)


def print_json(summary: dict[str, Any]) -> None:
    print(json.dumps(summary, allow_nan=False))


def new_table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for heading in headings:
        table.add_column(
            heading, justify="left" if heading in ("Driver", "Type", "Pace note") else "right"
        )
    return table


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 3), 60)
    return f"{minutes:.0f}:{rest:06.3f}"


def show_track(track: "Track", as_json: bool) -> None:
    from outbrake.track.pace_notes import pace_notes

    notes = pace_notes(track)
    if as_json:
        corners = [{**dataclasses.asdict(c), "type": c.type.name.lower()} for c in track.corners]
        names = "name", "length_m", "closed", "width_m", "splits_m"
        summary = {name: getattr(track, name) for name in names}
        summary["pace_notes"] = [dataclasses.asdict(note) for note in notes]
        print_json({**summary, "pit_boxes": len(track.pit_boxes), "corners": corners})
        return
    table = new_table("Corner", "Type", "Turn", "Apex m", "Radius m", "Angle °")
    for corner in track.corners:
        sizes = f"{corner.apex_m:,.0f}", f"{corner.radius_m:,.1f}", f"{corner.angle_deg:.0f}"
        table.add_row(str(corner.number), corner.type.name.lower(), corner.direction, *sizes)
    calls = new_table("At m", "Corner", "Pace note")
    for note in notes:
        calls.add_row(f"{note.at_m:,.0f}", str(note.corner or ""), note.call)
    kind = "loop" if track.closed else "stage"
    splits = ", ".join(f"{split:,.0f}" for split in track.splits_m)
    print_lines(
        f"{track.name}: a {kind} of {track.length_m:,.0f} m, {track.width_m:.1f} m wide",
        f"Timing splits at {splits or 0} m; {len(track.pit_boxes)} pit boxes",
        table,
        calls,
    )


def show_race(race: "RaceResult", replay: Path | None, as_json: bool) -> None:
    if as_json:
        names = "laps", "seed", "reference_lap_s", "car_seconds", "sim_cpu_s"
        summary = {"track": race.track.name, "car": race.car_name}
        summary |= {name: getattr(race, name) for name in names}
        results = [dataclasses.asdict(result) for result in race.results]
        print_json({**summary, "replay": replay and str(replay), "results": results})
        return
    table = new_table("Pos", "Car", "Driver", "Grid", "Time", "Best lap", "Damage")
    for position, result in enumerate(race.results, 1):
        best = clock(min(result.lap_times_s)) if result.lap_times_s else ""
        entry = str(position), str(result.car), result.driver, str(result.grid)
        table.add_row(*entry, _race_time(result, race.results[0]), best, f"{result.damage:.0%}")
    laps = f"{race.laps} laps" if race.laps > 1 else "1 lap"
    print_lines(
        f"{race.track.name}: {race.car_name}, {laps}; reference lap {clock(race.reference_lap_s)}",
        table,
    )
    if replay:
        print_lines(f"Replay: {replay}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            webbrowser.open(replay.resolve().as_uri())


def _race_time(result: "CarResult", winner: "CarResult") -> str:
    if result.time_s is None or winner.time_s is None:
        return "did not finish"
    return clock(result.time_s) if result is winner else f"+{result.time_s - winner.time_s:.3f}"
