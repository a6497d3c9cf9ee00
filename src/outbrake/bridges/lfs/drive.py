"""The public calls. They import the game's libraries only once those are known to be there."""

import asyncio
import contextlib
import importlib.util
import os
from collections.abc import Callable, Collection, Coroutine
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from outbrake.car.learned import LearnedCar
from outbrake.car.spec import Car, Size
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import Settings, validated
from outbrake.formats.learned_car import load_car_or_profile, write_learned_car
from outbrake.formats.tracks import load_track
from outbrake.pilot.explorer import Explorer
from outbrake.pilot.pilot import Pilot
from outbrake.track.model import Track

if TYPE_CHECKING:
    from outbrake.bridges.lfs.seat import Team

PASSWORD_VARIABLE = "OUTBRAKE_LFS_PASSWORD"
LOOPBACK = "127.0.0.1"
Port = Annotated[int, Field(ge=1, le=65535)]
Say = Callable[[str], None]
Session = Callable[["Team"], Coroutine[None, None, None]]


@dataclass(frozen=True)
class DriverLaps:
    name: str
    lap_times_s: tuple[float, ...]


class _Job(Settings):
    """What both calls are asked, checked."""

    laps: int | None = Field(ge=1)
    length_m: Size
    width_m: Size
    port: Port | None
    grid_wait_s: float = Field(default=0, ge=0, le=600)
    outsim_port: Port | None = None
    outgauge_port: Port | None = None


def _silent(_: str) -> None:
    pass


def drive_lfs_ai(
    track: PathLike | Track,
    car: PathLike | Car | LearnedCar | None = None,
    *,
    learn: PathLike | None = None,
    length_m: float = 4.4,
    width_m: float = 1.9,
    laps: int | None = None,
    only: Collection[str] = (),
    grid_wait_s: float = 10.0,
    host: str = LOOPBACK,
    port: int = 29999,
    password: str | None = None,
    say: Say = _silent,
) -> list[DriverLaps]:
    """Drive the game's AI cars, or those named in `only`, for `laps` flying laps or until Ctrl-C.

    Give `car`, or a file in which to save what `learn` finds out about a car of this size.
    """
    _require("lfs_insim")
    from outbrake.bridges.lfs.ai import drive_ai
    from outbrake.bridges.lfs.insim import Address

    job = _checked(
        laps=laps, length_m=length_m, width_m=width_m, port=port, grid_wait_s=grid_wait_s
    )
    address = Address(host, port, _password(password))
    names = [only] if isinstance(only, str) else only
    track, known = _loaded(track, car, learn)
    return _drive(
        lambda team: drive_ai(team, address, names, grid_wait_s),
        track,
        known,
        job,
        say,
        feels_wheels=False,
    )


def drive_lfs_player(
    track: PathLike | Track,
    car: PathLike | Car | LearnedCar | None = None,
    *,
    learn: PathLike | None = None,
    length_m: float = 4.4,
    width_m: float = 1.9,
    laps: int | None = None,
    listen: str = LOOPBACK,
    outsim_port: int = 30000,
    outgauge_port: int = 30001,
    feed_id: int = 0,
    host: str = LOOPBACK,
    port: int | None = None,
    password: str | None = None,
    say: Say = _silent,
) -> list[DriverLaps]:
    """Drive the player's car through a virtual controller. With InSim's `port` it sees rivals."""
    _require("lfs_insim", "vgamepad")
    from outbrake.bridges.lfs.gamepad import plugged_in
    from outbrake.bridges.lfs.insim import Address
    from outbrake.bridges.lfs.player import Feeds, drive_player

    ports = {"port": port, "outsim_port": outsim_port, "outgauge_port": outgauge_port}
    job = _checked(laps=laps, length_m=length_m, width_m=width_m, **ports)
    address = Address(host, port, _password(password)) if port else None
    feeds = Feeds(listen, outsim_port, outgauge_port, feed_id)
    track, known = _loaded(track, car, learn)
    with plugged_in() as press:
        return _drive(
            lambda team: drive_player(team, feeds, address, press),
            track,
            known,
            job,
            say,
            feels_wheels=True,
        )


def show_lfs_controls(wait: Callable[[str], object] = input) -> None:
    """Work each control of the virtual controller in turn, so that the game can be told of it."""
    _require("vgamepad")
    from outbrake.bridges.lfs.gamepad import demonstrate

    demonstrate(wait)


def _require(*modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            note = " It has no virtual controller for macOS." * (module == "vgamepad")
            raise OutbrakeError(f"This needs the lfs extra: pip install 'outbrake[lfs]'.{note}")


def _checked(**values: object) -> _Job:
    return validated(_Job, values, "Live For Speed")


def _password(given: str | None) -> str:
    return os.environ.get(PASSWORD_VARIABLE, "") if given is None else given


def _loaded(
    track: PathLike | Track, car: PathLike | Car | LearnedCar | None, learn: PathLike | None
) -> tuple[Track, Car | LearnedCar | PathLike]:
    """The track; and the car, or the file in which to save it once it is learned."""
    track = track if isinstance(track, Track) else load_track(track)
    if learn is not None and car is None:
        if not track.closed:
            raise OutbrakeError(f"{track.name}: is not a circuit, and learning a car needs laps.")
        return track, learn
    if learn is None and car is not None:
        return track, load_car_or_profile(car)
    raise OutbrakeError(
        "Give one of --learn PROFILE.toml, which learns the game's car and saves it, and --car."
    )


def _drive(
    session: Session,
    track: Track,
    car: Car | LearnedCar | PathLike,
    job: _Job,
    say: Say,
    *,
    feels_wheels: bool,
) -> list[DriverLaps]:
    from outbrake.bridges.lfs.seat import Team
    from outbrake.bridges.lfs.traffic import MOST_CARS

    def fitted(pilot: Pilot) -> Pilot:
        if not feels_wheels:  # asking more of the tyres than they have relies on feeling them slip
            pilot.technique.traction_use = pilot.technique.braking_use = 1.0
        return pilot

    def new_explorer() -> Pilot:
        return fitted(Explorer(track, job.length_m, job.width_m, rivals=MOST_CARS))

    def new_pilot() -> Pilot:
        return fitted(Pilot(track, known, rivals=MOST_CARS))

    racing = Team(track, new_pilot, say, job.laps)
    with contextlib.suppress(KeyboardInterrupt):  # the usual way to end a session
        if isinstance(car, Car | LearnedCar):
            known = car
        else:
            known = _learn(session, Team(track, new_explorer, say, learning=True), car)
        asyncio.run(session(racing))
    return [DriverLaps(seat.name, tuple(seat.lap_times_s)) for seat in racing.seats]


def _learn(session: Session, team: "Team", path: PathLike) -> Car | LearnedCar:
    team.say("Learning the car takes about two minutes of driving.")
    try:
        asyncio.run(session(team))
    finally:  # what is learned is kept, even if the session ends before the car has stopped
        learned = team.seats[-1].pilot.car if team.seats and team.seats[-1].finished else None
        if isinstance(learned, LearnedCar):
            write_learned_car(learned, path)
            team.say(f"Saved the car in {path}.")
    return team.seats[-1].pilot.car
