"""A line as any file holds it: points, perhaps with heights and speeds."""

from dataclasses import dataclass

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.track.curves import norm
from outbrake.track.points import MAX_COORDINATE_M

CLOSING_STEP = 1.5  # times the longest other step, within which the ends make a loop
REPEAT = 0.05  # of the last step, within which the last point is the first again


@dataclass(frozen=True, eq=False)
class LinePoints:
    """In Outbrake's axes and units, in driving order. A loop does not repeat its first point."""

    xy: Floats  # rows of x, y in metres
    z_m: Floats | None
    speed_mps: Floats | None
    closed: bool


def points_from(
    source: PathLike, rows: Floats, speeds: Floats | None, closed: bool | None = None
) -> LinePoints:
    """From rows of x, y and perhaps z. If `closed` is not known, the gap at the end decides."""
    if len(rows) < 2:
        raise OutbrakeError(f"{source}: has too few points for a line. Give at least 2.")
    if not (np.abs(rows) <= MAX_COORDINATE_M).all():
        raise OutbrakeError(f"{source}: a coordinate is not a number of metres. Correct it.")
    steps, gap = norm(np.diff(rows[:, :2], axis=0)), norm(rows[-1, :2] - rows[0, :2])
    if closed is None:
        closed = bool(len(rows) > 2 and gap <= CLOSING_STEP * steps.max())
    kept = slice(-1 if closed and gap <= REPEAT * steps[-1] else None)
    return LinePoints(
        xy=rows[kept, :2],
        z_m=rows[kept, 2] if rows.shape[1] > 2 else None,
        speed_mps=None if speeds is None else speeds[kept],
        closed=closed,
    )
