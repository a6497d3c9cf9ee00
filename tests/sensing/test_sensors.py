import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from proving import circle, straight

from outbrake import World, load_car, load_track
from outbrake.track.model import Pose, points_across
from outbrake.track.outline import Post

REACH = 150.0


@pytest.fixture(scope="module", params=["corkwood", "wide_hairpin.csv"])
def track(request, inputs):
    return load_track(inputs / request.param if "." in request.param else request.param)


@given(seed=st.integers(0, 2**32), count=st.integers(1, 40))
def test_ranges_agree_with_a_geometry_library(track, seed, count):
    random = np.random.default_rng(seed)
    gates, sector = track.gates(), int(random.integers(len(track.main)))
    left, right = (
        points_across(gates, gates["edge_left"]),
        points_across(gates, -gates["edge_right"]),
    )
    eye = random.dirichlet([2] * 4) @ np.vstack(
        [left[sector : sector + 2], right[sector : sector + 2]]
    )
    heading, angles = random.uniform(-math.pi, math.pi), random.uniform(-7, 7, count)
    world = World(track, [load_car()], spots=[Pose(*eye, heading, sector)])

    ends = eye + REACH * np.column_stack([np.cos(heading + angles), np.sin(heading + angles)])
    rays = shapely.linestrings([[eye, end] for end in ends])
    posts = shapely.points(track.obstacles["x"], track.obstacles["y"])
    solid = [
        *map(shapely.linestrings, (left, right)),
        *shapely.buffer(posts, track.obstacles["radius"], quad_segs=64),
    ]
    hits = shapely.intersection(rays, shapely.union_all(solid))
    expected = np.nan_to_num(shapely.distance(shapely.Point(eye), hits), nan=REACH)
    assert world.ranges(angles, REACH)[0, 0] == pytest.approx(expected, abs=0.02)


def test_ranges_see_cars_and_obstacles():
    track = straight(1000, 10, obstacles=(Post(at_m=70, offset_m=0, radius_m=1),))
    spots = [Pose(100.0, 0.0, 0.0, 0), Pose(130.0, 0.0, math.pi / 2, 0)]
    world = World(track, [load_car()] * 2, spots=spots)
    angles = [0, math.pi, math.pi / 2]
    assert world.ranges(angles)[0, 0] == pytest.approx([29, 29, 10], abs=1e-3)
    assert world.ranges(angles, see_cars=False)[0, 0] == pytest.approx([200, 29, 10], abs=1e-3)


def test_rivals_are_seen_across_the_start_line():
    track = circle(100, 6)

    def spot(s, offset):
        point = (100 - offset) * np.exp(1j * s / 100)
        return Pose(
            point.real,
            point.imag,
            s / 100 + math.pi / 2,
            int(s / track.length_m * len(track.main)) % len(track.main),
        )

    world = World(track, [load_car()] * 3)
    for car, (s, offset) in enumerate([(-5, 0), (15, 2), (-30, -3)]):
        world.place(car, spot(s, offset), 10.0 * car)
    senses = world.senses()[0, 0]
    rivals = senses.rivals[: senses.rival_count]
    assert rivals["car"].tolist() == [1, 2]
    assert rivals["gap"] == pytest.approx([20, -25], abs=0.05)
    assert rivals["offset"] == pytest.approx([2, -3], abs=0.05)
    assert rivals["speed"] == pytest.approx([10, 20], abs=0.05)
