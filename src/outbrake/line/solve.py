"""Finds a racing line by any of the methods that need no simulator."""

import math
import time
from collections.abc import Callable, Sequence

from outbrake.car.envelope import Envelope
from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.line.apexes import outside_apex_outside
from outbrake.line.blend import best_blend
from outbrake.line.edges import Edges
from outbrake.line.min_curvature import least_curved
from outbrake.line.min_time import fastest
from outbrake.line.model import Line, Path, Trace
from outbrake.line.relaxation import relaxed
from outbrake.line.shortest import shortest
from outbrake.line.speed import lap_time, speed_profile
from outbrake.line.spline import Spline
from outbrake.line.traces import averaged, drawn, trust_along
from outbrake.track.model import Track

# Each takes the road and a smoothness.
METHODS: dict[str, Callable[[Edges, float], Spline]] = {
    "min-time": fastest,
    "min-curvature": lambda edges, _: least_curved(edges),
    "shortest": lambda edges, _: shortest(edges),
    "apex": lambda edges, _: outside_apex_outside(edges),
    "relaxation": lambda edges, _: relaxed(edges),
    "blend": lambda edges, _: best_blend(edges),
}
TRACE_METHODS: dict[str, Callable[[Edges, Sequence[Trace]], Spline]] = {
    "drawn": drawn,
    "average": averaged,
}


def find_line(
    track: Track,
    envelope: Envelope,
    method: str = "min-time",
    *,
    margin_m: float = 0.0,
    smoothness: float = 1.0,
    traces: Sequence[Trace] = (),
) -> Line:
    """A line that keeps the car on the road, with its fastest speeds.

    `margin_m` is extra room from the edges, shrunk where the road lacks it. `smoothness` scales
    the penalty that the minimum-time method puts on changes of lateral acceleration. `traces` are
    the points that a drawn or an average line follows.
    """
    started = time.perf_counter()
    _check(method, traces)
    if not 0.0 <= smoothness < math.inf:
        raise OutbrakeError(f"smoothness must be zero or more, not {smoothness}.")
    edges = Edges(track, envelope, margin_m)
    curve = TRACE_METHODS[method](edges, traces) if traces else METHODS[method](edges, smoothness)
    path = edges.path(curve)
    return line_along(method, path, envelope, started, trust_along(edges, traces, path))


def method_for(traces: Sequence[Trace]) -> str:
    """The method to use if none is named."""
    return ("min-time", "drawn", "average")[min(len(traces), 2)]


def line_along(
    method: str, path: Path, envelope: Envelope, started: float, trust: Floats | None = None
) -> Line:
    """A path with its speeds, found by work that began at `started` on `time.perf_counter`."""
    speeds = speed_profile(path, envelope)
    seconds = lap_time(path, speeds)
    return Line(method, path, speeds, seconds, time.perf_counter() - started, trust)


def no_such_method(method: str, known: Sequence[str]) -> OutbrakeError:
    return OutbrakeError(f"{method}: no such line method. Methods: {', '.join(known)}.")


def _check(method: str, traces: Sequence[Trace]) -> None:
    if method not in METHODS and method not in TRACE_METHODS:
        raise no_such_method(method, [*METHODS, *TRACE_METHODS])
    if method in TRACE_METHODS and not traces:
        raise OutbrakeError(f"The method {method} needs points: a file of x_m and y_m (--points).")
    if traces and method in METHODS:
        raise OutbrakeError(f"The method {method} takes no points. Use drawn or average.")
