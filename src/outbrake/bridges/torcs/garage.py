"""A TORCS car's setup: what its files allow to be changed, and TORCS's own setup files."""

import difflib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, indent, tostring

from defusedxml.ElementTree import fromstring

from outbrake.bridges.torcs.event import section, write_params
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_bytes, replacing
from outbrake.formats.torcs.car import CAR_DEPTH, read_torcs_car
from outbrake.formats.torcs.install import installed_file, shared_file
from outbrake.formats.torcs.params import Section, read_params

Setup = dict[str, float | str]  # in SI units, by section and name, as in "Rear Wing/angle"

FUEL = "Car/initial fuel"
FUEL_PER_KM = "outbrake private/fuel per km"  # litres; the load then follows the race's length
SPARE_FUEL_SHARE, SPARE_FUEL_L = 0.05, 0.5
ROUNDING = 2e-6  # share by which a change of units may take a value past its limit
MOST_WARNINGS = 5


class Allowance(NamedTuple):
    stock: float | str
    low: float = 0.0
    high: float = 0.0
    unit: str = ""  # in which the car's file gives it
    scale: float = 1.0  # of that unit, in SI
    choices: tuple[str, ...] = ()

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)


class Garage:
    def __init__(self, car: str) -> None:
        self.file = installed_file("car", car)
        category = read_params(self.file)["Car"].text("category")
        rules = shared_file(f"categories/{category}.xml", self.file, CAR_DEPTH)
        self.allowed = _allowances(rules)
        for key, own in _allowances(self.file).items():
            rule = self.allowed.get(key, own)
            low, high = max(own.low, rule.low), min(own.high, rule.high)
            choices = tuple(choice for choice in own.choices if choice in rule.choices)
            self.allowed[key] = own._replace(low=low, high=high, choices=choices)

    def is_adjustable(self, key: str) -> bool:
        return key in self.allowed and self.allowed[key].low < self.allowed[key].high

    def read(self, path: PathLike) -> Setup:
        """A setup file, less other robots' private sections.

        The files that come with TORCS often pass a car's limits, and TORCS holds them to those. So
        do we, with a warning.
        """
        setup: Setup = {}
        faults = []
        for key, part, name in _values(read_params(path)):
            if key == FUEL_PER_KM:
                setup[key] = part.positive(name)
            elif "private" not in key.lower():
                rule = self.allowed.get(key, Allowance(""))
                value = part.text(name) if isinstance(rule.stock, str) else part.number(name)
                if fault := self._fault(key, value):
                    faults.append(f"{part.values[name].place}: {key!r:.80} {fault}")
                if not isinstance(value, str):
                    setup[key] = rule.nearest(value)
                elif not fault:
                    setup[key] = value
        if not setup:
            nothing = f"{path}: changes nothing on a car. Give a TORCS setup file."
            raise OutbrakeError(faults[0] if faults else nothing)
        for fault in faults[:MOST_WARNINGS]:
            logging.getLogger(__name__).warning("%s The nearest legal setup is used.", fault)
        return setup

    def checked(self, setup: Setup) -> Setup:
        for key, value in setup.items():
            if fault := self._fault(key, value):
                raise OutbrakeError(f"The setup: {key!r:.80} {fault}")
        return setup

    def _fault(self, key: str, value: float | str) -> str | None:
        if key == FUEL_PER_KM:
            return None if not isinstance(value, str) and value > 0 else "should be above 0."
        if key not in self.allowed:
            close = difflib.get_close_matches(key, self.allowed, 1)
            hint = f"Did you mean {close[0]!r}?" if close else "Remove it."
            return f"is not a setting of {self.file.stem}. {hint}"
        stock, low, high, unit, scale, choices = self.allowed[key]
        if isinstance(stock, str):
            return None if value in (stock, *choices) else f"should be {' or '.join(choices)}."
        slack = ROUNDING * max(abs(low), abs(high))
        if isinstance(value, str) or not (low - slack <= value <= high + slack or value == stock):
            limits = f"{low / scale:.6g} to {high / scale:.6g} {unit}".strip()
            return f"should be from {limits} on {self.file.stem}."
        return None

    def write(self, setup: Setup, path: PathLike) -> None:
        """In the units of the car's own file. Any TORCS robot or player can use it."""
        root = self._laid_over(Element("params", name=self.file.stem, type="template"), setup)
        indent(root)
        with replacing(path) as file:
            file.write(tostring(root, "UTF-8", xml_declaration=True) + b"\n")

    def fuelled(self, setup: Setup, distance_m: float) -> Setup:
        """With just enough fuel for a race, if the setup knows what the car uses."""
        if FUEL in setup or FUEL_PER_KM not in setup or not self.is_adjustable(FUEL):
            return setup
        needed = float(setup[FUEL_PER_KM]) * distance_m / 1000 * (1 + SPARE_FUEL_SHARE)
        return {**setup, FUEL: self.allowed[FUEL].nearest(needed + SPARE_FUEL_L)}

    def fit(self, setup: Setup, folder: Path) -> tuple[Path, Car]:
        """A setup file for the engine, and the car that results."""
        changes = {key: value for key, value in setup.items() if key in self.allowed}
        write_params(
            self._laid_over(Element("params", name="setup"), changes), folder / "setup.xml"
        )
        write_params(self._laid_over(_tree(self.file), changes), folder / self.file.name)
        return folder / "setup.xml", read_torcs_car(folder / self.file.name)

    def _laid_over(self, root: Element, setup: Setup) -> Element:
        for key, value in setup.items():
            path, _, name = key.rpartition("/")
            allowance = self.allowed.get(key, Allowance(value))
            shown = value if isinstance(value, str) else float(f"{value / allowance.scale:.7g}")
            section(root, path, {name: shown}, unit=allowance.unit)
        return root


def _tree(path: Path) -> Element:
    return fromstring(read_bytes(path))


def _values(file: Section) -> Iterator[tuple[str, Section, str]]:
    """Each value's key, section and name, down to a car's deepest sections."""
    parts = [(f"{part.name}/", part) for part in file.children]
    for path, part in parts:
        yield from ((path + name, part, name) for name in part.values)
        if path.count("/") < 5:
            parts += [(f"{path}{child.name}/", child) for child in part.children]


def _allowances(path: Path) -> dict[str, Allowance]:
    """A number with no `min` or `max` cannot be moved that way."""
    entries = dict(reversed(list(_entries(_tree(path)))))  # the first of a name wins
    return {
        key: _allowance(entries[key], part, name) for key, part, name in _values(read_params(path))
    }


def _entries(parent: Element, path: str = "") -> Iterator[tuple[str, Element]]:
    for child in parent:
        if child.tag == "section":
            yield from _entries(child, f"{path}{child.get('name')}/")
        else:
            yield path + child.get("name", ""), child


def _allowance(entry: Element, part: Section, name: str) -> Allowance:
    text = part.text(name)
    if entry.tag == "attstr":
        return Allowance(text, choices=tuple(map(str.strip, entry.get("in", text).split(","))))
    try:
        one = Section(name, part.place, {name: part.values[name]._replace(text="1")}).number(name)
        stock, low, high = (one * float(entry.get(end, text)) for end in ("val", "min", "max"))
    except ValueError:  # a colour in hexadecimal, or a unit that only the graphics understand
        return Allowance(text, choices=(text,))
    return Allowance(stock, min(low, stock), max(high, stock), entry.get("unit", ""), one)
