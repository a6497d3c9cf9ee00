"""Finds TORCS's engine, and the robots that came with it."""

import difflib
import os
import platform
from collections.abc import Iterable
from pathlib import Path

from outbrake.bridges.torcs.event import Entrant
from outbrake.core.errors import OutbrakeError
from outbrake.formats.torcs.install import data_folder
from outbrake.formats.torcs.params import read_params

LIBRARY_VARIABLE = "TORCS_LIB"
USUAL_FOLDERS = ("/usr/lib/x86_64-linux-gnu/torcs", "/usr/lib/torcs", "/usr/local/lib/torcs")
CURE = "Outbrake needs stock TORCS 1.3.7 on x86-64 Linux: apt-get install torcs"
# TORCS's libraries do not name those that they depend on, so they can only be loaded as a group.
OWN_LIBRARIES = ("client", "confscreens", "tgf", "tgfclient", "txml", "raceengine", "musicplayer")
OTHER_LIBRARIES = ("libglut.so.3.12", "libGLU.so.1", "libpng16.so.16", "libXrandr.so.2")


def folders() -> tuple[Path, Path]:
    """Where TORCS keeps its libraries, and its data."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise OutbrakeError(f"TORCS cannot be raced on this kind of machine. {CURE}")
    chosen = os.environ.get(LIBRARY_VARIABLE)
    for folder in map(Path, [chosen] if chosen else USUAL_FOLDERS):
        if (folder / "lib/libraceengine.so").is_file():
            data = data_folder()
            if data is None or not (data / "config/raceengine.xml").is_file():
                raise OutbrakeError(f"TORCS's data was not found (see TORCS_DATA). {CURE}")
            return folder.resolve(), data.resolve()
    place = f"in {chosen}, where {LIBRARY_VARIABLE} points" if chosen else "on this machine"
    raise OutbrakeError(f"TORCS was not found {place}. {CURE}")


def loader_variables() -> dict[str, str]:
    """What a process must be started with if it is to host the engine."""
    search = [str(folders()[0] / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    preloaded = [*(f"lib{name}.so" for name in OWN_LIBRARIES), *OTHER_LIBRARIES]
    return {"LD_LIBRARY_PATH": ":".join(filter(None, search)), "LD_PRELOAD": " ".join(preloaded)}


def stock_drivers() -> dict[str, list[Entrant]]:
    """Each robot's drivers, less those whose cars are not installed."""
    libraries, data = folders()
    robots = {}
    for file in sorted(data.glob("drivers/*/*.xml")):
        name = file.parent.name
        if file.stem != name or name == "human":
            continue
        drivers = [
            Entrant(
                name=one.text("name"), car=one.text("car name"), robot=name, index=int(one.name)
            )
            for one in read_params(file)["Robots"]["index"].children
            if (data / "cars" / one.text("car name") / f"{one.text('car name')}.xml").is_file()
        ]
        if drivers and (libraries / "drivers" / name / f"{name}.so").is_file():
            robots[name] = drivers
    return robots


def choose_opponents(names: Iterable[str], car: str) -> list[Entrant]:
    """`berniw` is its next free driver, in `car` if it has one; `berniw:4` is that very driver.

    `all` is one driver from each robot that has `car`.
    """
    wanted = [part.lower() for name in names for part in name.replace(",", " ").split()]
    robots = stock_drivers() if wanted else {}
    chosen: list[Entrant] = []
    for name in wanted:
        if name == "all":
            alike = [one for drivers in robots.values() for one in drivers if one.car == car]
            if not alike:
                raise OutbrakeError(f"all: no robot drives {car}. Name some: {', '.join(robots)}.")
            chosen += [one for one in alike if one not in chosen]
        else:
            chosen.append(_free_driver(name, robots, chosen, car))
    return chosen


def _free_driver(
    name: str, robots: dict[str, list[Entrant]], taken: list[Entrant], car: str
) -> Entrant:
    robot, _, index = name.partition(":")
    if robot not in robots:
        hint = "".join(f" Did you mean {x}?" for x in difflib.get_close_matches(robot, robots, 1))
        raise OutbrakeError(
            f"{name}: TORCS has no such robot.{hint} Its robots: {', '.join(robots)}, or all."
        )
    free = [one for one in robots[robot] if one not in taken]
    matching = [one for one in free if index in ("", str(one.index))]
    if not matching:
        left = ", ".join(f"{robot}:{one.index} ({one.car})" for one in free) or "none"
        raise OutbrakeError(f"{name}: that robot has no such driver free. Still free: {left}.")
    # A car's class ends its name, as in car2-trb1.
    return max(matching, key=lambda one: (one.car == car, one.car[4:] == car[4:]))
