import re
from pathlib import Path

import numpy as np
import pytest

from outbrake.core.errors import OutbrakeError
from outbrake.formats.tracks import load_track

STRAIGHT = "pieces = [{ straight_m = 400 }]\n"


@pytest.fixture
def load(tmp_path):
    def loaded(text, head="format_version = 1\nwidth_m = 10\n"):
        (tmp_path / "own.toml").write_text(head + text)
        return load_track(tmp_path / "own.toml")

    return loaded


def oval(hand="left", back_m=200, last_deg=180, banking=0):
    bend = f"radius_m = 80, banking_deg = {banking}"
    return f"""pieces = [
        {{ straight_m = 200 }}, {{ {hand}_deg = 180, {bend} }},
        {{ straight_m = {back_m} }}, {{ {hand}_deg = {last_deg}, {bend} }},
    ]
    """


def sector_at(track, s):
    return track.main[np.searchsorted(track.gates()["s"], s) - 1]


def test_straights_and_arcs_have_their_closed_forms(load):
    track = load(oval())
    gates = track.gates()
    assert track.closed and track.length_m == pytest.approx(400 + 160 * np.pi, rel=2e-4)
    bend = gates[gates["x"] > 200]
    assert np.hypot(bend["x"] - 200, bend["y"] - 80) == pytest.approx(80, abs=1e-3)


def test_a_loop_that_nearly_closes_is_closed_without_a_kink(load):
    track = load(oval(back_m=208, last_deg=176))
    assert track.closed
    assert [corner.radius_m for corner in track.corners] == pytest.approx([80, 80], rel=0.04)


def test_a_loop_that_misses_is_refused_with_the_gap(load):
    with pytest.raises(OutbrakeError, match=r"end 60\.0 m from the start \(-60\.0 m in x"):
        load(oval(back_m=260))
    assert not load("closed = false\n" + oval(back_m=140)).closed


@pytest.mark.parametrize("hand", ["left", "right"])
def test_banking_leans_into_either_bend(load, hand):
    gates = load(oval(hand, banking=20)).gates()
    assert gates["slope_x_left"][np.argmax(gates["x"])] == pytest.approx(0.364, abs=0.002)


def test_points_with_heights_and_widths(load):
    track = load(
        "points = [[0, 0, 2], [100, 0], { x_m = 200, y_m = 0, height_m = 6, width_m = 6 }]"
    )
    gates = track.gates()
    assert not track.closed
    assert gates["z"] == pytest.approx(2 + gates["x"] / 50, abs=1e-3)
    assert gates["edge_left"][[0, -1]].tolist() == [5, 3]


def test_surfaces_bumps_and_verges(load):
    track = load("""
        surface = "cobbles"
        surfaces.cobbles = { grip = 0.75, bumps_m = 0.02 }
        pieces = [{ straight_m = 200 }, { straight_m = 200, surface = "snow" }]
        stretches = [
            { from_m = 50, to_m = 150, bumps_m = 0.05, left = { kerb_m = 1.5, runoff_m = 2 } },
            { from_m = 300, to_m = 301, surface = "ice" },
        ]
    """)
    plain, bumpy, snowy, icy = (sector_at(track, s) for s in (10, 100, 250, 300.5))
    assert (plain.road.grip, plain.road.bumps, bumpy.road.bumps) == pytest.approx(
        (0.75, 0.02, 0.05)
    )
    assert [list(track.surfaces)[one.road.surface] for one in (snowy, icy)] == ["snow", "ice"]
    assert (bumpy.left.kerb_width, bumpy.entry.wall_left, bumpy.entry.wall_right) == (1.5, 7, 15)


def test_a_stretch_may_span_the_start_line(load):
    track = load(oval() + 'stretches = [{ from_m = 850, to_m = 50, surface = "ice" }]')
    assert [sector_at(track, s).road.grip < 1 for s in (800, 880, 20, 90)] == [0, 1, 1, 0]


def test_splits_and_no_pit_lane(load):
    track = load(oval() + "splits_m = [450]\npit.enabled = false")
    assert track.splits_m == pytest.approx((450,), abs=6)
    assert len(track.routes) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "either points or pieces"),
        ("pieces = [", "not valid TOML"),
        ("pieces = [{ straight_m = 50 }, { left_deg = 90 }]", r"pieces\[2\] is an arc"),
        ("pieces = [{ straight_m = -5 }]", r"pieces\[1\]\.straight_m should be greater than 0"),
        ("pieces = [{ straight = 5 }]", "straight is not a known key"),
        ("points = [[0, 0], [nan, 1]]", r"points\[2\]\.x_m"),
        (STRAIGHT + 'surface = "lava"', "'lava' is not known"),
        (STRAIGHT + "obstacles = [{ at_m = 900, radius_m = 1 }]", "900, but the track is 400"),
        (STRAIGHT + "stretches = [{ from_m = 90, to_m = 10 }]", "ends before it begins"),
        (STRAIGHT + "closed = true", "do not make a loop"),
        (STRAIGHT + 'pit.side = "left"', "only a loop"),
        (oval() + "pit.entry_m = 5", "both entry_m and exit_m"),
    ],
)
def test_faults_are_named(load, text, message):
    with pytest.raises(OutbrakeError, match=rf"own\.toml: .*{message}"):
        load(text)


def test_a_later_format_is_refused(load):
    with pytest.raises(OutbrakeError, match="format_version should be 1"):
        load(STRAIGHT, head="format_version = 2\nwidth_m = 10\n")


def test_the_manuals_examples_load(load):
    manual = (Path(__file__).parents[2] / "docs" / "tracks.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert [load(example, head="").closed for example in examples] == [True, False]
