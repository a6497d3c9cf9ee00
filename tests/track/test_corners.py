from dataclasses import replace

import numpy as np
import pytest

from outbrake.formats.tracks import load_track
from outbrake.track.build import build_track
from outbrake.track.sector import CornerType


def arc(radius, degrees):
    return radius * np.radians(abs(degrees)), degrees


@pytest.mark.parametrize(
    ("pieces", "types"),
    [
        ([], ""),
        ([arc(200, 20)], "kink"),
        ([arc(200, 80)], "fast"),
        ([arc(70, -90)], "medium"),
        ([arc(25, 90)], "slow"),
        ([arc(15, -170)], "hairpin"),
        ([arc(20, 70), (10, 0), arc(20, -70)], "chicane chicane"),
        ([arc(70, 60), arc(70, -80), arc(70, 60)], "esses esses esses"),
        ([arc(100, 60), arc(45, 60)], "tightening"),
        ([arc(45, -60), arc(100, -60)], "opening"),
        ([arc(25, 90), (100, 0), arc(25, -90)], "slow slow"),
    ],
)
@pytest.mark.parametrize("noise_m", [0, 0.03])
def test_corner_types(winding, pieces, types, noise_m):
    outline = winding((200, 0), *pieces, (200, 0))
    xy = outline.xy + np.random.default_rng(1).normal(0, noise_m, outline.xy.shape)
    corners = build_track(replace(outline, xy=xy)).corners
    assert [corner.type.name.lower() for corner in corners] == types.split()


def test_a_corner_is_measured_and_marked_on_its_sectors(winding):
    track = build_track(winding((200, 0), arc(20, -170), (200, 0)))
    (corner,) = track.corners
    assert corner.direction == "right"
    assert (corner.radius_m, corner.angle_deg) == pytest.approx((20, 170), rel=0.02)
    assert (corner.start_m, corner.apex_m, corner.end_m) == pytest.approx((200, 230, 259), abs=8)
    assert track.main["hairpin"][[150, 230, 300]].tolist() == [False, True, False]
    assert track.main["corner"][[150, 230, 300]].tolist() == [-1, 0, -1]


def test_kerbs_and_sand_go_where_cars_run_wide(winding):
    track = build_track(winding((200, 0), arc(30, 90), (200, 0)))
    straight, apex, exit = track.main[[100, 223, 260]]
    assert straight.left.kerb_width == straight.right.kerb_width == 0
    assert apex.left.kerb_width > 0 and apex.right.kerb_width == 0
    assert exit.right.kerb_width > 0
    names = list(track.surfaces)
    assert [names[side.runoff.surface] for side in (apex.left, apex.right)] == ["grass", "sand"]


def test_corners_do_not_depend_on_the_start_line(inputs, circle):
    xy = np.loadtxt(inputs / "oval.csv", delimiter=",")[:, :2]
    track = build_track(replace(circle(), xy=np.roll(xy, -40, axis=0)))
    assert [corner.angle_deg for corner in track.corners] == pytest.approx([180, 180], abs=2)
    assert track.corners[0].start_m > track.corners[0].end_m
    assert track.main["corner"][0] == track.main["corner"][-1] == 0


def test_three_splits_begin_on_straights():
    track = load_track("highmoor")
    assert np.unique(track.main["split"]).tolist() == [0, 1, 2]
    firsts = track.main[np.flatnonzero(np.diff(track.main["split"])) + 1]
    assert firsts["entry"]["s"].tolist() == list(track.splits_m)
    assert (firsts["corner_type"] == CornerType.STRAIGHT).all()


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("circuit", "famous"),
    [
        ("Spa", {400: "right hairpin", 6200: "left fast", 6750: "right chicane"}),
        ("Monza", {930: "right chicane", 2150: "left chicane", 5220: "right opening"}),
        ("Suzuka", {1220: "right esses", 2920: "left hairpin", 4970: "left fast"}),
        ("IMS", dict.fromkeys([500, 1200, 2500, 3200], "left fast")),
    ],
)
def test_famous_corners(shared, circuit, famous):
    track = load_track(shared / f"data/tum-tracks/{circuit}.csv")
    for s, expected in famous.items():
        corner = min(track.corners, key=lambda corner: abs(corner.apex_m - s))
        assert f"{corner.direction} {corner.type.name.lower()}" == expected
