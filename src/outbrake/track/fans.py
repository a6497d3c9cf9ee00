"""Untangles gates that cross in bends tighter than the road is wide.

Around each tangle, two gates are found that meet well clear of the road. Those between them are
replaced by a fan through that meeting point, with one gate for every vertex of either edge, so the
edges keep their shape but for the swallowtail that the inner one ties in itself.
"""

from dataclasses import replace

import numpy as np

from outbrake.core.records import Floats
from outbrake.track.curves import cross, distances_along, rows_at, self_crossings, tapered
from outbrake.track.road import SIDES, Road

# In road widths.
# From the inner edge to a fan's pivot, and the longest fan that is worth making to get it. Long
# fans have slanted gates, so they are the last resort.
CLEARANCES = {0.25: 2.6, 0.15: 2.6, 0.07: 3.0, 0.01: 16.0}
MIN_GATE_SPACING = 0.003

MAX_FAN_TURN = np.radians(175)
CUT_BACK = 0.95  # of the way to a crossing that no fan can remove
CUT_BACK_TAPER = 1.0  # m across per m along


def untangled(road: Road) -> Road:
    """The same road, with no gate crossing its neighbour."""
    for clearance in CLEARANCES:
        tangled = _tangled_sectors(road, clearance)
        if len(tangled) == 0:
            return road
        if not road.closed:
            road = _with_fans(road, clearance)
            continue
        # Open the loop as far as can be from any tangle, so that no fan spans the cut.
        s = road.s[tangled]
        calm = np.diff(s, append=s[0] + road.length_m)
        cut = (s + calm / 2)[np.argmax(calm)] % road.length_m
        lap = road.outline_s[-1]
        road = _with_fans(_starting_at(road, int(np.searchsorted(road.s, cut))), clearance)
        road = _starting_at(road, int(np.argmin(np.abs(road.outline_s - lap))))
        road = replace(road, outline_s=road.outline_s - road.outline_s[0])
    return _cut_back(road)


def _tangled_sectors(road: Road, clearance: float) -> list[int]:
    tangled = np.zeros(len(road.s) - 1, bool)
    for side in SIDES:
        needed = road.edge(side) + clearance * road.width_m
        tangled |= (road.sector_reach(side) < [needed[:-1], needed[1:]]).any(axis=0)
    return np.flatnonzero(tangled).tolist()


def _rows(road: Road) -> Floats:
    return np.column_stack([road.centre, road.left, road.right, road.outline_s])


def _from_rows(road: Road, rows: Floats) -> Road:
    return Road(road.closed, road.width_m, rows[:, 0:2], rows[:, 2:4], rows[:, 4:6], rows[:, 6])


def _starting_at(road: Road, gate: int) -> Road:
    rows = _rows(road)
    next_lap = rows[: gate + 1].copy()
    next_lap[:, -1] += road.outline_s[-1] - road.outline_s[0]
    return _from_rows(road, np.vstack([rows[gate:-1], next_lap]))


def _with_fans(road: Road, clearance: float) -> Road:
    rows, pieces, done = _rows(road), [], 0
    for first, last in _SpanFinder(road, clearance).spans():
        pieces += [rows[done : first + 1], _fan(road, first, last)]
        done = last
    return _from_rows(road, np.vstack([*pieces, rows[done:]]))


class _SpanFinder:
    """Finds the first and the last gate of each fan."""

    def __init__(self, road: Road, clearance: float) -> None:
        self.road, self.clearance = road, clearance
        self.heading = np.unwrap(np.arctan2(road.across[:, 1], road.across[:, 0]))
        self.left, self.right = (road.edge(side) + clearance * road.width_m for side in SIDES)

    def spans(self) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        reached = 0
        for sector in _tangled_sectors(self.road, self.clearance):
            if sector < reached:
                continue
            first, last, found = self._widened(sector, sector + 1)
            kept = len(spans)
            while found and kept and first < spans[kept - 1][1]:
                kept -= 1
                first, last, found = self._widened(min(first, spans[kept][0]), last)
            if found:
                spans[kept:] = [(first, last)]
            reached = last
        return spans

    def _widened(self, first: int, last: int) -> tuple[int, int, bool]:
        """Move two gates apart until they meet clear of the road, and say whether they do."""
        road = self.road
        while first >= 0 and last < len(road.s):
            turned = self.heading[last] - self.heading[first]
            length = (road.s[last] - road.s[first]) / road.width_m
            if abs(turned) > MAX_FAN_TURN or length > CLEARANCES[self.clearance]:
                break
            needed = (self.left if turned > 0 else self.right)[[first, last]] * abs(np.sin(turned))
            chord = road.centre[last] - road.centre[first]
            short = needed - cross(chord, road.across[[last, first]])
            if short.max() <= 0:
                return first, last, True
            first, last = (first, last + 1) if short[0] > short[1] else (first - 1, last)
        return first, last, False


def _fan(road: Road, first: int, last: int) -> Floats:
    """Rows for new gates between two old ones."""
    span = slice(first, last + 1)
    lines = [
        _Line(road, first, last, rows)
        for rows in (
            np.column_stack([road.centre[span], road.outline_s[span]]),
            _without_loops(road.left[span]),
            _without_loops(road.right[span]),
        )
    ]
    centre, left, right = lines
    laps = centre.rows[:, 2] / (road.outline_s[-1] - road.outline_s[0])
    start_line = centre.fractions[np.abs(laps - 1) < 1e-12]
    fractions = np.unique(np.concatenate([left.fractions, right.fractions, start_line]))
    steps = np.diff(distances_along(centre.cut(fractions)[:, :2]))
    spacing = MIN_GATE_SPACING * road.width_m
    inner = fractions[1:-1][(steps[:-1] > spacing) & (np.cumsum(steps[::-1])[-2::-1] > spacing)]
    middle = centre.cut(inner)
    return np.column_stack([middle[:, :2], left.cut(inner), right.cut(inner), middle[:, 2]])


class _Line:
    """A polyline across a fan, whose gates are numbered from 0 at its first to 1 at its last."""

    def __init__(self, road: Road, first: int, last: int, rows: Floats) -> None:
        past = cross(rows[:, :2] - road.centre[first], road.across[first])
        short = -cross(rows[:, :2] - road.centre[last], road.across[last])
        fractions = np.where((past > 0) & (short > 0), past / np.maximum(past + short, 1e-12), 0.0)
        fractions[[0, -1]] = 0.0, 1.0
        onward = np.diff(np.maximum.accumulate(fractions), prepend=-1.0) > 0
        self.rows, self.fractions = rows[onward], fractions[onward]
        self.past, self.depth = past[onward], (past + short)[onward]

    def cut(self, fractions: Floats) -> Floats:
        after = np.searchsorted(self.fractions, fractions).clip(1, len(self.rows) - 1)
        behind, ahead = (self.past[end] - fractions * self.depth[end] for end in (after - 1, after))
        return rows_at(self.rows, after - 1 + behind / (behind - ahead))


def _without_loops(edge: Floats) -> Floats:
    earlier, later = self_crossings(edge)
    vertices = np.arange(len(edge), dtype=float)
    pieces, done = [], -1.0
    for start, end in sorted(zip(earlier, later, strict=True)):
        if start > done:
            pieces += [vertices[(vertices > done) & (vertices < start)], [start]]
            done = end
    return rows_at(edge, np.concatenate([*pieces, vertices[vertices > done]]))


def _cut_back(road: Road) -> Road:
    """Pull in an edge that overlaps itself too far for a fan, as inside a very tight U-turn."""
    edges = []
    for side, sign in SIDES.items():
        edge, reach = road.edge(side), road.crossing_distance(side)
        limit = np.where(reach < edge, CUT_BACK * reach, edge.max())
        edge = np.minimum(edge, tapered(road.s, limit, CUT_BACK_TAPER, road.closed))
        edges.append(road.centre + sign * edge[:, None] * road.across)
    return replace(road, left=edges[0], right=edges[1])
