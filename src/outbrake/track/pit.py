"""The pit lane: a route beside the main one, on the extensions of its gates."""

from dataclasses import dataclass, replace

import numpy as np

from outbrake.core.records import Array, Floats, Integers
from outbrake.track.course import Course
from outbrake.track.curves import distances_along, rows_at, runs_of
from outbrake.track.model import Pose, points_across
from outbrake.track.outline import Outline, PitLayout
from outbrake.track.points import refuse
from outbrake.track.road import SIDES, Road
from outbrake.track.room import Room
from outbrake.track.sector import NO_SECTOR, Gate, Sector
from outbrake.track.spans import sectors_between
from outbrake.track.verges import Dressing, fitted_runoff, require_on_track

# In road widths.
LENGTHS = (40.0, 30.0, 22.0, 15.0, 10.0, 6.0, 4.0)  # tried for a lane that is not placed
LANE_WIDTH = 0.8
STRIP_WIDTH = 0.3  # between the road's edge and the pit wall
RAMP_LENGTH = 5.0  # over which the lane opens, and closes
BOX_PITCH = 0.65
# Costs of a site, each equal to lying this many road widths from the start line.
COST_PER_RADIAN = 40.0
COST_OF_OUTSIDE = 3.0  # times as much again for a bend that throws cars towards the lane
COST_PER_HALVING = 70.0  # of the longest length

MAX_SHARE_OF_LAP = 0.4
MIN_FREE_SHARE = 0.4  # of a movable lane; with less it is moved rather than shortened
MIN_SECTORS = 3  # entry, wall and exit
FULL_SIZE_WIDTH_M = 8.0  # on narrower roads the speed limit scales down, as cornering speeds do
SPEED_LIMIT_KPH = 80.0


@dataclass(frozen=True, eq=False)
class PitSite:
    side: str
    beside: Integers  # main sectors, from entry to exit
    layout: PitLayout


def find_pit_site(outline: Outline, road: Road, course: Course, room: Room) -> PitSite | None:
    layout = outline.pit or PitLayout(enabled=road.closed)
    if not layout.enabled:
        return None
    if not road.closed:
        refuse(outline, "only a loop can have a pit lane. Remove it, or close the track.")
    bend = np.diff(np.interp(road.outline_s, course.s, course.heading))
    sites = []
    for side in [layout.side] if layout.side else SIDES:
        blocked = _blocked_sectors(road, room, side, _scale_m(layout, road))
        turning = np.abs(bend) * np.where(SIDES[side] * bend < 0, 1 + COST_OF_OUTSIDE, 1)
        for first, stop in _candidates(outline, layout, road):
            if layout.movable and layout.entry_m is not None:
                first, stop = _free_part(blocked, int(first[0]), int(stop[0]))
            cost = _site_costs(road, turning, first, stop)
            cost[(_totals(blocked, first, stop) > 0) | (stop - first < MIN_SECTORS)] = np.inf
            best = int(np.argmin(cost))
            sites.append((cost[best], side, first[best], stop[best]))
    least, side, entry, exit = min(sites)
    if np.isfinite(least):
        return PitSite(side, np.arange(entry, exit) % len(bend), layout)
    if layout.movable and layout.entry_m is not None:
        anywhere = layout.model_copy(update={"entry_m": None, "exit_m": None})
        return find_pit_site(replace(outline, pit=anywhere), road, course, room)
    if outline.pit is not None and not layout.movable:
        needed = (STRIP_WIDTH + LANE_WIDTH) * _scale_m(layout, road)
        problem = f"the pit lane needs {needed:.3g} m of free ground beside a length of road."
        refuse(outline, f"{problem} Move or lengthen it, change its side, or disable it.")
    return None


def _scale_m(layout: PitLayout, road: Road) -> float:
    """The road width that the lane, its strip and its boxes are in proportion to."""
    return layout.width_m / LANE_WIDTH if layout.width_m else road.width_m


def _blocked_sectors(road: Road, room: Room, side: str, scale_m: float) -> Floats:
    needed = (STRIP_WIDTH + LANE_WIDTH) * scale_m
    free = fitted_runoff(road, side, np.full(len(road.s) - 1, needed), room.beside[side])
    too_tight = road.crossing_distance(side) < road.edge(side) + 2 * needed
    blocked = (free < 0.999 * needed) | too_tight | room.at_crossover
    return np.asarray(blocked[:-1] | blocked[1:], float)


def _candidates(outline: Outline, layout: PitLayout, road: Road) -> list[tuple[Integers, Integers]]:
    """Batches of entry and exit gate numbers. An exit past the start line counts on."""
    if layout.entry_m is not None and layout.exit_m is not None:
        require_on_track(outline, road, "pit.entry_m", layout.entry_m)
        require_on_track(outline, road, "pit.exit_m", layout.exit_m)
        beside = sectors_between(road, layout.entry_m, layout.exit_m)
        return [(beside[:1], beside[:1] + len(beside))]
    two_laps = np.concatenate([road.s[:-1], road.s + road.length_m])
    first = np.arange(len(road.s) - 1)
    lengths = np.unique(
        np.minimum(np.multiply(LENGTHS, road.width_m), MAX_SHARE_OF_LAP * road.length_m)
    )
    return [(first, np.searchsorted(two_laps, road.s[:-1] + length)) for length in lengths]


def _free_part(blocked: Floats, first: int, stop: int) -> tuple[Integers, Integers]:
    """The longest part of a site that is not blocked, if enough of the site is left."""
    runs = runs_of(np.tile(blocked == 0, 2)[first:stop].astype(np.int64))
    start, end = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    if end - start < MIN_FREE_SHARE * (stop - first):
        start, end = 0, stop - first
    entry = np.array([(first + start) % len(blocked)])
    return entry, entry + end - start


def _totals(per_sector: Floats, first: Integers, stop: Integers) -> Floats:
    running = np.concatenate([[0.0], np.cumsum(np.tile(per_sector, 2))])
    return np.asarray(running[stop] - running[first])


def _site_costs(road: Road, turning: Floats, first: Integers, stop: Integers) -> Floats:
    length = _totals(np.diff(road.s), first, stop)
    middle = (road.s[first] + length / 2) % road.length_m
    from_start = np.minimum(middle, road.length_m - middle) / road.width_m
    short = np.log2(LENGTHS[0] * road.width_m / length).clip(0.0)
    bends = _totals(turning, first, stop)
    return np.asarray(from_start + COST_PER_HALVING * short + COST_PER_RADIAN * bends)


def clear_the_verge(site: PitSite, road: Road, dressing: Dressing) -> None:
    """Leave only a paved strip between the road and the lane."""
    verge = dressing.verges[site.side]
    verge.runoff_m[site.beside] = STRIP_WIDTH * _scale_m(site.layout, road)
    verge.surface[site.beside] = dressing.number("concrete")


def add_pit_lane(
    site: PitSite, road: Road, main: Array[Sector]
) -> tuple[Array[Sector], tuple[Pose, ...]]:
    """The lane's sectors, numbered on from the main route's and linked with them, and its boxes."""
    lane = np.take(np.asarray(main), site.beside)
    s = np.concatenate([[0.0], np.cumsum(np.diff(road.s)[site.beside])])
    scale_m = _scale_m(site.layout, road)
    ramp = min(RAMP_LENGTH * scale_m, s[-1] / 4)
    # The ramps end on gates, so that the lane has its full width wherever the wall stands.
    opened = int(np.searchsorted(s, ramp).clip(1, len(lane) - 2))
    closing = int((np.searchsorted(s, s[-1] - ramp) - 1).clip(opened + 1, len(lane) - 1))
    share = np.interp(s, s[[0, opened, closing, -1]], [0.0, 1.0, 1.0, 0.0])
    width = LANE_WIDTH * scale_m * np.sin(share * np.pi / 2)
    _move_beyond_wall(lane["entry"], site.side, width[:-1])
    _move_beyond_wall(lane["exit"], site.side, width[1:])
    _furnish(lane, site.layout, road.width_m)
    numbers = len(main) + np.arange(len(lane))
    lane["previous"] = np.insert(numbers[:-1], 0, lane["previous"][0])
    lane["next"] = np.append(numbers[1:], lane["next"][-1])
    unwalled = np.r_[:opened, closing : len(lane)]
    main[site.side]["beyond"][site.beside[unwalled]] = numbers[unwalled]
    lane["right" if site.side == "left" else "left"]["beyond"][unwalled] = site.beside[unwalled]
    return lane, _boxes(site, lane[opened:closing], int(numbers[opened]), scale_m)


def _move_beyond_wall(gates: Array[Gate], side: str, width: Floats) -> None:
    offset = SIDES[side] * (gates[f"wall_{side}"] + width / 2)
    gates["x"], gates["y"] = points_across(gates, offset).T
    slope_x, slope_y = gates[f"slope_x_{side}"], gates[f"slope_y_{side}"]
    gates["z"] += offset * (slope_x * gates["across_x"] + slope_y * gates["across_y"])
    for hand in SIDES:
        gates[f"edge_{hand}"] = gates[f"wall_{hand}"] = width / 2
        gates[f"slope_x_{hand}"], gates[f"slope_y_{hand}"] = slope_x, slope_y


def _furnish(lane: Array[Sector], layout: PitLayout, road_width_m: float) -> None:
    usual_kph = SPEED_LIMIT_KPH * min(road_width_m / FULL_SIZE_WIDTH_M, 1.0) ** 0.5
    lane["speed_limit"] = (layout.speed_limit_kph or usual_kph) / 3.6
    lane["route"], lane["corner"], lane["corner_type"], lane["hairpin"] = 1, -1, 0, False
    for hand in SIDES:
        lane[hand]["kerb_width"], lane[hand]["beyond"] = 0.0, NO_SECTOR
        lane[hand]["runoff"] = lane["road"]


def _boxes(
    site: PitSite, walled: Array[Sector], first: int, road_width_m: float
) -> tuple[Pose, ...]:
    """Boxes along the lane's far side, centred on its walled part."""
    gates = np.concatenate([walled["entry"], walled["exit"][-1:]])
    row = points_across(gates, SIDES[site.side] * LANE_WIDTH * road_width_m / 4)
    s, pitch = distances_along(row), BOX_PITCH * road_width_m
    count = min(max(int(s[-1] / pitch), 1), site.layout.boxes)
    pitch = min(s[-1] / count, 2 * pitch)
    index = np.interp(
        s[-1] / 2 + pitch * (np.arange(count) - (count - 1) / 2), s, np.arange(len(s))
    )
    sectors = index.astype(int)
    ahead = np.diff(row, axis=0)[sectors]
    return tuple(
        Pose(float(x), float(y), float(np.arctan2(dy, dx)), first + int(sector))
        for (x, y), (dx, dy), sector in zip(rows_at(row, index), ahead, sectors, strict=True)
    )
