"""The commands for stock TORCS."""

import dataclasses
import sys
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

import outbrake
from outbrake.cli.commands import Json, NoReplay, Plot, Replay, Telemetry
from outbrake.cli.outputs import check_outputs

if TYPE_CHECKING:
    from outbrake.bridges.torcs.race import TorcsResult
    from outbrake.bridges.torcs.standings import Standing

torcs = App(name="torcs", help="Race in stock TORCS, with no display.")

TrackName = Annotated[str, Parameter(help="An installed track, such as g-track-1 or forza.")]
CarName = Annotated[str, Parameter(help="An installed car.")]
Skill = Annotated[
    Literal["rookie", "amateur", "semi-pro", "pro"],
    Parameter(help="TORCS's skill level for our car, which changes its grip and damage."),
]
TimeLimit = Annotated[
    float | None,
    Parameter(help="Seconds after which one run of TORCS is stopped. The default is generous."),
]


@torcs.command
def race(
    track: TrackName,
    /,
    *,
    laps: int = 5,
    car: CarName = "car1-trb1",
    opponents: Annotated[
        list[str] | None,
        Parameter(consume_multiple=True, help="TORCS's robots: berniw, bt:4 and so on, or all."),
    ] = None,
    grid: Annotated[int | None, Parameter(help="Our place on the grid, if not the last.")] = None,
    skill: Skill = "semi-pro",
    practice: Annotated[int, Parameter(help="Laps alone first, to learn each corner.")] = 0,
    tune: Annotated[bool, Parameter(help="Evolve the car's setup first.")] = False,
    generations: Annotated[int, Parameter(help="Of 16 setups each, when tuning.")] = 15,
    jobs: Annotated[int, Parameter(help="Copies of TORCS to tune in at once.")] = 2,
    seed: Annotated[int, Parameter(help="The same seed gives the same tuning.")] = 1,
    setup: Annotated[
        Path | None, Parameter(help="A TORCS setup .xml to use or, with --tune, to write.")
    ] = None,
    profile: Annotated[
        Path | None, Parameter(help="Drive by this file from `torcs learn`, not the car's own.")
    ] = None,
    time_limit: TimeLimit = None,
    replay: Replay = Path("replay.html"),
    no_replay: NoReplay = False,
    telemetry: Telemetry = None,
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Race alone or against TORCS's robots, print its result and write a replay page."""
    from outbrake.cli.progress import progress_bar

    page = None if no_replay else replay
    new_setup, old_setup = (setup, None) if tune else (None, setup)
    inputs = [track, car, *(str(path) for path in (old_setup, profile) if path)]
    check_outputs([page, telemetry, plot, new_setup], inputs=inputs, plot=plot)
    with progress_bar() as report:
        report("Loading", None)
        result = outbrake.race_torcs(
            track,
            laps=laps,
            car=car,
            opponents=opponents or (),
            grid=grid,
            skill=skill,
            practice=practice,
            tune=tune,
            generations=generations,
            jobs=jobs,
            seed=seed,
            setup=old_setup,
            profile=profile,
            record=bool(page or telemetry or plot),
            time_limit_s=time_limit,
            report=report,
        )
        report("Writing", None)
        if new_setup:
            result.write_setup(new_setup)
        if plot and result.replay:
            outbrake.plot_race(result.replay, plot)
        if telemetry and result.replay:
            outbrake.write_telemetry(result.replay, telemetry)
        if page and result.replay:
            outbrake.write_replay(result.replay, page)
    (_print_summary if json else _print_result)(result, page)


@torcs.command
def learn(
    track: TrackName,
    /,
    *,
    output: Annotated[
        Path, Parameter(name=["--output", "-o"], help="Write the profile to this .toml file.")
    ],
    car: CarName = "car1-trb1",
    skill: Skill = "semi-pro",
    setup: Annotated[Path | None, Parameter(help="A TORCS setup .xml to fit first.")] = None,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> None:
    """Identify a car from two minutes of driving it, and save its profile."""
    from outbrake.cli.printing import KMH, print_json, print_lines
    from outbrake.cli.progress import progress_bar
    from outbrake.formats.learned_car import write_learned_car

    check_outputs([output], inputs=[track, car, str(setup or "")], plot=None)
    with progress_bar() as report:
        report("Learning the car", None)
        learned = outbrake.learn_torcs_car(
            track, car=car, skill=skill, setup=setup, time_limit_s=time_limit
        )
    write_learned_car(learned, output)
    if json:
        print_json({"profile": str(output), **learned.model_dump()})
        return
    print_lines(
        f"{learned.name}: {learned.steering_lock_deg:.0f}° of lock, answering in "
        f"{learned.delay_s:.2f} s; {len(learned.shift_speeds_mps) + 1} gears, "
        f"{learned.top_speed_mps * KMH:.0f} km/h",
        f"Before downforce, it corners at {learned.cornering_mps2:.1f} m/s² "
        f"and brakes at {learned.braking_mps2:.1f}",
        f"Profile: {output}",
    )


def _print_summary(result: "TorcsResult", page: Path | None) -> None:
    from outbrake.cli.printing import print_json

    summary: dict[str, Any] = {"track": result.track, **vars(result.field[result.position - 1])}
    for name, part in ("practice", result.practice), ("tuning", result.tuning):
        summary[name] = part and dataclasses.asdict(part)
    field = [vars(standing) for standing in result.field]
    print_json({**summary, "replay": page and str(page), "results": field})


def _print_result(result: "TorcsResult", page: Path | None) -> None:
    from outbrake.cli.printing import clock, new_table, print_lines

    def lap(seconds: float | None) -> str:
        return clock(seconds) if seconds else "none valid"

    table = new_table("Pos", "Driver", "Car", "Grid", "Time", "Best lap", "Damage")
    for one in result.field:
        entry = str(one.position), one.driver, one.car, str(one.grid)
        table.add_row(
            *entry, _race_time(one, result.field[0]), lap(one.best_lap_s), str(one.damage)
        )
    if tuning := result.tuning:
        gain = f"{lap(tuning.stock_lap_s)} to {lap(tuning.tuned_lap_s)}"
        print_lines(f"Tuning: best lap from {gain}, after {tuning.trials} setups")
    if practice := result.practice:
        ending = f", then {practice.retired}" if practice.retired else ""
        print_lines(f"Practice: {practice.laps} laps{ending}; best {lap(practice.best_lap_s)}")
    laps = zip(result.lap_times_s, result.valid_laps, strict=True)
    times = ", ".join(clock(time_s) + ("" if valid else " (not valid)") for time_s, valid in laps)
    print_lines(f"{result.track} in TORCS", table, f"Our laps: {times or 'none'}")
    if page:
        print_lines(f"Replay: {page}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            webbrowser.open(page.resolve().as_uri())


def _race_time(one: "Standing", winner: "Standing") -> str:
    from outbrake.cli.printing import clock

    if not one.finished:
        return one.retired or "did not finish"
    if down := winner.laps - one.laps:
        return f"+{down} lap{'s' * (down > 1)}"
    return clock(one.time_s) if one is winner else f"{one.time_s - winner.time_s:+.3f}"
