"""Draws a track from above on matplotlib axes."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Circle
from matplotlib.path import Path
from numpy.typing import NDArray

from outbrake.core.records import Floats
from outbrake.track.model import Track, points_across
from outbrake.track.sector import NO_SECTOR

INK = "#1c222b"
KERB_COLOUR = "#d8322c"
OBSTACLE_COLOUR = "#f2701d"
PALE_ROAD_COLOUR = "#c9ced6"
RUNOFF_OPACITY = 0.45
LABEL_OFFSET_POINTS = 15
ARROW = Path([(1, 0), (-1, 0.7), (-0.5, 0), (-1, -0.7), (1, 0)], closed=True)
SIDES = {"left": 1.0, "right": -1.0}


def draw_track(axes: Axes, track: Track, *, pale: bool = False) -> None:
    """A pale track is only its road in grey, as a background for a line."""
    for route, run in enumerate(track.routes):
        if run.kind == "apron":
            continue
        _draw_road(axes, track, route, pale)
        if not pale:
            for side in SIDES:
                _draw_side(axes, track, route, side)
    for obstacle in track.obstacles:
        centre = (obstacle.x, obstacle.y)
        axes.add_patch(Circle(centre, obstacle.radius, color=OBSTACLE_COLOUR, zorder=5))
    _label_corners(axes, track)
    _label_ends(axes, track)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.07)
    axes.ticklabel_format(useOffset=False, style="plain")


def _draw_road(axes: Axes, track: Track, route: int, pale: bool) -> None:
    gates = track.gates(route)
    left = points_across(gates, gates["edge_left"])
    right = points_across(gates, -gates["edge_right"])
    for surface, run in _runs(_sectors(track, route)["road"]["surface"]):
        colour = PALE_ROAD_COLOUR if pale else _colour_of(track, surface)
        axes.add_collection(
            PolyCollection([_between(left[run], right[run])], color=colour, lw=0.6, zorder=3)
        )


def _draw_side(axes: Axes, track: Track, route: int, side: str) -> None:
    gates, sides = track.gates(route), _sectors(track, route)[side]
    edge = points_across(gates, SIDES[side] * gates[f"edge_{side}"])
    wall = points_across(gates, SIDES[side] * gates[f"wall_{side}"])
    for surface, run in _runs(sides["runoff"]["surface"]):
        outline = _between(edge[run], wall[run])
        colour = _colour_of(track, surface)
        axes.add_collection(PolyCollection([outline], color=colour, lw=0, alpha=RUNOFF_OPACITY))
    kerbs = [edge[run] for kerbed, run in _runs(sides["kerb_width"] > 0) if kerbed]
    walls = [wall[run] for walled, run in _runs(sides["beyond"] == NO_SECTOR) if walled]
    axes.add_collection(LineCollection(kerbs, color=KERB_COLOUR, lw=1.3, zorder=4))
    axes.add_collection(LineCollection(walls, color="#7d8591", lw=0.5, zorder=2))


def _label_corners(axes: Axes, track: Track) -> None:
    entries_m = track.main["entry"]["s"]
    for corner in track.corners:
        gate = track.main[int(np.abs(entries_m - corner.apex_m).argmin())].entry
        outwards = -gate.edge_right if corner.direction == "left" else gate.edge_left
        across = np.array([gate.across_x, gate.across_y])
        axes.annotate(
            str(corner.number),
            (gate.x + across[0] * outwards, gate.y + across[1] * outwards),
            xytext=tuple(np.sign(outwards) * LABEL_OFFSET_POINTS * across),
            textcoords="offset points",
            bbox={"boxstyle": "circle,pad=0.25", "fc": "white", "ec": INK, "lw": 0.6},
            size=7,
            ha="center",
            va="center",
            zorder=7,
        )


def _label_ends(axes: Axes, track: Track) -> None:
    """An arrow at the start, and at a stage's finish, that points the way round."""
    start, finish = track.main[0].entry, track.main[-1].exit
    ends = {"Start": start} if track.closed else {"Start": start, "Finish": finish}
    for word, gate in ends.items():
        arrow = MarkerStyle(ARROW).rotated(rad=np.arctan2(-gate.across_x, gate.across_y))
        axes.plot(gate.x, gate.y, marker=arrow, ms=14, mfc="#ffd23f", mec=INK, zorder=8)
        axes.annotate(
            word,
            (gate.x, gate.y),
            xytext=(26 * gate.across_x, 16 * gate.across_y),
            textcoords="offset points",
            size=8,
            weight="bold",
            ha="center",
            va="center",
            zorder=8,
        )


def _sectors(track: Track, route: int) -> Any:
    first, count = track.routes[route].first, track.routes[route].count
    return track.sectors[first : first + count]


def _colour_of(track: Track, surface: int) -> str:
    return list(track.surfaces.values())[surface].colour


def _between(one: Floats, other: Floats) -> Floats:
    return np.concatenate([one, other[::-1]])


def _runs(per_sector: NDArray[Any]) -> Iterator[tuple[Any, slice]]:
    """Each stretch of equal values, with the slice of gates that bound it."""
    changes = np.flatnonzero(per_sector[1:] != per_sector[:-1]) + 1
    for first, end in itertools.pairwise([0, *changes, len(per_sector)]):
        yield per_sector[first], slice(first, end + 1)
