"""The line command, and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import outbrake
from outbrake.cli.commands import CarName, Json, Plot, TrackName
from outbrake.cli.outputs import LineFormat, check_line_format, check_outputs
from outbrake.cli.track_options import AS_IT_IS, TrackOptions
from outbrake.core.errors import OutbrakeError

if TYPE_CHECKING:
    from outbrake.line.model import Line
    from outbrake.track.model import Track
    from outbrake.tuning.compare import Comparison, Entry

Method = Literal[
    "min-time",
    "min-curvature",
    "shortest",
    "apex",
    "relaxation",
    "blend",
    "genetic",
    "refined",
    "drawn",
    "average",
]


def line(
    track: TrackName,
    /,
    options: TrackOptions = AS_IT_IS,
    *,
    car: CarName = "gt",
    method: Annotated[
        Method | None, Parameter(help="Without it, min-time, or one that follows the points.")
    ] = None,
    margin: Annotated[float, Parameter(help="Metres to keep from the road's edges.")] = 0.0,
    points: Annotated[
        list[Path] | None,
        Parameter(help="A file of x and y to follow: a drawing, or laps. Repeat it for more."),
    ] = None,
    compare: Annotated[bool, Parameter(help="Find, drive and time every kind of line.")] = False,
    seed: Annotated[int, Parameter(help="Of the genetic and refined searches.")] = 1,
    generations: Annotated[
        int | None, Parameter(help="Of those searches; 20 if not given.")
    ] = None,
    threads: Annotated[int | None, Parameter(help="At most, for those searches.")] = None,
    output: Annotated[
        Path | None, Parameter(name=["--output", "-o"], help="Write the line to this file.")
    ] = None,
    format: LineFormat = None,
    plot: Plot = None,
    animation: Annotated[
        Path | None, Parameter(help="Show the relaxation converging in this .gif file.")
    ] = None,
    json: Json = False,
) -> None:
    """Find a racing line and its speeds. The car may also be point-mass, or TUM's vehicle files."""
    from outbrake.cli.progress import progress_bar

    inputs = [*options.files(track), car, *map(str, points or ())]
    check_outputs([output, plot, animation], inputs=inputs, plot=plot)
    check_line_format(output, format)
    _check_choices(method, compare, output, animation)
    loaded = options.load(track)
    with progress_bar() as report:
        shared: dict[str, Any] = {"margin_m": margin, "points": points, "report": report}
        shared |= {"seed": seed, "generations": generations, "threads": threads}
        if compare:
            comparison = outbrake.compare_lines(loaded, car, **shared)
        else:
            found = outbrake.find_line(loaded, car, "relaxation" if animation else method, **shared)
        report("Writing", None)
        if output:
            outbrake.write_line(found, output, format, track=loaded)
        if animation:
            outbrake.animate_relaxation(loaded, car, animation, margin_m=margin)
        if plot and compare:
            outbrake.plot_comparison(comparison, plot)
        elif plot:
            outbrake.plot_line(loaded, found, plot)
    if compare:
        _show_comparison(comparison, json)
    else:
        _show_line(loaded, found, json)


def _check_choices(
    method: str | None, compare: bool, output: Path | None, animation: Path | None
) -> None:
    if compare and (method or output):
        raise OutbrakeError("--compare finds every line. Leave out --method and --output.")
    if animation and method not in (None, "relaxation"):
        raise OutbrakeError("--animation shows a relaxation. Use --method relaxation.")
    if animation and animation.suffix.lower() != ".gif":
        raise OutbrakeError(f"{animation}: an animation's name must end in .gif.")


def _summary(line: "Line") -> dict[str, Any]:
    return {
        **{name: getattr(line, name) for name in ("method", "lap_time_s", "solve_time_s")},
        "length_m": (len(line.speed_mps) - (not line.path.closed)) * line.path.step_m,
        "min_speed_mps": float(line.speed_mps.min()),
        "max_speed_mps": float(line.speed_mps.max()),
    }


def _show_line(track: "Track", line: "Line", as_json: bool) -> None:
    from outbrake.cli.printing import KMH, clock, print_json, print_lines

    summary = _summary(line)
    if as_json:
        print_json({"track": track.name, **summary})
        return
    slowest, fastest = KMH * summary["min_speed_mps"], KMH * summary["max_speed_mps"]
    print_lines(
        f"{track.name}, {line.method}: {clock(line.lap_time_s)} over {summary['length_m']:,.0f} m",
        f"From {slowest:.0f} to {fastest:.0f} km/h; found in {line.solve_time_s:.2f} s",
    )


def _show_comparison(comparison: "Comparison", as_json: bool) -> None:
    from outbrake.cli.printing import clock, new_table, print_json, print_lines

    entries = comparison.entries
    if as_json:
        names = {"track": comparison.track.name, "car": comparison.car_name}
        print_json({**names, "lines": [_row(entry) for entry in entries]})
        return
    best_s = min((entry.driven_lap_s for entry in entries if entry.driven_lap_s), default=0.0)
    table = new_table("Method", "Planned", "Driven", "Behind s", "Length m", "Found in s")
    table.columns[0].justify = "left"
    for row in map(_row, entries):
        if row["lap_time_s"] is None:
            continue
        lap_s = row["driven_lap_s"]
        driven = (clock(lap_s), f"{lap_s - best_s:.3f}") if lap_s else ("-", "-")
        sizes = f"{row['length_m']:,.0f}", f"{row['solve_time_s']:.2f}"
        table.add_row(row["method"], clock(row["lap_time_s"]), *driven, *sizes)
    problems = [f"{entry.method}: {entry.problem}" for entry in entries if entry.problem]
    print_lines(f"{comparison.track.name}: {comparison.car_name}", table, *problems)


def _row(entry: "Entry") -> dict[str, Any]:
    missing = {"method": entry.method, "lap_time_s": None, "solve_time_s": None}
    found = _summary(entry.line) if entry.line else missing
    return {**found, "driven_lap_s": entry.driven_lap_s, "problem": entry.problem or None}
