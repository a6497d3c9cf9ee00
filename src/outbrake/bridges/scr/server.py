"""Serves a race to SCR clients."""

import itertools
from collections.abc import Callable, Iterable

from outbrake.bridges.scr.ports import Ports
from outbrake.bridges.scr.protocol import FIRST_PORT, LOOPBACK, USUAL_CAR
from outbrake.bridges.scr.settings import ScrRace, ServerSettings
from outbrake.bridges.scr.simulated import SimulatedRace
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import validated
from outbrake.formats.cars import load_car
from outbrake.formats.tracks import load_track
from outbrake.track.model import Track

Ready = Callable[[tuple[int, ...]], None]


def serve_scr(
    track: PathLike | Track,
    car: PathLike | Car | None = None,
    *,
    port: int = FIRST_PORT,
    host: str = LOOPBACK,
    clients: int = 1,
    laps: int = 3,
    opponents: int = 0,
    level: float = 110,
    noise: bool = False,
    seed: int = 1,
    real_time: bool = False,
    timeout_s: float = 0.01,
    replay: PathLike | None = None,
    torcs: bool = False,
    robots: Iterable[str] = (),
    ready: Ready = lambda ports: None,
) -> ScrRace:
    """Wait for the clients and race, starting again whenever one asks, until a race is finished.

    `ready` is called with the ports once they are open. With `port` 0 they are any that are free.
    """
    field = {"clients": clients, "laps": laps, "opponents": opponents, "level": level}
    manner = {"noise": noise, "seed": seed, "real_time": real_time, "timeout_s": timeout_s}
    chosen = {"host": host, "port": port, **field, **manner}
    settings, robots = validated(ServerSettings, chosen, "The SCR server"), list(robots)
    if torcs:
        from outbrake.bridges.scr.in_torcs import serve_in_torcs

        if opponents or replay or isinstance(track, Track) or isinstance(car, Car):
            raise OutbrakeError(
                "TORCS races its own tracks, cars and robots, by name, and leaves no replay. "
                "Choose its opponents with --robots, or leave out --torcs."
            )
        return serve_in_torcs(str(track), str(car) if car else None, settings, robots, ready)
    if robots:
        raise OutbrakeError("--robots are TORCS's. Add --torcs, or use --opponents for ours.")
    track = track if isinstance(track, Track) else load_track(track)
    return _serve_simulated(track, load_car(car or USUAL_CAR), settings, replay, ready)


def _serve_simulated(
    track: Track, car: Car, settings: ServerSettings, replay: PathLike | None, ready: Ready
) -> ScrRace:
    if not (settings.opponents or replay):
        return _serve(SimulatedRace(track, car, settings), ready)
    from outbrake.bridges.scr.company import AccompaniedRace
    from outbrake.report.replay import write_replay

    race = AccompaniedRace(track, car, settings, record=bool(replay))
    result = _serve(race, ready)
    if replay:
        write_replay(race.recording(result), replay)
    return result


def _serve(race: SimulatedRace, ready: Ready) -> ScrRace:
    with Ports(race.settings) as ports:
        ready(ports.numbers)
        for restarts in itertools.count():
            if race.run(ports, restarts):
                break
            ports.dismiss()
        return ScrRace(
            track=race.track.name,
            restarts=restarts,
            ticks=race.ticks,
            wall_s=race.wall_s,
            results=tuple(race.result_of(car, ports) for car in race.finishing_order()),
        )
