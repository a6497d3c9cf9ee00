"""Finds a racing line by any of the methods."""

import math
import time
from collections.abc import Callable

from outbrake.car.envelope import Envelope
from outbrake.core.errors import OutbrakeError
from outbrake.line.edges import Edges
from outbrake.line.fit import fitted, roughed_out
from outbrake.line.min_curvature import MinCurvature
from outbrake.line.min_time import MinTime
from outbrake.line.model import Line, Path
from outbrake.line.path import path_along
from outbrake.line.rails import Rails, smoothed_centre
from outbrake.line.speed import lap_time, speed_profile
from outbrake.line.spline import Spline
from outbrake.track.model import Track


def find_line(
    track: Track,
    envelope: Envelope,
    method: str = "min-time",
    *,
    margin_m: float = 0.0,
    smoothness: float = 1.0,
) -> Line:
    """A line that keeps the car on the road, with its fastest speeds.

    `margin_m` is extra room from the edges, shrunk where the road lacks it. `smoothness` scales
    the penalty that the minimum-time method puts on changes of lateral acceleration.
    """
    started = time.perf_counter()
    if method not in METHODS:
        raise OutbrakeError(f"{method}: no such line method. Methods: {', '.join(METHODS)}.")
    for name, value in ("margin_m", margin_m), ("smoothness", smoothness):
        if not 0.0 <= value < math.inf:
            raise OutbrakeError(f"{name} must be zero or more, not {value}.")
    path = METHODS[method](Edges(track, envelope, margin_m), smoothness)
    speeds = speed_profile(path, envelope)
    return Line(method, path, speeds, lap_time(path, speeds), time.perf_counter() - started)


def _min_curvature(edges: Edges, smoothness: float) -> Path:
    return _path(edges, _least_curved(edges))


def _min_time(edges: Edges, smoothness: float) -> Path:
    curves = [_least_curved(edges)]
    fastest = fitted(lambda rails: MinTime(rails, smoothness), edges, curves[0])
    if edges.blocked_at_m(fastest) is None:
        curves.append(fastest)
    paths = (_path(edges, curve) for curve in curves)
    return min(paths, key=lambda path: lap_time(path, speed_profile(path, edges.envelope)))


def _least_curved(edges: Edges) -> Spline:
    guess = roughed_out(MinCurvature(Rails(edges, smoothed_centre(edges))))
    curve = fitted(MinCurvature, edges, guess)
    if (place_m := edges.blocked_at_m(curve)) is not None:
        raise OutbrakeError(
            f"{edges.track.name}: no smooth line keeps a car {edges.envelope.width_m:.2f} m wide "
            f"on the road at {place_m:.0f} m. Widen the road there or choose a narrower car."
        )
    return curve


def _path(edges: Edges, curve: Spline) -> Path:
    return path_along(edges.track, edges.envelope, curve, curve.knots)


METHODS: dict[str, Callable[[Edges, float], Path]] = {
    "min-time": _min_time,
    "min-curvature": _min_curvature,
}
