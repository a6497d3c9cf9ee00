"""Public calls that take names and files where the layers below need loaded objects."""

import dataclasses
import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from outbrake.car.envelope import Envelope
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.formats.cars import load_car, load_envelope
from outbrake.formats.tracks import load_track
from outbrake.line import solve
from outbrake.line.model import Line, Trace
from outbrake.track.model import Track

if TYPE_CHECKING:
    from outbrake.race.run import Report
    from outbrake.tuning.compare import Comparison

SEARCHED = ("genetic", "refined")  # these need the simulator, which loads only for them
LINE_METHODS = (*solve.METHODS, *SEARCHED, *solve.TRACE_METHODS)

Points = PathLike | ArrayLike | Sequence[PathLike | ArrayLike]


def find_line(
    track: PathLike | Track,
    car: PathLike | Car | Envelope = "gt",
    method: str | None = None,
    *,
    margin_m: float = 0.0,
    points: Points | None = None,
    seed: int = 1,
    generations: int | None = None,
    threads: int | None = None,
    report: "Report" = lambda stage, fraction: None,
) -> Line:
    """A line with its speeds. `margin_m` is room to keep between the car and the road's edges.

    `points` are for a drawn or an average line: a file or rows of x, y, or a list of those. The
    method is min-time unless there are points. The last options are for genetic and refined.
    """
    track, traces = _loaded(track), _traces(points)
    method = solve.method_for(traces) if method is None else method
    if method not in LINE_METHODS:
        raise solve.no_such_method(method, LINE_METHODS)
    started = time.perf_counter()
    report(f"Finding the {method} line", None)
    if method not in SEARCHED:
        line = solve.find_line(track, load_envelope(car), method, margin_m=margin_m, traces=traces)
    elif traces:
        raise OutbrakeError(f"The method {method} takes no points. Use drawn or average.")
    elif isinstance(driven := _car_or_envelope(car), Envelope):
        raise OutbrakeError(
            f"{driven.name} is only a grip envelope, and the method {method} drives a whole car. "
            "Choose a car like gt, or the method min-time."
        )
    else:
        from outbrake.tuning.lines import search_line

        line = search_line(
            track,
            driven,
            method,
            margin_m=margin_m,
            seed=seed,
            generations=generations,
            threads=threads,
            progress=lambda fraction: report(f"Evolving the {method} line", fraction),
        )
    return dataclasses.replace(line, solve_time_s=time.perf_counter() - started)


def compare_lines(
    track: PathLike | Track,
    car: PathLike | Car | Envelope = "gt",
    *,
    margin_m: float = 0.0,
    points: Points | None = None,
    seed: int = 1,
    generations: int | None = None,
    threads: int | None = None,
    report: "Report" = lambda stage, fraction: None,
) -> "Comparison":
    """The line of every method that suits the car and the points, with the laps driven on each."""
    from outbrake.tuning.compare import compare
    from outbrake.tuning.lines import search_settings

    search_settings(seed, generations, threads, margin_m)
    loaded, vehicle, traces = _loaded(track), _car_or_envelope(car), _traces(points)
    methods = [*solve.METHODS, *(SEARCHED if isinstance(vehicle, Car) else ())]

    def find(method: str) -> Line:
        return find_line(
            loaded,
            vehicle,
            method,
            margin_m=margin_m,
            points=points if method in solve.TRACE_METHODS else None,
            seed=seed,
            generations=generations,
            threads=threads,
            report=report,
        )

    if traces:
        methods.append(find(solve.method_for(traces)).method)  # bad points are refused at once
    return compare(loaded, vehicle, methods, find, as_found=margin_m > 0.0, threads=threads)


def animate_relaxation(
    track: PathLike | Track,
    car: PathLike | Car | Envelope,
    path: PathLike,
    *,
    margin_m: float = 0.0,
) -> None:
    """Write a GIF of the chain of spring hinges settling into the relaxation line."""
    from outbrake.line.edges import Edges
    from outbrake.line.relaxation import relaxing
    from outbrake.report.relaxing import write_animation

    loaded = _loaded(track)
    write_animation(loaded, relaxing(Edges(loaded, load_envelope(car), margin_m)), path)


def _loaded(track: PathLike | Track) -> Track:
    return track if isinstance(track, Track) else load_track(track)


def _car_or_envelope(source: PathLike | Car | Envelope) -> Car | Envelope:
    if isinstance(source, Car | Envelope):
        return source
    try:
        return load_car(source)
    except OutbrakeError:
        return load_envelope(source)  # which refuses in turn, unless it is only an envelope


def _traces(points: Points | None) -> list[Trace]:
    if points is None:
        return []
    if isinstance(points, str | os.PathLike):
        from outbrake.formats.traces import read_traces

        return read_traces(points)
    try:
        rows = np.asarray(points, float)
    except (TypeError, ValueError):  # files, or laps of different lengths
        rows = None
    if rows is not None and rows.ndim == 2 and rows.shape[1] == 2 and len(rows):
        return [Trace(rows, "The points")]
    if isinstance(points, Sequence | np.ndarray) and (rows is None or rows.ndim == 3):
        return [trace for part in points for trace in _traces(part)]
    raise OutbrakeError(
        "Points must be a file or rows of two numbers, x and y, or a list of those."
    )
