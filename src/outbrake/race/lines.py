"""Turns a user's choice of line into one that drivers can race."""

import dataclasses
from pathlib import Path

import numpy as np

from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.driver.plan import own_line
from outbrake.line.model import Line, Trace
from outbrake.line.solve import METHODS, method_for
from outbrake.track.model import Track


def raced_line(track: Track, car: Car, choice: PathLike | Line) -> Line:
    """A method is solved with the room that drivers keep, and a given line is eased into it."""
    envelope = envelope_of(car)
    if isinstance(choice, Line):
        points = np.column_stack([choice.path.x_m, choice.path.y_m])
        trace = Trace(points, f"The {choice.method} line", choice.trust)
        line = own_line(track, envelope, "drawn", [trace])
        return dataclasses.replace(line, method=choice.method)
    if isinstance(choice, str) and choice in METHODS:
        return own_line(track, envelope, choice)
    if not Path(choice).exists():
        raise OutbrakeError(
            f"{choice}: no such file or line to race. Give a file of points or one of "
            f"{', '.join(METHODS)}, genetic, refined. From Python, give the last two, or any "
            "other, as a line from `find_line`."
        )
    from outbrake.formats.traces import read_traces  # a plain race reads no lines

    traces = read_traces(choice)
    return own_line(track, envelope, method_for(traces), traces)
