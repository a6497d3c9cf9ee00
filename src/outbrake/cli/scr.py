"""The commands for the Simulated Car Racing protocol."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import outbrake
from outbrake.cli.commands import Json, TrackName
from outbrake.cli.outputs import check_outputs
from outbrake.cli.track_options import AS_IT_IS, TrackOptions
from outbrake.core.errors import OutbrakeError

if TYPE_CHECKING:
    from outbrake.bridges.scr.settings import ScrRace

scr = App(name="scr", help="Serve races to SCR clients, or drive on any SCR server.")


@scr.command
def serve(
    track: TrackName,
    /,
    options: TrackOptions = AS_IT_IS,
    *,
    port: Annotated[int, Parameter(help="The first car's; each other has the next.")] = 3001,
    host: Annotated[str, Parameter(help="Listen here. SCR has no passwords.")] = "127.0.0.1",
    clients: Annotated[int, Parameter(help="How many to wait for, up to 10.")] = 1,
    laps: int = 3,
    car: Annotated[
        str | None, Parameter(help="Any car, in place of one like TORCS's car1-trb1.")
    ] = None,
    opponents: Annotated[int, Parameter(help="How many of our own drivers race too.")] = 0,
    level: Annotated[
        float, Parameter(help="The best opponent's lap, from 100 to 150 percent of our fastest.")
    ] = 110,
    noise: Annotated[bool, Parameter(help="Add SCR's noise to the range sensors.")] = False,
    seed: Annotated[int, Parameter(help="The same seed gives the same noise.")] = 1,
    real_time: Annotated[
        bool, Parameter(help="Keep to the clock, rather than step as soon as all have answered.")
    ] = False,
    timeout: Annotated[
        float, Parameter(help="Seconds to wait for an answer before repeating the last.")
    ] = 0.01,
    torcs: Annotated[bool, Parameter(help="Race in stock TORCS, on one of its tracks.")] = False,
    robots: Annotated[
        list[str] | None,
        Parameter(consume_multiple=True, help="With --torcs, its robots: berniw, bt:4, or all."),
    ] = None,
    replay: Annotated[Path | None, Parameter(help="Write a replay page here.")] = None,
    json: Json = False,
) -> None:
    """Let SCR clients race, unchanged, in our simulator or in stock TORCS."""
    check_outputs([replay], inputs=[*options.files(track), car or ""], plot=None)
    if torcs and options != AS_IT_IS:
        raise OutbrakeError("TORCS races its tracks as they are. Leave out --torcs to change one.")

    def announce(ports: tuple[int, ...]) -> None:
        _say(f"Waiting for SCR clients on {host}, UDP port {', '.join(map(str, ports))}")

    _announce_compiling()
    race = outbrake.serve_scr(
        track if torcs else options.load(track),
        car,
        port=port,
        host=host,
        clients=clients,
        laps=laps,
        opponents=opponents,
        level=level,
        noise=noise,
        seed=seed,
        real_time=real_time,
        timeout_s=timeout,
        replay=replay,
        torcs=torcs,
        robots=robots or (),
        ready=announce,
    )
    _show_race(race, json)


@scr.command
def drive(
    *,
    port: int = 3001,
    host: Annotated[str, Parameter(help="Where the server runs.")] = "127.0.0.1",
    track: Annotated[
        str | None, Parameter(help="The server's track, or a saved map. Else lap 1 maps it.")
    ] = None,
    car: Annotated[
        str | None, Parameter(help="Any car or learned profile, if it is not SCR's usual one.")
    ] = None,
    practice: Annotated[bool, Parameter(help="Try each corner faster, lap by lap.")] = False,
    save_map: Annotated[Path | None, Parameter(help="Keep the map in this .toml file.")] = None,
    wait: Annotated[float, Parameter(help="Seconds to wait for a silent server.")] = 120.0,
    json: Json = False,
) -> None:
    """Drive on any SCR server, by its standard sensors alone, until it shuts down."""
    from outbrake.cli.printing import clock, print_json, print_lines

    check_outputs([save_map], inputs=[track or "", car or ""], plot=None)
    _announce_compiling()
    run = outbrake.drive_scr(
        track,
        car,
        port=port,
        host=host,
        practising=practice,
        save_map=save_map,
        wait_s=wait,
        say=_say,
    )
    best_s = min(run.lap_times_s, default=None)
    if json:
        summary = {name: value for name, value in vars(run).items() if name != "track"}
        print_json({**summary, "best_lap_s": best_s, "map": save_map and str(save_map)})
        return
    print_lines(
        f"Position {run.position}; best lap {clock(best_s) if best_s else 'none'}; "
        f"damage {run.damage}; 99% of answers within {run.reply_p99_ms:.2f} ms",
        *([f"Map: {save_map}"] if save_map else []),
    )


def _say(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def _announce_compiling() -> None:
    from outbrake.core.cache import on_compile

    def announce() -> None:
        on_compile.remove(announce)
        _say("Compiling for this machine. Later runs skip this.")

    on_compile.append(announce)


def _show_race(race: "ScrRace", as_json: bool) -> None:
    from outbrake.cli.printing import clock, new_table, print_json, print_lines

    if as_json:
        print_json(race.model_dump())
        return
    table = new_table("Pos", "Driver", "Port", "Laps", "Time", "Best lap", "Damage", "Late ticks")
    for position, car in enumerate(race.results, 1):
        total = clock(sum(car.lap_times_s)) if car.finished else "did not finish"
        best = clock(min(car.lap_times_s)) if car.lap_times_s else ""
        entry = position, car.driver, car.port or "", len(car.lap_times_s), total, best, car.damage
        table.add_row(*map(str, entry), str(car.late_ticks) if car.port else "")
    print_lines(f"{race.track}: {race.ticks:,} ticks in {race.wall_s:.1f} s", table)
