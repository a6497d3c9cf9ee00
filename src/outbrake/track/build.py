"""From an outline to a track."""

import numpy as np

from outbrake.core.records import Array, Floats, new_records
from outbrake.track import pit
from outbrake.track.aprons import add_aprons
from outbrake.track.corners import find_corners
from outbrake.track.course import survey
from outbrake.track.fans import untangled
from outbrake.track.model import Corner, Pose, Route, Track
from outbrake.track.obstacles import place_obstacles
from outbrake.track.outline import Outline
from outbrake.track.points import checked_points
from outbrake.track.relief import set_relief
from outbrake.track.road import SIDES, Road, lay_road, split_long_sectors
from outbrake.track.room import Room, measure_room
from outbrake.track.sector import NO_SECTOR, CornerType, Gate, Sector
from outbrake.track.spans import sectors_between
from outbrake.track.swallowtails import clear_widths, with_gates_at_tips
from outbrake.track.verges import (
    FAST_RUNOFF,
    Dressing,
    fitted_kerbs,
    fitted_runoff,
    require_on_track,
)

SPLITS = 3
SPLIT_LEEWAY = 0.1  # of the track's length, that a split may move to reach a straight


def build_track(outline: Outline) -> Track:
    """Check an outline, cut it into sectors, and generate whatever it leaves out."""
    points = checked_points(outline)
    drawn = lay_road(points, outline.smooth)
    course = survey(drawn)
    road = finished_road(drawn)
    corners = find_corners(course, road)
    dressing = Dressing(outline, road, corners)
    widest = max(FAST_RUNOFF * road.width_m, *(v.runoff_m.max() for v in dressing.verges.values()))
    room = measure_room(outline, road, widest)
    pit_site = pit.find_pit_site(outline, road, course, room)
    if pit_site:
        pit.clear_the_verge(pit_site, road, dressing)
    gates = _gates(road, dressing, room)
    set_relief(gates, points, course, road, outline.exact_heights)
    main = _main_route(road, gates, dressing)
    _mark_corners(main, road, corners)
    splits = _splits(outline, road, main)
    main["split"] = np.searchsorted(splits, road.s[:-1], side="right")
    sectors, routes, boxes = _with_branches(main, road, pit_site)
    return Track(
        name=outline.name,
        closed=road.closed,
        length_m=road.length_m,
        width_m=road.width_m,
        sectors=sectors,
        routes=routes,
        surfaces=dressing.surfaces,
        obstacles=place_obstacles(outline, road, sectors),
        corners=corners,
        splits_m=tuple(splits.tolist()),
        pit_boxes=boxes,
        clear_m=clear_widths(drawn, road),
        outline=outline,
        grid=outline.grid,
    )


def finished_road(drawn: Road) -> Road:
    """The road on the gates that its sectors will have."""
    return with_gates_at_tips(drawn, split_long_sectors(untangled(drawn)))


def _gates(road: Road, dressing: Dressing, room: Room) -> Array[Gate]:
    gates = new_records(Gate, len(road.s))
    gates["x"], gates["y"] = road.centre.T
    gates["across_x"], gates["across_y"] = road.across.T
    for side, verge in dressing.verges.items():
        runoff = fitted_runoff(road, side, verge.runoff_m, room.beside[side])
        gates[f"edge_{side}"], gates[f"wall_{side}"] = road.edge(side), road.edge(side) + runoff
    return gates


def _main_route(road: Road, gates: Array[Gate], dressing: Dressing) -> Array[Sector]:
    if road.closed:
        gates[-1] = gates[0]  # to the last bit, so that no point falls between the two
    gates["s"] = road.s
    count = len(gates) - 1
    main = new_records(Sector, count)
    main["entry"], main["exit"] = gates[:-1], gates[1:]
    main["previous"], main["next"] = np.roll(np.arange(count), 1), np.roll(np.arange(count), -1)
    main["road"], main["speed_limit"] = dressing.road_grounds(), np.inf
    for side in SIDES:
        verge, runoff = dressing.verges[side], gates[f"wall_{side}"] - gates[f"edge_{side}"]
        main[side]["kerb_width"] = fitted_kerbs(road, verge.kerb_m, runoff)
        main[side]["kerb"] = dressing.grounds(np.array([dressing.number("kerb")]))
        main[side]["runoff"] = dressing.grounds(verge.surface)
        main[side]["beyond"] = NO_SECTOR
    return main


def _mark_corners(main: Array[Sector], road: Road, corners: tuple[Corner, ...]) -> None:
    main["corner"] = -1
    for index, corner in enumerate(corners):
        sectors = sectors_between(road, corner.start_m, corner.end_m)
        main["corner"][sectors], main["corner_type"][sectors] = index, corner.type
    main["hairpin"] = main["corner_type"] == CornerType.HAIRPIN


def _splits(outline: Outline, road: Road, main: Array[Sector]) -> Floats:
    """Distances of the gates where splits begin: those asked for, or straights near each third."""
    s = road.s[:-1]
    if outline.splits_m is None:
        bending = main["corner"] >= 0
        penalty = SPLIT_LEEWAY * road.length_m * (bending | np.roll(bending, 1))
        wanted = list(road.length_m * np.arange(1, SPLITS) / SPLITS)
    else:
        penalty, wanted = np.zeros(len(s)), list(outline.splits_m)
    for distance in wanted:
        require_on_track(outline, road, "a split", distance)
    splits = np.unique([s[np.argmin(np.abs(s - distance) + penalty)] for distance in wanted])
    return np.asarray(splits[splits > 0])


def _with_branches(
    main: Array[Sector], road: Road, pit_site: pit.PitSite | None
) -> tuple[Array[Sector], tuple[Route, ...], tuple[Pose, ...]]:
    branches: list[Array[Sector]] = []
    boxes: tuple[Pose, ...] = ()
    if pit_site:
        lane, boxes = pit.add_pit_lane(pit_site, road, main)
        branches = [lane]
    elif not road.closed:
        branches = add_aprons(main, road.width_m)
    routes = [Route("main", 0, len(main))]
    for branch in branches:
        first = routes[-1].first + routes[-1].count
        routes.append(Route("pit" if pit_site else "apron", first, len(branch)))
    # Filled in place: concatenating would strip the padding from the dtype that kernels expect.
    sectors = new_records(Sector, routes[-1].first + routes[-1].count)
    for route, run in zip(routes, [main, *branches], strict=True):
        sectors[route.first : route.first + route.count] = run
    return sectors, tuple(routes), boxes
