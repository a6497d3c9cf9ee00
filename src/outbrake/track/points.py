"""Checks an outline's points, drops repeats, and works out whether they make a loop."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats, Integers
from outbrake.track.curves import distances_along, dot, norm, spline_tangents, turn
from outbrake.track.outline import MAX_WIDTH_M, Outline

MAX_POINTS = 250_000
MAX_COORDINATE_M = 1e8  # beyond any map projection
MIN_WIDTH_M = 0.01
MAX_BANKING = np.radians(60)
MAX_GRADIENT = 1.0
MAX_TURN = np.radians(155)  # at one point; any more is doubling back
# In road widths.
MAX_LENGTH = 100_000
MIN_LOOP_LENGTH = 2.0
SAME_POINT = 1e-4
SURELY_CLOSED = 0.25  # ends this near make a loop, whichever way they point

X, Y, LEFT, RIGHT, BANKING, HEIGHT, ACROSS = range(7)


@dataclass(frozen=True, eq=False)
class Points:
    """An outline's points, made sound. A loop repeats its first at the end."""

    rows: Floats  # columns X, Y, LEFT, RIGHT, BANKING, HEIGHT, ACROSS
    closed: bool
    width_m: float  # the median

    @property
    def xy(self) -> Floats:
        return self.rows[:, :2]


def refuse(outline: Outline, problem: str, point: int | None = None) -> NoReturn:
    place = ""
    if point is not None and outline.lines is not None:
        place = f", line {np.asarray(outline.lines)[point]}"
    elif point is not None:
        place = f", point {point + 1}"
    raise OutbrakeError(f"{outline.source or outline.name}{place}: {problem}")


def checked_points(outline: Outline) -> Points:
    rows = checked_rows(outline)
    width = float(np.median(rows[:, LEFT] + rows[:, RIGHT]))
    moved = norm(np.diff(rows[:, :2], axis=0)) > SAME_POINT * width
    if not moved.any():
        refuse(outline, "all its points are in one spot. Check the x and y values.")
    kept = np.flatnonzero(np.insert(moved, 0, True))
    closed = is_loop(rows[kept, :2], width) if outline.closed is None else outline.closed
    if closed:
        kept = _looped(rows[:, :2], kept)
    points = Points(rows[kept], closed, width)
    _check_size(outline, points)
    _check_progress(outline, points, kept)
    _check_gradient(outline, points, kept)
    return points


def checked_rows(outline: Outline) -> Floats:
    """Every point's values, each sound in itself."""
    rows = _table(outline)
    _check_values(outline, rows)
    return rows


def _table(outline: Outline) -> Floats:
    xy = np.asarray(outline.xy, float)
    if xy.ndim != 2 or xy.shape[1] != 2 or len(xy) < 2:
        refuse(outline, "too few points. Give x and y for at least 2, or 3 for a loop.")
    if len(xy) > MAX_POINTS:
        refuse(outline, f"has {len(xy):,} points, over the limit of {MAX_POINTS:,}. Thin them out.")
    names = ("width_left", "width_right", "banking", "height", "across")
    columns = [np.asarray(getattr(outline, name), float) for name in names]
    for name, column in zip(names, columns, strict=True):
        if column.shape not in ((), (len(xy),)):
            refuse(outline, f"{name} needs one value, or one for each of the {len(xy)} points.")
    return np.column_stack([xy, *(np.broadcast_to(column, len(xy)) for column in columns)])


def _check_values(outline: Outline, rows: Floats) -> None:
    def require(sound: NDArray[np.bool_], problem: str) -> None:
        if not sound.all():
            refuse(outline, problem, int(np.argmin(sound.reshape(len(rows), -1).all(axis=1))))

    widths = rows[:, [LEFT, RIGHT]]
    require(np.isfinite(rows[:, :HEIGHT]), "a value is not a finite number. Correct it.")
    require(
        ~(np.abs(rows[:, [X, Y, HEIGHT]]) > MAX_COORDINATE_M),
        f"a coordinate is over the limit of {MAX_COORDINATE_M:,.0f} m. Give it in metres.",
    )
    require(widths >= 0, "a width is negative. Widths are distances from the centre line.")
    require(
        widths.clip(max=2 * MAX_WIDTH_M).sum(axis=1) <= MAX_WIDTH_M,
        f"the road is wider than the limit of {MAX_WIDTH_M:.0f} m. Give widths in metres.",
    )
    require(
        widths.sum(axis=1) >= MIN_WIDTH_M,
        f"the road has no width. Make it at least {MIN_WIDTH_M} m wide.",
    )
    require(
        np.abs(rows[:, BANKING]) <= MAX_BANKING,
        f"the banking is over the limit of {np.degrees(MAX_BANKING):.0f} degrees. Reduce it.",
    )


def is_loop(xy: Floats, width: float) -> bool:
    """Whether the step from the last point to the first is much like the other steps."""
    chords, closing = np.diff(xy, axis=0), xy[0] - xy[-1]
    steps, gap = norm(chords), norm(closing)
    if len(xy) < 3 or gap > 0.6 * steps.sum():
        return False
    if gap < SURELY_CLOSED * width:
        return True
    sharpest = max(1.5 * np.abs(turn(chords[:-1], chords[1:])).max(), np.pi / 3)
    joins_up = max(abs(turn(chords[-1], closing)), abs(turn(closing, chords[0]))) <= sharpest
    return bool(joins_up and gap <= max(1.5 * steps.max(), 3.5 * np.median(steps), 2 * width))


def _looped(xy: Floats, kept: Integers) -> Integers:
    """End on the first point, in place of a last point that repeats it, even roughly."""
    gap, last_step = norm(xy[kept[-1]] - xy[[kept[0], kept[-2]]])
    return np.append(kept[:-1] if gap < 0.05 * last_step else kept, kept[0])


def _check_size(outline: Outline, points: Points) -> None:
    length, width = distances_along(points.xy)[-1], points.width_m
    if points.closed and len(points.rows) < 4:
        refuse(outline, "too few points. A loop needs at least 3.")
    if length < width * (MIN_LOOP_LENGTH if points.closed else 1.0):
        refuse(
            outline,
            f"is only {length:.3g} m long, yet {width:.3g} m wide. "
            "Give x and y in metres, not degrees or kilometres.",
        )
    if length > MAX_LENGTH * width:
        refuse(
            outline,
            f"is {length / 1000:,.0f} km long, over the limit of {MAX_LENGTH:,} road widths. "
            "Check for a stray point, and that every value is in metres.",
        )


def _check_progress(outline: Outline, points: Points, kept: Integers) -> None:
    chords = np.diff(points.xy, axis=0)
    backwards = np.abs(turn(np.roll(chords, 1, axis=0), chords)) > MAX_TURN
    backwards[0] &= points.closed
    if not backwards.any():
        tangents = spline_tangents(points.xy, points.closed)
        backwards = np.minimum(dot(tangents[:-1], chords), dot(tangents[1:], chords)) <= 0
        backwards &= outline.smooth is None  # the others gain points before any gate is cut
    if backwards.any():
        refuse(
            outline,
            "the track doubles back here. Put the points in driving order, remove any stray one, "
            "or add more round the bend.",
            int(kept[np.argmax(backwards)]),
        )


def _check_gradient(outline: Outline, points: Points, kept: Integers) -> None:
    known = np.flatnonzero(np.isfinite(points.rows[:, HEIGHT]))
    run = np.maximum(np.diff(distances_along(points.xy)[known]), points.width_m)
    rise = np.abs(np.diff(points.rows[known, HEIGHT]))
    for step in np.flatnonzero(rise > MAX_GRADIENT * run)[:1]:
        problem = f"the height changes by {rise[step]:.3g} m, at over 45 degrees. Check it."
        refuse(outline, problem, int(kept[known[step + 1]]))
