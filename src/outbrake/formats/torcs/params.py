"""TORCS's parameter files: nested sections of named numbers and strings.

No entity is ever expanded or fetched. A reference to `default-surfaces` is taken as a request for
TORCS's surface list, which is read from its usual place whatever the declaration points to.
"""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_bytes
from outbrake.formats.torcs.install import shared_file

MAX_BYTES = 4_000_000  # ten times the largest track that TORCS ships
SURFACE_LIST = "data/tracks/surfaces.xml"
TRACK_DEPTH = 3  # tracks/<category>/<name>/<name>.xml

# TORCS's own factors: its foot is a little long, and its pound is a mass even in a spring rate.
UNITS = {
    **dict.fromkeys(("m", "kg", "s", "rad", "Pa", "N", "l"), 1.0),
    **{"km": 1e3, "cm": 0.01, "mm": 1e-3, "in": 0.0254, "ft": 0.304801, "feet": 0.304801},
    **{"deg": math.pi / 180, "rpm": math.pi / 30, "RPM": math.pi / 30, "%": 0.01, "percent": 0.01},
    **{"h": 3600.0, "hour": 3600.0, "mph": 0.44704, "lb": 0.45359237, "lbs": 0.45359237},
    **{"kPa": 1e3, "MPa": 1e6, "psi": 6894.76, "PSI": 6894.76},
}


class _Value(NamedTuple):
    text: str
    unit: str
    place: str


@dataclass(eq=False)
class Section:
    name: str
    place: str  # file and line, for messages
    values: dict[str, _Value] = field(default_factory=dict)
    children: list["Section"] = field(default_factory=list)

    def __getitem__(self, name: str) -> "Section":
        """The subsection of that name, or an empty one."""
        found = next((child for child in self.children if child.name == name), None)
        return found or Section(name, self.place)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def prefixed(self, prefix: str) -> "Section":
        """The values whose names begin so, under the rest of their names."""
        keys = [key for key in self.values if key.startswith(prefix)]
        return Section(self.name, self.place, {k[len(prefix) :]: self.values[k] for k in keys})

    def fill_from(self, defaults: "Section", depth: int = 4) -> None:
        """Add whatever `defaults` has and this has not, down to a car's deepest sections."""
        self.values = {**defaults.values, **self.values}
        own = {child.name: child for child in reversed(self.children)}
        for child in defaults.children:
            if child.name not in own:
                self.children.append(child)
            elif depth:
                own[child.name].fill_from(child, depth - 1)

    def text(self, key: str, default: str = "") -> str:
        return self.values[key].text if key in self else default

    def number(self, key: str, default: float | None = None) -> float:
        """A value in SI units. With no default, it is required."""
        if key not in self:
            return self.refuse(f"has no {key!r}. Add it.") if default is None else default
        text, unit, place = self.values[key]
        try:
            value = float(text) * _factor(unit)
        except ValueError:
            value = math.nan
        except KeyError:
            problem = f"{key!r} is in {unit!r:.40}, which is not a unit that TORCS knows"
            raise OutbrakeError(f"{place}: {problem}. Correct it.") from None
        if not abs(value) < 1e12:
            raise OutbrakeError(f"{place}: {key!r} should be a number like 12.5, not {text!r:.40}.")
        return value

    def positive(self, key: str, default: float | None = None) -> float:
        value = self.number(key, default)
        if value < 1e-9:
            self.refuse(f"has {key!r} of {value:g}. Make it greater than 0.")
        return value

    def refuse(self, problem: str) -> NoReturn:
        raise OutbrakeError(f"{self.place}: section {self.name!r:.60} {problem}")


def _factor(unit: str) -> float:
    """Units multiply by `.`, divide by `/` and square by `2`, as in kg.m2 and lbs/in/s."""
    factor = 1.0
    for index, part in enumerate(unit.split("/", 3)):
        for name in filter(None, part.split(".", 3)):
            power = (2 if name.endswith("2") else 1) * (-1 if index else 1)
            factor *= UNITS[name.removesuffix("2")] ** power
    return factor


def read_params(path: PathLike) -> Section:
    reader = _Reader(Path(path))
    reader.feed(expat.ParserCreate(), Path(path))
    if not reader.root.children:
        raise OutbrakeError(f"{path}: is not a TORCS file, whose <params> hold <section> elements.")
    return reader.root


class _Reader:
    def __init__(self, path: Path) -> None:
        self.root = Section(path.stem, str(path))
        self.open = [self.root]
        self.files: list[tuple[expat.XMLParserType, Path]] = []  # the innermost is being read
        self.has_surfaces = False

    def feed(self, parser: expat.XMLParserType, path: Path) -> None:
        content = read_bytes(path)
        if len(content) > MAX_BYTES:
            raise OutbrakeError(f"{path}: is over the limit of {MAX_BYTES // 10**6} MB for TORCS.")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = self._declared
        parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = self._referred
        self.files.append((parser, path))
        try:
            parser.Parse(content, True)
        except OutbrakeError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:  # the last two for encodings
            raise OutbrakeError(f"{path}: is not valid XML ({error}). Correct it.") from None
        self.files.pop()

    @property
    def _place(self) -> str:
        parser, path = self.files[-1]
        return f"{path}, line {parser.CurrentLineNumber}"

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = attributes.get("name", "")
        if tag == "section":
            self.open[-1].children.append(Section(name, self._place))
            self.open.append(self.open[-1].children[-1])
        elif tag in ("attnum", "attstr"):
            value = _Value(attributes.get("val", ""), attributes.get("unit", ""), self._place)
            self.open[-1].values.setdefault(name, value)  # as in TORCS, the first one wins

    def _end(self, tag: str) -> None:
        if tag == "section":
            self.open.pop()

    def _declared(self, name: str, is_parameter: bool, text: str | None, *_: object) -> None:
        if text is not None:
            self._refuse_entity(name)

    def _referred(self, name: str | None, *_: object) -> int:
        if name == "default-surfaces" and not self.has_surfaces:
            self.has_surfaces = True
            parser, path = self.files[-1]
            surfaces = shared_file(SURFACE_LIST, path, TRACK_DEPTH)
            self.feed(parser.ExternalEntityParserCreate(name), surfaces)
        elif name not in ("default-surfaces", "default-objects"):
            self._refuse_entity(name)
        return 1

    def _refuse_entity(self, name: str | None) -> NoReturn:
        raise OutbrakeError(
            f"{self._place}: the XML entity {name!r:.40} is not loaded, for safety. "
            "Put its text in the file instead."
        )
