"""How much ground lies beside the road before it would be shared with another part of the track."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from outbrake.core.records import Floats, Integers
from outbrake.track.curves import dot, rows_at, self_crossings
from outbrake.track.outline import Outline
from outbrake.track.points import refuse
from outbrake.track.road import SIDES, Road

# In road widths.
STEP = 0.5  # between the places that are compared
WALL_GAP = 0.15  # between the walls of neighbouring roads
CROSSOVER_REACH = 7.0  # along each road, within which a crossover's two roads ignore each other

DETOUR = 1.25  # places this much further apart by road than directly are on different parts
SHORT_OF_CROSSING = 0.85  # of the way from the edge to where neighbouring gates meet
MAX_CROWDING = 10_000_000  # bounds the number of pairs of places within reach of each other


@dataclass(frozen=True, eq=False)
class Room:
    beside: dict[str, Floats]  # m beyond each edge, at each gate
    at_crossover: NDArray[np.bool_]  # for each gate


def measure_room(outline: Outline, road: Road, most_m: float) -> Room:
    """Room up to `most_m`. Neighbouring roads each get half of the ground between them."""
    s = np.linspace(0.0, road.length_m, int(road.length_m / (STEP * road.width_m)) + 2)
    places = road.with_gates(road.index_at(s))
    edges = {side: places.edge(side) for side in SIDES}
    reach = 2 * (most_m + max(edge.max() for edge in edges.values())) + WALL_GAP * road.width_m
    here, there = _neighbours(outline, places, s, reach)
    crossover, here, there = _without_crossovers(places, s, here, there)
    apart = places.centre[there] - places.centre[here]
    facing = np.where(
        dot(apart, places.across[there]) < 0, edges["left"][there], edges["right"][there]
    )
    beside = {}
    for side, sign in SIDES.items():
        # A wall t from this centre line is as far from that road's edge as from this one's, plus
        # the gap, where |apart - t * outward| = t + surplus.
        surplus = facing - edges[side][here] + WALL_GAP * road.width_m
        closing = sign * dot(apart, places.across[here]) + surplus
        wall = (dot(apart, apart) - surplus**2) / np.maximum(2 * closing, 1e-9)
        room = np.full(len(s), most_m)
        np.minimum.at(room, here, wall - edges[side][here])
        before_crossing = SHORT_OF_CROSSING * (road.crossing_distance(side) - road.edge(side))
        beside[side] = np.minimum(np.interp(road.s, s, room), before_crossing).clip(0.0)
    return Room(beside, np.interp(road.s, s, crossover) > 0)


def _neighbours(outline: Outline, places: Road, s: Floats, reach: float) -> Integers:
    """Pairs of places on different parts of the track that are within reach of each other."""
    cells = np.floor(places.centre / reach)
    crowds = np.unique(cells[:, 0] + 1j * cells[:, 1], return_counts=True)[1]
    if (crowds**2).sum() > MAX_CROWDING:
        refuse(
            outline, "covers the same ground too many times. Keep one lap, and check the widths."
        )
    x, y = places.centre.T
    tree = shapely.STRtree(shapely.points(x, y))
    pairs = tree.query(shapely.box(x - reach, y - reach, x + reach, y + reach))
    by_road = _by_road(s[pairs[0]], s[pairs[1]], s[-1], places.closed)
    direct = np.hypot(x[pairs[0]] - x[pairs[1]], y[pairs[0]] - y[pairs[1]])
    return np.asarray(pairs[:, by_road > np.maximum(DETOUR * direct, places.width_m)])


def _by_road(first: Floats, second: Floats, length: float, closed: bool) -> Floats:
    apart = np.abs(first - second)
    return np.minimum(apart, length - apart) if closed else apart


def _without_crossovers(
    places: Road, s: Floats, here: Integers, there: Integers
) -> tuple[Floats, Integers, Integers]:
    """Mark the places near a crossover, and drop the pairs that have one on each of its roads."""
    marks, kept = np.zeros(len(s)), np.ones(len(here), bool)
    if len(here) == 0:
        return marks, here, there
    reach = CROSSOVER_REACH * places.width_m
    passes = rows_at(s[:, None], np.concatenate(self_crossings(places.centre)))[:, 0]
    for own, other in zip(passes, np.roll(passes, len(passes) // 2), strict=True):
        if _by_road(own, other, s[-1], places.closed) < places.width_m:
            continue  # a loop's two ends
        for lap in (-s[-1], 0.0, s[-1]) if places.closed else (0.0,):
            first, last = np.searchsorted(s, [own + lap - reach, own + lap + reach])
            marks[first:last] = 1.0
            pairs = slice(*np.searchsorted(here, [first, last]))  # the tree keeps them in order
            kept[pairs] &= _by_road(s[there[pairs]], other, s[-1], places.closed) > reach
    return marks, here[kept], there[kept]
