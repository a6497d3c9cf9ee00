"""Reversed, mirrored and scaled tracks are the same ground."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.interpolate import CubicSpline

from outbrake import OutbrakeError, find_line, load_envelope, load_track, run_race
from outbrake.track.corridor import corridor
from outbrake.track.model import points_across

FURNISHED = """
format_version = 1
width_m = 11
pieces = [
  { straight_m = 300 },
  { left_deg = 180, radius_m = 70, banking_deg = 9, height_m = 5 },
  { straight_m = 500, surface = "ice", right = { runoff_m = 3 } },
  { left_deg = 180, radius_m = 70, height_m = 0 },
  { straight_m = 200 },
]
stretches = [{ from_m = 1400, to_m = 60, surface = "dirt" }]
obstacles = [{ at_m = 800, offset_m = -4, radius_m = 0.6 }]
splits_m = [250, 700]
pit = { side = "left", entry_m = 1280, exit_m = 220 }
"""


def landmarks(track):
    """Where each feature is on the ground."""
    main, gates = track.main, track.gates()
    centre = points_across(gates, 0.0)
    middles, steps = (centre[1:] + centre[:-1]) / 2, np.diff(gates["s"])

    def middle_of(chosen):
        return np.average(middles[chosen], axis=0, weights=steps[chosen])

    def close_wall(side, sign):
        near = gates[f"wall_{side}"] - gates[f"edge_{side}"] < 0.28 * track.width_m
        return points_across(gates[near], sign * gates[near][f"wall_{side}"])

    names, lane = list(track.surfaces), points_across(track.gates(1), 0.0)
    steepest = np.hypot(gates["slope_x_left"], gates["slope_y_left"]).argmax()
    walls = np.vstack([close_wall("left", 1), close_wall("right", -1)])
    return {
        "start": centre[0],
        "ice": middle_of(main["road"]["surface"] == names.index("ice")),
        "dirt": middle_of(main["road"]["surface"] == names.index("dirt")),
        "second split": middle_of(main["split"] == 1),
        "post": np.array([track.obstacles["x"][0], track.obstacles["y"][0]]),
        "pit": (lane.min(axis=0) + lane.max(axis=0)) / 2,
        "wall": (walls.min(axis=0) + walls.max(axis=0)) / 2,
        "uphill": 100 * np.array([gates[f"slope_{axis}_left"][steepest] for axis in "xy"]),
    }


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("scale", [1.0, 0.1])
def test_everything_stays_in_its_place(tmp_path, reverse, mirror, scale):
    path = tmp_path / "club.toml"
    path.write_text(FURNISHED)
    plain, varied = load_track(path), load_track(path, reverse=reverse, mirror=mirror, scale=scale)
    assert varied.length_m == pytest.approx(scale * plain.length_m)
    assert {c.direction for c in varied.corners} == {"left" if reverse == mirror else "right"}
    found = landmarks(varied)
    for name, place in landmarks(plain).items():
        back = found[name] * (-1 if mirror else 1, 1) / (1 if name == "uphill" else scale)
        assert back == pytest.approx(place, abs=0.01 if name in ("post", "start") else 3), name


def test_a_reversed_stage_starts_at_its_finish():
    plain, back = load_track("pinecrest"), load_track("pinecrest", reverse=True)
    for axis in "xyz":
        assert back.gates()[axis][0] == pytest.approx(plain.gates()[axis][-1], abs=0.01)
        if axis != "z":
            assert back.obstacles[axis][::-1] == pytest.approx(plain.obstacles[axis], abs=0.01)


def test_the_width_is_that_after_scaling(inputs):
    track = load_track(inputs / "oval.csv", width_m=2.2, scale=0.1)
    assert (track.width_m, track.length_m) == pytest.approx((2.2, 49.1), abs=0.05)


@pytest.mark.parametrize("options", [{"scale": 0}, {"scale": np.nan}, {"width_m": -3}])
def test_impossible_options_are_named(options):
    with pytest.raises(OutbrakeError, match=next(iter(options))):
        load_track("corkwood", **options)


def assert_clear_of_the_files_edges(path, car):
    rows = np.loadtxt(path, delimiter=",")
    rows = np.vstack([rows, rows[:1]])
    s = np.append(0, np.hypot(*np.diff(rows[:, :2], axis=0).T).cumsum())
    across = CubicSpline(s, rows[:, :2], bc_type="periodic")(s, 1) @ [[0, 1], [-1, 0]]
    across /= np.hypot(*across.T)[:, None]
    edges = [rows[:, :2] + across * rows[:, 3:], rows[:, :2] - across * rows[:, 2:3]]
    assert not shapely.multilinestrings(edges).is_simple
    line = find_line(path, car).path
    clear = shapely.distance(shapely.points(line.x_m, line.y_m), shapely.multilinestrings(edges))
    assert clear.min() > 0.49 * load_envelope(car).width_m


def test_lines_keep_clear_of_swallowtails(inputs):
    assert_clear_of_the_files_edges(inputs / "wide_hairpin.csv", "point-mass")
    for result in run_race(inputs / "wide_hairpin.csv", cars=3, record=False).results:
        assert result.finished and result.off_track_s == 0


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["Monza", "Spielberg"])
def test_real_swallowtails(shared, name):
    assert_clear_of_the_files_edges(shared / f"data/f1tenth/{name}_centerline.csv", "rc")


def test_a_swallowtail_never_shuts_the_road(inputs):
    track = load_track(inputs / "wide_hairpin.csv")
    track = replace(track, clear_m={side: 0 * track.gates()["s"] for side in track.clear_m})
    left, right = corridor(track, 2.0)
    assert (left - right).min() >= 2.0
