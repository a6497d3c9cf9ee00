"""How much ground lies beside the road before it would be shared with another part of the track."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from outbrake.core.records import Floats, Integers
from outbrake.track.curves import distances_along, dot, norm, rows_at, self_crossings
from outbrake.track.outline import Outline
from outbrake.track.points import refuse
from outbrake.track.road import SIDES, Road

# In road widths.
STEP = 0.5  # between the places that are compared
CROSSOVER_REACH = 7.0  # along each road, within which a crossover's two roads ignore each other

DETOUR = 1.25  # places this much further apart by road than directly are on different parts
SHARE = 0.85  # of the way from the edge to a neighbour's ground, or to where gates meet
MAX_CROWDING = 10_000_000  # bounds the number of pairs of places within reach of each other


@dataclass(frozen=True, eq=False)
class Room:
    beside: dict[str, Floats]  # m beyond each edge, at each gate
    at_crossover: NDArray[np.bool_]  # for each gate


def measure_room(outline: Outline, road: Road, most_m: float) -> Room:
    """Room up to `most_m`. Neighbouring roads each get half of the ground between them."""
    s = np.linspace(0.0, road.length_m, int(road.length_m / (STEP * road.width_m)) + 2)
    places = road.with_gates(road.index_at(s))
    reach = 2 * (most_m / SHARE + max(places.edge(side).max() for side in SIDES))
    here, there = _neighbours(outline, places, s, reach)
    crossover, here, there = _without_crossovers(places, s, here, there)
    beside = {}
    for side in SIDES:
        midway = np.full(len(s), most_m / SHARE)
        for other in SIDES:
            np.minimum.at(midway, here, _midway(places, side, here, other, there))
        to_crossing = road.crossing_distance(side) - road.edge(side)
        beside[side] = SHARE * np.minimum(np.interp(road.s, s, midway), to_crossing).clip(0.0)
    return Room(beside, np.interp(road.s, s, crossover) > 0)


def _midway(places: Road, side: str, here: Integers, other: str, there: Integers) -> Floats:
    """How far out along each gate the ground stays nearer its own edge than a neighbour's."""
    edge = places.edge_points(other)
    apart = edge[there] - places.edge_points(side)[here]
    onward = np.diff(edge, axis=0, append=edge[-1:])[there]
    apart += (-dot(apart, onward) / np.maximum(dot(onward, onward), 1e-12)).clip(0, 1)[
        :, None
    ] * onward
    ahead = SIDES[side] * dot(apart, places.across[here])
    counts = ahead > 0
    if side == other:  # inside a hairpin the edge is far shorter than the centre line
        s = distances_along(edge)
        counts &= _is_detour(_by_road(s[here], s[there], s[-1], places.closed), norm(apart), places)
    return np.where(counts, dot(apart, apart) / np.maximum(2 * ahead, 1e-12), np.inf)


def _is_detour(by_road: Floats, direct: Floats, places: Road) -> NDArray[np.bool_]:
    return np.asarray(by_road > np.maximum(DETOUR * direct, places.width_m))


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
    return np.asarray(pairs[:, _is_detour(by_road, direct, places)])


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
