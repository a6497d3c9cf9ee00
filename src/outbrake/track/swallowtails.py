"""Keeps lines clear of the loops that an outline's own edges tie inside very tight bends.

The sectors leave these loops out, but other programs that read the same file count them as edge.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from outbrake.core.records import Floats, Integers
from outbrake.track.curves import cross, divided, dot, norm, rows_at
from outbrake.track.road import SIDES, Road

# In road widths.
STEP = 0.02  # between the points at which an edge is tried
REACH = 3.0  # along the road; any further and an edge belongs to another part of the track
NEGLIGIBLE = 1e-3

MAX_PARTS = 200  # of one piece of edge
TIP_DIGITS = 1  # of its share of a sector, so that no sector is a sliver
ROUNDS = 4


def with_gates_at_tips(drawn: Road, road: Road) -> Road:
    """The same road with a gate through each tip of a swallowtail, to pass it closely."""
    tips = []
    for side in SIDES:
        chords = np.diff(drawn.edge_points(side), axis=0)
        vertices = np.flatnonzero(dot(np.roll(chords, 1, axis=0), chords) < 0)
        vertices = vertices[_moved(drawn, road, side)[vertices]]
        points, sector = _on_road(drawn, road, side, vertices.astype(float))
        gates = np.array([sector, sector + 1])
        off_gate = np.abs(cross((road.left - road.right)[gates], points - road.right[gates]))
        along = (off_gate[0] / np.maximum(off_gate.sum(axis=0), 1e-12)).round(TIP_DIGITS)
        tips.append(sector + along)
    index = np.union1d(np.arange(len(road.s)), np.concatenate(tips))
    return road.with_gates(index) if len(index) > len(road.s) else road


def clear_widths(drawn: Road, road: Road) -> dict[str, Floats]:
    """On each gate of `road`, how far each side is free of the edges as they were `drawn`."""
    clear = {}
    for side, sign in SIDES.items():
        moved = _moved(drawn, road, side)
        pieces = moved[:-1] | moved[1:]
        parts = norm(np.diff(drawn.edge_points(side), axis=0)) / (STEP * road.width_m)
        index = divided(np.minimum(parts, MAX_PARTS) * pieces)[:-1]
        points, sectors = _on_road(drawn, road, side, index[pieces[index.astype(int)]])
        clear[side] = _pushed_back(road, sign, road.edge(side), points, sectors)
    return clear


def _moved(drawn: Road, road: Road, side: str) -> NDArray[np.bool_]:
    """Which vertices of a drawn edge the road no longer has."""
    before, after = (one.edge_points(side) @ [1, 1j] for one in (drawn, road))
    return ~np.isin(before, after)


def _on_road(drawn: Road, road: Road, side: str, index: Floats) -> tuple[Floats, Integers]:
    """Those of a drawn edge's points that lie within the road, each with a sector that holds it."""
    points = rows_at(drawn.edge_points(side), index)
    if len(points) == 0:
        return points, np.empty(0, np.int64)
    corners = road.left[:-1], road.right[:-1], road.right[1:], road.left[1:]
    tree = shapely.STRtree(shapely.polygons(np.stack(corners, axis=1)))
    point, sector = tree.query(shapely.points(points), predicate="intersects")
    apart = np.abs(rows_at(drawn.outline_s[:, None], index[point])[:, 0] - road.outline_s[sector])
    apart = np.minimum(apart, road.outline_s[-1] - apart) if road.closed else apart
    near = apart < REACH * np.maximum(norm(road.left - road.right)[sector], road.width_m)
    return points[point[near]], sector[near]


def _pushed_back(road: Road, sign: float, edge: Floats, points: Floats, sector: Integers) -> Floats:
    """Offsets whose polyline passes inside every point; infinite where the edge already does."""
    gates = np.array([sector, sector + 1])
    outwards, apart = sign * road.across[gates], points - road.centre[gates]
    # Each point lies on a line between equal offsets on its two gates, sharing them by nearness.
    off_gate = np.abs(cross(outwards, apart))
    share = off_gate[::-1] / np.maximum(off_gate.sum(axis=0), 1e-12)
    middle, direction = ((share[..., None] * one).sum(axis=0) for one in (apart, outwards))
    offset = dot(middle, direction) / dot(direction, direction)
    clear = edge.copy()
    for _ in range(ROUNDS):
        depth = (share * clear[gates]).sum(axis=0) - offset
        push = np.zeros(len(edge))
        np.maximum.at(push, gates, depth * share / (share**2).sum(axis=0))
        if road.closed:
            push[[0, -1]] = push[[0, -1]].max()
        # Half steps let neighbouring gates share the work; the last step finishes it.
        last, clear = clear - push, clear - push / 2
    return np.where(last < edge - NEGLIGIBLE * road.width_m, last, np.inf)
