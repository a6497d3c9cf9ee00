"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import outbrake
from outbrake.cli.outputs import check_outputs
from outbrake.cli.track_options import AS_IT_IS, TrackOptions

Json = Annotated[bool, Parameter(help="Print one JSON object and nothing else.")]
Plot = Annotated[Path | None, Parameter(help="Draw a plot in this .png, .svg or .pdf file.")]
Replay = Annotated[Path, Parameter(help="Write the replay page here.")]
NoReplay = Annotated[bool, Parameter(help="Write no replay page.")]
Telemetry = Annotated[Path | None, Parameter(help="Write every car's data as CSV.")]
TrackName = Annotated[
    str,
    Parameter(
        help="A track file, torcs:NAME, random:SEED, "
        "or highmoor, corkwood, thunderbowl or pinecrest."
    ),
]
CarName = Annotated[
    str,
    Parameter(
        help="A .toml or TORCS file, torcs:NAME, or gt, formula, touring, rally, kart or rc."
    ),
]


def track(
    track: TrackName,
    /,
    options: TrackOptions = AS_IT_IS,
    *,
    output: Annotated[
        Path | None, Parameter(name=["--output", "-o"], help="Write the track to this .toml file.")
    ] = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Describe a track: its length, corners, timing splits and pace notes."""
    from outbrake.cli import printing

    check_outputs([output, plot], inputs=options.files(track), plot=plot)
    loaded = options.load(track)
    if output:
        outbrake.write_track(loaded, output)
    if plot:
        outbrake.plot_track(loaded, plot)
    printing.show_track(loaded, json)


def race(
    track: TrackName = "highmoor",
    /,
    options: TrackOptions = AS_IT_IS,
    *,
    car: CarName = "gt",
    cars: Annotated[int, Parameter(help="How many cars start.")] = 20,
    laps: Annotated[int, Parameter(help="A stage is always one lap.")] = 3,
    seed: Annotated[int, Parameter(help="The same seed gives the same race.")] = 1,
    level: Annotated[
        float | None,
        Parameter(
            help="Every driver's lap alone, from 100 to 150 percent of the reference lap. "
            "Without it the field ranges from 100 to 103."
        ),
    ] = None,
    grid: Literal["fastest-first", "reversed", "random"] = "fastest-first",
    threads: Annotated[int | None, Parameter(help="At most; one race uses one.")] = None,
    line: Annotated[
        str | None,
        Parameter(help="The racing line: a method of the line command, or a file of points."),
    ] = None,
    spectators: Annotated[Literal[0], Parameter(help="Only 0: no crowd is simulated.")] = 0,
    replay: Replay = Path("replay.html"),
    no_replay: NoReplay = False,
    telemetry: Telemetry = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Race a field of AI drivers, print the result and write a replay page."""
    from outbrake.cli import printing
    from outbrake.cli.progress import progress_bar

    page = None if no_replay else replay
    inputs = [*options.files(track), car, line or ""]
    check_outputs([page, telemetry, plot], inputs=inputs, plot=plot)
    with progress_bar() as report:
        report("Loading", None)
        loaded, raced = options.load(track), None
        if line in ("genetic", "refined"):
            raced = outbrake.find_line(loaded, car, line, threads=threads, report=report)
        result = outbrake.run_race(
            loaded,
            car,
            cars=cars,
            laps=laps,
            seed=seed,
            level=level,
            grid=grid,
            threads=threads,
            line=raced or line,
            record=bool(page or telemetry or plot),
            report=report,
        )
        report("Writing", None)
        if plot:
            outbrake.plot_race(result, plot)
        if telemetry:
            outbrake.write_telemetry(result, telemetry)
        if page:
            outbrake.write_replay(result, page)
    printing.show_race(result, page, json)
