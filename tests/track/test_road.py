"""The road's shape, against SciPy's splines, Shapely's buffers and closed forms."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.interpolate import CubicSpline

from outbrake.core.errors import OutbrakeError
from outbrake.formats.tracks import load_track
from outbrake.track.build import build_track
from outbrake.track.model import points_across
from outbrake.track.outline import Outline


def edges(track):
    gates = track.gates()
    return points_across(gates, gates["edge_left"]), points_across(gates, -gates["edge_right"])


def apart_m(first, second):
    """The furthest that a vertex of either polyline lies from the other."""
    return max(
        shapely.distance(shapely.points(one), shapely.LineString(other)).max()
        for one, other in ((first, second), (second, first))
    )


def assert_edges_are_the_files(path):
    track, rows = load_track(path), np.loadtxt(path, delimiter=",")
    rows = np.vstack([rows, rows[:1]]) if track.closed else rows
    s = np.r_[0, np.cumsum(np.hypot(*np.diff(rows[:, :2], axis=0).T))]
    tangent = CubicSpline(s, rows[:, :2], bc_type="periodic" if track.closed else "natural")(s, 1)
    normal = np.c_[-tangent[:, 1], tangent[:, 0]] / np.hypot(*tangent.T)[:, None]
    left, right = edges(track)
    assert apart_m(left, rows[:, :2] + normal * rows[:, 3:4]) < 0.005, path.stem
    assert apart_m(right, rows[:, :2] - normal * rows[:, 2:3]) < 0.005, path.stem
    assert track.length_m == pytest.approx(s[-1], rel=1e-4)


@pytest.mark.parametrize("name", ["oval_far_origin", "oval_pinched", "open_road", "figure_eight"])
def test_edges_are_those_of_the_rows(inputs, name):
    assert_edges_are_the_files(inputs / f"{name}.csv")


@pytest.mark.real_data
def test_edges_of_real_circuits_are_those_of_the_rows(shared):
    for path in sorted(shared.glob("data/tum-tracks/*.csv")):
        assert_edges_are_the_files(path)


def test_crossed_normals_leave_the_true_road(inputs):
    rows = np.loadtxt(inputs / "wide_hairpin.csv", delimiter=",")
    road = shapely.LinearRing(rows[:, :2]).buffer(6, quad_segs=32)
    track = load_track(inputs / "wide_hairpin.csv")
    left, right = edges(track)
    assert apart_m(left, np.array(road.interiors[0].coords)) < 0.02
    assert apart_m(right, np.array(road.exterior.coords)) < 0.15  # the rows' chords cut the arc
    assert points_across(track.gates(), 0)[0] == pytest.approx(rows[0, :2], abs=0.05)


def test_sparse_points_are_joined_by_a_curve(circle):
    gates = build_track(circle(radius=200, count=16)).gates()
    midpoints = (points_across(gates, 0)[1:] + points_across(gates, 0)[:-1]) / 2
    assert np.hypot(*midpoints.T) == pytest.approx(200, abs=0.1)


def test_a_polygon_keeps_its_straights_and_its_width():
    corners = [(0, 0), (200, 0), (200, 100), (0, 100)]
    track = build_track(Outline(corners, 5, 5, smooth=False))
    road = shapely.LinearRing(corners).buffer(5)
    assert track.length_m == pytest.approx(600, abs=1)
    assert apart_m(edges(track)[0], np.array(road.interiors[0].coords)) < 0.2


@pytest.mark.parametrize(
    ("xy", "closed"),
    [
        ([(0, 0), (100, 0)], False),
        ([(0, 0), (50, 0), (100, 0)], False),
        ([(0, 0), (100, 0), (50, 80)], True),
        ([(100, 0), (50, 87), (-50, 87), (-100, 0)], False),
        ([(0, 0), (100, 0), (100, 100), (0, 100), (0.01, 0.02)], True),
    ],
)
def test_a_loop_is_recognised(xy, closed):
    assert build_track(Outline(xy, 5, 5)).closed == closed


def test_a_stage_that_ends_beside_its_start_is_open(winding):
    assert not build_track(replace(winding((100, 0), (25, 180), (100, 0)), closed=None)).closed


def test_a_model_of_a_track_is_the_same_track(inputs):
    rows = np.loadtxt(inputs / "wide_hairpin.csv", delimiter=",")
    full, model = (build_track(Outline(k * rows[:, :2], 6 * k, 6 * k)) for k in (1, 0.125))
    assert model.routes == full.routes
    assert [corner.type for corner in model.corners] == [corner.type for corner in full.corners]
    for field in ("x", "y", "wall_left", "wall_right"):
        assert 8 * model.gates()[field] == pytest.approx(full.gates()[field], abs=1e-3)


def test_slopes_of_a_banked_circle_are_a_cones(circle):
    gates = build_track(circle(banking=0.3)).gates()
    for side in ("left", "right"):
        assert gates[f"slope_x_{side}"] == pytest.approx(np.tan(0.3) * gates["x"] / 50, abs=1e-4)
        assert gates[f"slope_y_{side}"] == pytest.approx(np.tan(0.3) * gates["y"] / 50, abs=1e-4)


def test_a_helix_is_steeper_on_the_inside(winding):
    gates = build_track(winding((200, np.degrees(4)), height=np.linspace(0, 20, 201))).gates()[50]
    assert np.hypot(gates.slope_x_left, gates.slope_y_left) == pytest.approx(5 / 45, rel=0.01)
    assert np.hypot(gates.slope_x_right, gates.slope_y_right) == pytest.approx(5 / 55, rel=0.01)


def test_rounded_heights_give_the_hills_own_crests(winding):
    height = np.round(5 * np.sin(np.arange(1001) / 100), 2)
    gates = build_track(winding((1000, 0), height=height)).gates()[50:-50]
    bend = np.gradient(gates["slope_x_left"], gates["s"])
    assert bend == pytest.approx(-5e-4 * np.sin(gates["s"] / 100), abs=5e-5)


def test_a_few_heights_are_joined_without_overshoot(circle):
    height = np.full(120, np.nan)
    height[[10, 30, 60, 90]] = 0, 0, 8, 8
    gates = build_track(circle(radius=200, height=height)).gates()
    assert (gates["z"].min(), gates["z"].max()) == pytest.approx((0, 8), abs=1e-3)
    assert np.abs(np.diff(gates["z"])).max() < 0.45


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"xy": [(0, 0)]}, "too few points"),
        ({"xy": [(0, 0), (90, 0)], "closed": True}, "too few points"),
        ({"xy": [(1, 1)] * 5}, "one spot"),
        ({"xy": [(0, 0), (1e300, 0)]}, "point 2: a coordinate is over the limit"),
        ({"xy": [(0, 0), (1e7, 0)]}, "over the limit of 100,000 road widths"),
        ({"xy": [(0, 0), (0.01, 0), (0.01, 0.01)]}, "not degrees"),
        ({"xy": [(0, 0), (40, 0), (20, 0), (90, 0)]}, "point 2: the track doubles back"),
        ({"xy": np.zeros((250_001, 2))}, "limit of 250,000"),
        ({"width_left": -1}, "negative"),
        ({"width_left": 0, "width_right": 0}, "no width"),
        ({"width_left": 900}, "wider than the limit"),
        ({"width_left": [5, 5]}, "one for each of the 120 points"),
        ({"height": np.arange(120.0)}, "height changes by 119 m"),
    ],
)
def test_impossible_outlines_are_refused(circle, change, message):
    with pytest.raises(OutbrakeError, match=message):
        build_track(replace(circle(), **change))


def test_hundreds_of_laps_on_the_same_ground_are_refused(circle):
    with pytest.raises(OutbrakeError, match="Keep one lap"):
        build_track(replace(circle(), xy=np.tile(circle().xy, (200, 1))))
