"""The same track at another width or scale, mirrored, or driven the other way."""

import math
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from outbrake.core.settings import Settings
from outbrake.track.build import finished_road
from outbrake.track.outline import Hand, Outline, Stretch
from outbrake.track.points import ACROSS, BANKING, HEIGHT, LEFT, RIGHT, checked_points
from outbrake.track.road import lay_road
from outbrake.track.verges import require_on_track

OTHER_HAND: dict[Hand | None, Hand | None] = {"left": "right", "right": "left", None: None}
UNSCALED = {"bumps_m"}  # a surface is as rough under a model as under the real thing

S = TypeVar("S", bound=Settings)


def with_width(outline: Outline, width_m: float) -> Outline:
    """One width all the way, half on each side of the centre line."""
    return replace(outline, width_left=width_m / 2, width_right=width_m / 2, across=np.nan)


def scaled(outline: Outline, factor: float) -> Outline:
    """Every length multiplied, about the origin."""
    pit = outline.pit and _resized(outline.pit, factor)
    if pit and pit.speed_limit_kph:  # as cornering speeds do
        pit = _changed(pit, speed_limit_kph=pit.speed_limit_kph * math.sqrt(factor))
    return replace(
        outline,
        xy=np.multiply(outline.xy, factor),
        width_left=np.multiply(outline.width_left, factor),
        width_right=np.multiply(outline.width_right, factor),
        height=np.multiply(outline.height, factor),
        stretches=tuple(_resized(stretch, factor) for stretch in outline.stretches),
        obstacles=tuple(_resized(post, factor) for post in outline.obstacles),
        pit=pit,
        grid=_resized(outline.grid, factor),
        splits_m=outline.splits_m and tuple(factor * split for split in outline.splits_m),
    )


def mirrored(outline: Outline) -> Outline:
    """Reflected in the y axis, so that every left turn becomes a right turn."""
    xy = np.multiply(outline.xy, (-1, 1))
    return replace(_sides_swapped(outline), xy=xy, across=np.negative(outline.across))


def turned_round(outline: Outline) -> Outline:
    """The same ground, driven the other way. A loop keeps its start line."""
    points = checked_points(outline)
    rows = points.rows[::-1]
    outline = replace(
        outline,
        xy=rows[:, :2],
        width_left=rows[:, LEFT],
        width_right=rows[:, RIGHT],
        closed=points.closed,
        height=rows[:, HEIGHT],
        banking=rows[:, BANKING],
        across=rows[:, ACROSS] + np.pi,
        lines=None,
    )
    return _measured_from_the_end(_sides_swapped(outline))


def _sides_swapped(outline: Outline) -> Outline:
    pit, grid = outline.pit, outline.grid
    return replace(
        outline,
        width_left=outline.width_right,
        width_right=outline.width_left,
        banking=np.negative(outline.banking),
        stretches=tuple(_changed(one, left=one.right, right=one.left) for one in outline.stretches),
        obstacles=tuple(_changed(post, offset_m=-post.offset_m) for post in outline.obstacles),
        pit=pit and _changed(pit, side=OTHER_HAND[pit.side]),
        grid=_changed(grid, pole_side=OTHER_HAND[grid.pole_side]),
    )


def _measured_from_the_end(outline: Outline) -> Outline:
    road = finished_road(lay_road(checked_points(outline), outline.smooth))

    def back(distance_m: float, what: str) -> float:
        require_on_track(outline, road, what, distance_m)
        return road.length_m - distance_m

    def stretch_back(stretch: Stretch) -> Stretch:
        from_m = 0.0 if stretch.to_m is None else max(road.length_m - stretch.to_m, 0.0)
        return _changed(stretch, from_m=from_m, to_m=back(stretch.from_m, "a stretch's from_m"))

    pit = outline.pit
    if pit and pit.entry_m is not None and pit.exit_m is not None:
        entry_m, exit_m = back(pit.exit_m, "pit.exit_m"), back(pit.entry_m, "pit.entry_m")
        pit = _changed(pit, entry_m=entry_m, exit_m=exit_m)
    return replace(
        outline,
        stretches=tuple(map(stretch_back, outline.stretches)),
        obstacles=tuple(
            _changed(post, at_m=back(post.at_m, "an obstacle's at_m")) for post in outline.obstacles
        ),
        pit=pit,
        splits_m=outline.splits_m and tuple(back(at, "a split") for at in outline.splits_m if at),
    )


def _changed(settings: S, **values: Any) -> S:
    return settings.model_copy(update=values)


def _resized(settings: S, factor: float) -> S:
    """Settings with every length multiplied. Lengths are the keys that end in `_m`."""
    values: dict[str, Any] = {}
    for key, value in settings:
        if isinstance(value, Settings):
            values[key] = _resized(value, factor)
        elif key.endswith("_m") and key not in UNSCALED and value is not None:
            values[key] = value * factor
    return _changed(settings, **values)
