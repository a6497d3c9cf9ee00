"""A race to be run in TORCS, and the files that describe it to the engine."""

import shutil
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, ElementTree, SubElement

from pydantic import Field

from outbrake.core.errors import OutbrakeError
from outbrake.core.settings import Settings
from outbrake.formats.torcs.install import installed, installed_file

OUR_ROBOT = "outbrake"  # the module that TORCS believes Python's robots to be in
RACE_FILE, RACE_NAME = "race.xml", "Race"
MAX_LAPS, MAX_CARS = 1000, 40

Skill = Literal["rookie", "amateur", "semi-pro", "pro"]


class Entrant(Settings):
    name: str = "Outbrake"
    car: str = "car1-trb1"
    robot: str = OUR_ROBOT
    index: int = 0  # within its robot; Python's are numbered from 0, up to 9
    skill: Skill = "semi-pro"  # for Python's robots only: TORCS's have their own
    own_setup: bool = True  # for TORCS's only; without it they get the stock car and a full tank


class Event(Settings):
    track: str  # installed, by name
    laps: int = Field(ge=1, le=MAX_LAPS)
    entrants: tuple[Entrant, ...] = Field(min_length=1, max_length=MAX_CARS)  # in grid order
    burns_fuel: bool = True


def installed_name(kind: str, name: object) -> str:
    """TORCS's own spelling of a "track" or "car" given as NAME, torcs:NAME or its file."""
    text = str(name).strip()
    if Path(text).suffix.lower() == ".xml":
        file = installed(kind).get(Path(text).stem.lower())
        if file and file.resolve() == Path(text).resolve():
            return file.stem
        raise OutbrakeError(
            f"{text}: TORCS races only its installed {kind}s. Give the name of one, or put this "
            f"one's folder among TORCS's {kind}s."
        )
    return installed_file(kind, text.lower().removeprefix("torcs:")).stem


def section(parent: Element, path: str, values: dict[str, str | float], unit: str = "") -> None:
    """Set values in the section at a path such as "Gearbox/gears/1"."""
    for name in path.split("/"):
        found = [child for child in parent.findall("section") if child.get("name") == name]
        parent = found[0] if found else SubElement(parent, "section", name=name)
    for key, value in values.items():
        tag = "attstr" if isinstance(value, str) else "attnum"
        parent[:] = [old for old in parent if (old.tag, old.get("name")) != (tag, key)]
        SubElement(
            parent, tag, {"name": key, **({"unit": unit} if unit else {}), "val": str(value)}
        )


def write_params(root: Element, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree(root).write(path, encoding="UTF-8", xml_declaration=True)


def write_home(event: Event, home: Path, data: Path) -> None:
    """TORCS's local folder. Each race gets a new one, as some robots learn between races."""
    (home / "config").mkdir()
    shutil.copyfile(data / "config/raceengine.xml", home / "config/raceengine.xml")
    write_params(_race(event), home / RACE_FILE)
    robots = Element("params", name=OUR_ROBOT)
    for one in event.entrants:
        if one.robot == OUR_ROBOT:
            values = {"name": one.name, "car name": one.car, "skill level": one.skill}
            section(robots, f"Robots/index/{one.index}", {**values})
    write_params(robots, home / "drivers" / OUR_ROBOT / f"{OUR_ROBOT}.xml")


def _race(event: Event) -> Element:
    root, track = Element("params", name="race"), installed_file("track", event.track)
    section(root, "Header", {"name": RACE_NAME})
    section(root, "Tracks/1", {"name": track.stem, "category": track.parents[1].name})
    section(root, "Races/1", {"name": RACE_NAME})
    section(root, RACE_NAME, {"laps": event.laps, "type": "race", "starting order": "drivers list"})
    section(root, RACE_NAME, {"fuel consumption factor": float(event.burns_fuel)})
    grid = {"rows": 2, "distance to start": 25, "distance between columns": 20}
    start = {"offset within a column": 10, "initial speed": 0, "initial height": 0.2}
    section(root, f"{RACE_NAME}/Starting Grid", {**grid, **start})
    for place, one in enumerate(event.entrants, 1):
        section(root, f"Drivers/{place}", {"idx": one.index, "module": one.robot})
    return root
