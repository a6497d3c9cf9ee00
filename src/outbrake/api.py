"""Public calls that take names and files where the layers below need loaded objects."""

import dataclasses
import time

from outbrake.car.envelope import Envelope
from outbrake.car.spec import Car
from outbrake.core.files import PathLike
from outbrake.formats.cars import load_envelope
from outbrake.formats.tracks import load_track
from outbrake.line import solve
from outbrake.line.model import Line
from outbrake.track.model import Track


def find_line(
    track: PathLike | Track,
    car: PathLike | Car | Envelope = "gt",
    method: str = "min-time",
    *,
    margin_m: float = 0.0,
) -> Line:
    """A line with its speeds. `margin_m` is room to keep between the car and the road's edges."""
    track = track if isinstance(track, Track) else load_track(track)
    started = time.perf_counter()
    line = solve.find_line(track, load_envelope(car), method, margin_m=margin_m)
    return dataclasses.replace(line, solve_time_s=time.perf_counter() - started)
