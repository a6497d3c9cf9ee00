import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from proving import CARS, altered, straight

from outbrake import World, find_line, load_car, load_track, run_race
from outbrake.race.session import Preparation, Session
from outbrake.track.model import Pose, points_across
from outbrake.track.outline import Post, Stretch, Verge


def assert_fast_and_on_the_road(track, car, within):
    (result,) = run_race(track, car, cars=1, laps=5, record=False).results
    assert result.finished and result.off_track_s == 0 and result.damage == 0
    planned = find_line(track, car).lap_time_s
    flying = result.lap_times_s[1:] or result.lap_times_s
    assert 0.95 * planned < min(flying) <= max(flying) < (1 + within) * planned


@pytest.mark.real_data
@pytest.mark.parametrize("car", ["gt", "formula", "touring"])
@pytest.mark.parametrize("circuit", ["Spa", "Budapest", "Norisring", "IMS", "berlin_2018"])
def test_alone_on_real_circuits(shared, circuit, car):
    assert_fast_and_on_the_road(load_track(shared / f"data/tum-tracks/{circuit}.csv"), car, 0.03)


@pytest.mark.parametrize("car", CARS)
@pytest.mark.parametrize("track", ["highmoor", "corkwood", "thunderbowl", "pinecrest"])
def test_alone_on_bundled_tracks(track, car):
    assert_fast_and_on_the_road(load_track(track), car, 0.04)


@given(
    name=st.sampled_from(["gt", "formula", "touring"]),
    scales=st.lists(st.floats(0.8, 1.25), min_size=4, max_size=4),
    driven=st.sampled_from(["front", "rear", "all"]),
)
def test_cars_that_the_driver_was_not_tuned_on(inputs, name, scales, driven):
    base, (mass, grip, power, wings) = load_car(name), scales
    car = altered(
        name,
        body={"mass_kg": base.body.mass_kg * mass},
        tyres={
            "grip_front": base.tyres.grip_front * grip,
            "grip_rear": base.tyres.grip_rear * grip,
        },
        engine={"torque_nm": [torque * power for torque in base.engine.torque_nm]},
        aero={"downforce_area_m2": base.aero.downforce_area_m2 * wings},
        drivetrain={"driven": driven},
    )
    assert_fast_and_on_the_road(load_track(inputs / "figure_eight.csv"), car, 0.06)


@pytest.mark.parametrize(
    "changes",
    [
        {"tyres": {"grip_rear": 1.35}, "body": {"front_weight": 0.42}},
        {"aero": {"front_downforce": 0.55}},
        {"brakes": {"front_bias": 0.5}},
        {
            "tyres": {"grip_front": 0.95, "grip_rear": 0.95},
            "aero": {"downforce_area_m2": 0},
            "body": {"cg_height_m": 0.52, "front_weight": 0.52},
        },
    ],
    ids=["loose tail", "front wing", "rear brakes", "road car"],
)
def test_badly_balanced_cars(changes):
    assert_fast_and_on_the_road(load_track("highmoor"), altered("gt", **changes), 0.06)


def test_obstacles_are_driven_round_at_speed():
    posts = tuple(Post(at_m=300 + 150 * n, offset_m=(-1) ** n, radius_m=1.5) for n in range(4))
    walls = Verge(runoff_m=0, kerb_m=0)
    track = straight(1000, 6, obstacles=posts, stretches=(Stretch(left=walls, right=walls),))
    assert_fast_and_on_the_road(track, "gt", 0.05)


@pytest.fixture(scope="module")
def corkwood():
    return Preparation(load_track("corkwood"), load_car())


@given(seed=st.integers(0, 2**32))
def test_a_car_left_anywhere_gets_going_again(corkwood, seed):
    random, track = np.random.default_rng(seed), corkwood.track
    sector = int(random.integers(len(track.main) // 2))
    gate = track.gates()[sector : sector + 1]
    offset = random.uniform(2.6 - gate["wall_right"][0], gate["wall_left"][0] - 2.6)
    spot = Pose(*points_across(gate, offset)[0], random.uniform(0, math.tau), sector)
    session = Session(corkwood, World(track, [corkwood.car], spots=[spot]), laps=2)
    start = session.seats.progress[0, 0].distance
    session.run(35)
    assert session.seats.progress[0, 0].distance - start > 300


def test_a_much_slower_car_is_passed_without_harm(corkwood):
    session = Session(corkwood, World(corkwood.track, [corkwood.car] * 2), laps=2)
    session.seats.techniques["pace"] = [0.6, 1.0]
    session.run(400)
    slow, fast = session.seats.lap_ends[0, :, -1]
    assert fast < slow - 15
    assert session.world.get("damage").max() < 0.005
