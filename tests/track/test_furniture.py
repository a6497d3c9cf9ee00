"""The grid, the pit lane and obstacles."""

import itertools

import numpy as np
import pytest
import shapely
from shapely import affinity

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import new_records
from outbrake.formats.tracks import load_track
from outbrake.track.build import build_track
from outbrake.track.corridor import corridor
from outbrake.track.grid import grid_slots
from outbrake.track.locate import locate
from outbrake.track.model import points_across
from outbrake.track.outline import GridLayout, PitLayout, Post
from outbrake.track.sector import NO_SECTOR, Place


def place_of(track, sector, x, y):
    place = new_records(Place, 1)[0]
    place.sector = sector
    locate(place, track.sectors, x, y)
    return place


def body(pose, length, width):
    box = shapely.box(-length / 2, -width / 2, length / 2, width / 2)
    turned = affinity.rotate(box, pose.heading_rad, use_radians=True)
    return affinity.translate(turned, pose.x_m, pose.y_m)


def test_a_full_grid_stands_on_the_road_in_order(any_track):
    count, length, width = (20, 0.5, 0.25) if any_track.name == "tiny_circle" else (40, 4.6, 2.0)
    slots = grid_slots(any_track, count, length, width)
    bodies = [body(pose, length, width) for pose in slots]
    assert not any(one.intersects(other) for one, other in itertools.combinations(bodies, 2))
    places = [place_of(any_track, pose.sector, pose.x_m, pose.y_m) for pose in slots]
    s = np.array([place.s for place in places]) - any_track.closed * any_track.length_m
    assert len(s) == count and s[0] < -length / 2 and (np.diff(s) < 0).all()
    for pose, place in zip(slots, places, strict=True):
        gate = any_track.sectors[pose.sector].entry
        assert -gate.edge_right < place.offset < gate.edge_left
        assert np.cos(pose.heading_rad) * gate.across_y > np.sin(pose.heading_rad) * gate.across_x


def test_columns_follow_the_room_and_the_layout(winding):
    def offsets(**more):
        track = build_track(winding((100, 0), **more))
        return [np.sign(round(pose.y_m, 6)) for pose in grid_slots(track, 3, 4.6, 2)]

    assert offsets() == [1, -1, 1]
    assert offsets(grid=GridLayout(pole_side="right")) == [-1, 1, -1]
    assert offsets(half_width=2) == offsets(grid=GridLayout(columns=1)) == [0, 0, 0]


def test_a_grid_too_long_for_the_lap_is_refused_with_what_fits(circle):
    track = build_track(circle(radius=12, half_width=2))
    assert len(grid_slots(track, 11, 4.6, 2)) == 11
    with pytest.raises(OutbrakeError, match=r"room for 11 cars .* not 12"):
        grid_slots(track, 12, 4.6, 2)


def test_the_grid_keeps_clear_of_obstacles(circle):
    track = build_track(circle(obstacles=(Post(at_m=295, offset_m=2, radius_m=1),)))
    post = shapely.Point(track.obstacles[0].x, track.obstacles[0].y)
    assert min(post.distance(body(pose, 4.6, 2)) for pose in grid_slots(track, 10, 4.6, 2)) > 2


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_car_is_followed_through_the_pit_lane_across_the_start_line(circle, side):
    layout = PitLayout(side=side, entry_m=1100, exit_m=150, speed_limit_kph=72, boxes=12)
    track = build_track(circle(radius=200, count=250, pit=layout))
    lane, sign = track.sectors[track.routes[1].first :], 1 if side == "left" else -1
    middles = (points_across(lane["entry"], 0) + points_across(lane["exit"], 0)) / 2
    assert (sign * (200 - np.hypot(*middles.T)) > 5).all()
    for path in (middles, middles[::-1]):
        sector = int(lane["previous"][0] if path is middles else lane["next"][-1])
        for x, y in path:
            place = place_of(track, sector, x, y)
            sector = place.sector
            assert track.sectors[sector].speed_limit == 20
            assert place.s == pytest.approx(200 * (np.arctan2(y, x) % (2 * np.pi)), abs=0.1)
        rejoined = place_of(track, sector, *(path[-1] * 200 / np.hypot(*path[-1])))
        assert track.sectors[rejoined.sector].route == 0
    walled = lane["right" if side == "left" else "left"]["beyond"] == NO_SECTOR
    assert not walled[0] and not walled[-1] and walled.mean() > 0.5
    assert len(track.pit_boxes) == 12
    for box in track.pit_boxes:
        assert place_of(track, box.sector, box.x_m, box.y_m).sector == box.sector
        assert walled[box.sector - track.routes[1].first]


def test_every_loop_gets_a_pit_lane_linked_both_ways(any_track):
    assert ("pit" in [route.kind for route in any_track.routes]) == any_track.closed
    assert bool(any_track.pit_boxes) == any_track.closed
    sectors = any_track.sectors
    for side, other in (("left", "right"), ("right", "left")):
        linked = np.flatnonzero(sectors[side]["beyond"] != NO_SECTOR)
        beyond = sectors[sectors[side]["beyond"][linked]]
        assert (beyond[other]["beyond"] == linked).all()
        mine, theirs, sign = sectors[linked]["exit"], beyond["exit"], 1 if side == "left" else -1
        boundary = points_across(mine, sign * mine[f"wall_{side}"])
        shared = points_across(theirs, -sign * theirs[f"wall_{other}"])
        assert boundary == pytest.approx(shared, abs=1e-3)


def test_a_pit_lane_placed_where_there_is_no_room_is_refused(circle):
    with pytest.raises(OutbrakeError, match="pit lane needs 11 m"):
        build_track(circle(radius=12, pit=PitLayout(side="left")))


def test_a_pinched_road_is_refused_with_place_and_widths(inputs):
    track = load_track(inputs / "oval_pinched.csv")
    with pytest.raises(OutbrakeError, match=r"1\.80 m wide from 40 to 52 m.* 2\.00 m wide"):
        corridor(track, 2.0)
    left, right = corridor(track, 1.8)
    assert (left[0], right[0]) == (5, -5)


@pytest.mark.parametrize(("at_m", "offset_m"), [(100, 1), (100, -2), (0.2, 1), (314, -1)])
def test_the_corridor_passes_an_obstacle_on_its_roomier_side(circle, at_m, offset_m):
    track = build_track(circle(obstacles=(Post(at_m=at_m, offset_m=offset_m, radius_m=1.5),)))
    left, right = corridor(track, 2.0)
    post = shapely.Point(track.obstacles[0].x, track.obstacles[0].y)
    for edge in (left, right):
        assert post.distance(shapely.LineString(points_across(track.gates(), edge))) > 1.47
        assert edge[0] == pytest.approx(edge[-1]) and np.abs(np.diff(edge)).max() < 0.5
    assert (left - right).min() == pytest.approx(3.5 + abs(offset_m))


def test_obstacles_that_block_the_road_are_refused(circle):
    posts = tuple(Post(at_m=100, offset_m=offset, radius_m=1.5) for offset in (-3, 0, 3))
    with pytest.raises(OutbrakeError, match="obstacles leave a gap"):
        corridor(build_track(circle(obstacles=posts)), 2.0)


def test_sectors_list_the_obstacles_within_reach(circle):
    posts = tuple(Post(at_m=s, offset_m=-3, radius_m=1) for s in (200, 1, 90, 313))
    track = build_track(circle(obstacles=posts))
    for sector in track.sectors:
        gaps = np.hypot(
            track.obstacles["x"] - sector.entry.x, track.obstacles["y"] - sector.entry.y
        )
        listed = range(sector.first_obstacle, sector.first_obstacle + sector.obstacle_count)
        assert set(np.flatnonzero(gaps < 15)) <= set(listed)
        assert gaps.min() < 40 or not listed
