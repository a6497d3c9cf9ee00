"""Every kind of line for one car on one track: planned, driven and timed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from outbrake.car.envelope import Envelope
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.line.model import Line
from outbrake.line.solve import METHODS
from outbrake.race.lines import raced_line
from outbrake.race.session import Preparation
from outbrake.track.model import Track
from outbrake.tuning.trials import driven_lap_s


@dataclass(frozen=True, eq=False)
class Entry:
    method: str
    line: Line | None  # None if the method found none
    driven_lap_s: float | None  # None without a car to drive, or if it left the road
    problem: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    track: Track
    car_name: str
    entries: tuple[Entry, ...]

    @property
    def lines(self) -> list[Line]:
        return [entry.line for entry in self.entries if entry.line]


def compare(
    track: Track,
    car: Car | Envelope,
    methods: Sequence[str],
    find: Callable[[str], Line],
    *,
    as_found: bool = False,
    threads: int | None = None,
) -> Comparison:
    """A line is driven as a race would drive its method or, with `as_found`, the line itself.

    The first method must succeed. It also loads the kernels, so it is timed on a second run.
    """

    def driven(line: Line) -> Entry:
        if isinstance(car, Envelope):
            return Entry(line.method, line, None)
        choice = line.method if line.method in METHODS and not as_found else line
        prepared = Preparation(track, car, lanes=False, line=raced_line(track, car, choice))
        lap_s = driven_lap_s(prepared, threads=threads)
        return Entry(line.method, line, lap_s, "" if lap_s else "The car left the road.")

    def attempted(method: str) -> Entry:
        try:
            return driven(find(method))
        except OutbrakeError as error:
            return Entry(method, None, None, str(error))

    find(methods[0])
    return Comparison(track, car.name, tuple(map(attempted, methods)))
