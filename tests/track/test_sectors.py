"""What the simulator relies on: convex, linked sectors that a point can be followed through."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from outbrake.core.records import dtype_of, new_records
from outbrake.formats.tracks import load_track
from outbrake.track.build import build_track
from outbrake.track.locate import locate
from outbrake.track.model import points_across
from outbrake.track.sector import NO_SECTOR, Place, Sector


def wall_corners(sectors):
    entry, exit = sectors["entry"], sectors["exit"]
    corners = [
        points_across(entry, entry["wall_left"]),
        points_across(entry, -entry["wall_right"]),
        points_across(exit, -exit["wall_right"]),
        points_across(exit, exit["wall_left"]),
    ]
    return np.stack(corners, axis=1)


def assert_sound(track):
    assert track.sectors.dtype == dtype_of(Sector)
    corners = wall_corners(track.sectors)
    quads = shapely.polygons(corners - corners[:, :1])
    assert shapely.is_ccw(shapely.get_exterior_ring(quads)).all()
    assert shapely.area(quads) == pytest.approx(shapely.area(shapely.convex_hull(quads)), rel=1e-3)
    assert (track.sectors["exit"]["s"] > track.sectors["entry"]["s"]).all()
    for index, route in enumerate(track.routes):
        gates, run = track.gates(index), track.sectors[route.first : route.first + route.count]
        assert (run["route"] == index).all()
        assert (run["next"][:-1] == route.first + np.arange(1, route.count)).all()
        assert (run["previous"][1:] == route.first + np.arange(route.count - 1)).all()
        for field in gates.dtype.names:
            assert np.isfinite(gates[field]).all()
            assert field == "s" or (run["exit"][field] == gates[field][1:]).all()
        for side in ("left", "right"):
            runoff = gates[f"wall_{side}"] - gates[f"edge_{side}"]
            assert (run[side]["kerb_width"] <= np.minimum(runoff[1:], runoff[:-1])).all()


def assert_followed(track, seed, backwards):
    """Weave from wall to wall; each point is built inside a known sector."""
    random, corners = np.random.default_rng(seed), wall_corners(track.main)
    order = np.arange(len(corners))[:: -1 if backwards else 1]
    order = order[:: len(order) // 400 + 1]
    place = new_records(Place, 1)[0]
    place.sector, share = order[0], 0.5
    for index in order:
        share, along = np.clip(share + random.normal(0, 0.2), 0.01, 0.99), random.uniform(0.1, 0.9)
        weights = np.array([share, 1 - share, 1 - share, share]) * np.repeat([1 - along, along], 2)
        locate(place, track.sectors, *(weights @ corners[index]))
        assert place.sector == index
        assert track.main[index].entry.s <= place.s <= track.main[index].exit.s


def test_sectors_are_convex_and_share_their_gates(any_track):
    assert_sound(any_track)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_point_is_followed_between_the_walls(any_track, backwards):
    assert_followed(any_track, 1, backwards)


@given(seed=st.integers(0, 10**6), backwards=st.booleans())
def test_wild_roads_are_sound_and_can_be_followed(wild, seed, backwards):
    track = build_track(wild(seed))
    assert_sound(track)
    assert_followed(track, seed, backwards)


@pytest.mark.parametrize("radius", [2, 5, 6, 8])
def test_a_u_turn_tighter_than_the_road_is_wide(winding, radius):
    outline = winding((60, 0), (np.pi * radius, 180), (60, 0))
    track = build_track(outline)
    assert_sound(track)
    assert_followed(track, 1, backwards=False)
    outer = shapely.points(points_across(track.gates(), -track.gates()["edge_right"]))
    assert shapely.distance(outer, shapely.LineString(outline.xy)) == pytest.approx(5, abs=0.05)


def overlap_m2(track):
    quads = shapely.polygons(wall_corners(track.sectors[track.sectors["route"] < 2]))
    return shapely.area(quads).sum() - shapely.union_all(quads).area


def test_run_off_and_pit_lane_keep_off_other_parts_of_the_track(any_track):
    crosses_itself = any_track.name == "figure_eight"
    assert (overlap_m2(any_track) > 0.01 * any_track.width_m**2) == crosses_itself


def test_neighbouring_roads_share_the_ground_between_them(winding):
    gates = build_track(winding((200, 0), (np.pi * 9, 180), (200, 0))).gates()
    assert 8 < gates["wall_left"][100] < 9
    assert gates["wall_right"][100] == pytest.approx(15)


def test_a_crossover_keeps_its_run_off(inputs):
    gates = load_track(inputs / "figure_eight.csv").gates()
    crossing = gates[np.hypot(gates["x"], gates["y"]) < 20]
    assert (np.minimum(crossing["wall_left"], crossing["wall_right"]) > 12).all()


def test_a_stage_has_level_aprons_at_both_ends(winding):
    track = build_track(winding((100, 30), height=np.linspace(0, 10, 101)))
    assert [route.kind for route in track.routes] == ["main", "apron", "apron"]
    for link, end, height in (("previous", "entry", 0), ("next", "exit", 10)):
        sector = track.sectors[0]
        while sector[link] != NO_SECTOR:
            sector = track.sectors[sector[link]]
        gate, middle = sector[end], track.gates()[50]
        assert (gate.z, gate.slope_x_left) == pytest.approx((height, 0), abs=1e-4)
        distance = np.hypot(gate.x - middle.x, gate.y - middle.y)
        assert distance == pytest.approx(abs(gate.s - middle.s), rel=0.01)
        assert distance > 400


@pytest.mark.real_data
def test_real_circuits_are_sound(shared):
    for path in sorted(shared.glob("data/tum-tracks/*.csv")):
        track = load_track(path)
        assert_sound(track)
        assert_followed(track, 1, backwards=False)
        assert (overlap_m2(track) > 1) == (path.stem == "Suzuka"), path.stem
        assert len(track.pit_boxes) >= 15, path.stem
        gates = track.gates()
        for side in ("left", "right"):
            assert (gates[f"wall_{side}"] - gates[f"edge_{side}"]).min() > 0.5, path.stem
