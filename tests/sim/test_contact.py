import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from proving import altered, straight

from outbrake import World, load_car, load_track
from outbrake.track.model import Pose, points_across
from outbrake.track.outline import Post, Stretch, Verge

WALL = Verge(runoff_m=0, kerb_m=0)
ANGLES = st.floats(-math.pi, math.pi)
SLICK = {"grip_front": 0.1, "grip_rear": 0.1, "wheel_inertia_kgm2": 1e-4}


def energy(world):
    mass = world.get("chassis.mass") + world.get("fuel")
    moving = mass * (world.get("speed") ** 2 + world.get("side_speed") ** 2)
    return float((moving + world.get("chassis.yaw_inertia") * world.get("yaw_rate") ** 2).sum() / 2)


def bodies(world):
    poses = world.state.poses[0]
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    local = (
        poses["half_length"][:, None] * corners.real
        + 1j * poses["half_width"][:, None] * corners.imag
    )
    points = local * (poses["forward_x"] + 1j * poses["forward_y"])[:, None]
    points = points + (poses["x"] + 1j * poses["y"])[:, None]
    return shapely.polygons(np.stack([points.real, points.imag], axis=-1))


def crash(names, headings, speeds, aside=0.0):
    """Two cars on ice-like tyres, aimed to reach one spot together."""
    cars = [altered(name, tyres=SLICK) for name in names]
    world = World(straight(1000, 100), cars)
    for car, (heading, speed) in enumerate(zip(headings, speeds, strict=True)):
        x, y = 500 - 0.5 * speed * math.cos(heading), aside * car - 0.5 * speed * math.sin(heading)
        world.place(car, Pose(x, y, heading, 0), speed)
    return world


@given(
    other=st.sampled_from(["gt", "formula", "kart"]),
    heading=ANGLES,
    speeds=st.tuples(st.floats(25, 60), st.floats(0, 12)),
    aside=st.floats(-1.5, 1.5),
)
def test_cars_that_crash_lose_energy_and_come_apart(other, heading, speeds, aside):
    world = crash(["gt", other], [0.0, heading], speeds, aside)
    for _ in range(60):
        before = energy(world)
        world.step()
        assert energy(world) <= before * (1 + 1e-5)
        first, second = bodies(world)
        assert first.intersection(second).area < 0.05
    assert world.get("damage").max() > 0


def test_a_shunt_keeps_momentum():
    world = crash(["gt", "formula"], [0.0, 0.0], [30.0, 10.0])
    mass = (world.get("chassis.mass") + world.get("fuel"))[0]
    while world.get("speed")[0, 1] < 11:
        before = world.get("speed")[0]
        world.step()
    after = world.get("speed")[0]
    assert mass @ after == pytest.approx(mass @ before, rel=0.002)
    assert after[1] - after[0] == pytest.approx(0.2 * (before[0] - before[1]), rel=0.02)


@given(heading=ANGLES, speed=st.floats(5, 90))
def test_a_wall_takes_energy_and_holds(heading, speed):
    track = straight(1000, 6, stretches=(Stretch(left=WALL, right=WALL),))
    world = World(track, [altered("gt", tyres=SLICK)])
    world.place(0, Pose(500.0, 0.0, heading, 0), speed)
    for _ in range(100):
        before = energy(world)
        world.step()
        assert energy(world) <= before * (1 + 1e-5)
        _, low, _, high = bodies(world)[0].bounds
        assert low > -6.02 and high < 6.02


@pytest.mark.parametrize("name", ["wide_hairpin.csv", "oval.csv", "open_road.csv", "corkwood"])
def test_a_mob_of_wild_drivers_stays_inside_the_walls(inputs, name):
    track = load_track(inputs / name if "." in name else name)
    quads = []
    for route in range(len(track.routes)):
        gates = track.gates(route)
        left, right = (
            points_across(gates, gates["wall_left"]),
            points_across(gates, -gates["wall_right"]),
        )
        quads += list(
            shapely.polygons(np.stack([left[:-1], right[:-1], right[1:], left[1:]], axis=1))
        )
    inside = shapely.union_all(shapely.buffer(quads, 0.01))
    shapely.prepare(inside)
    world = World(track, [load_car()] * 8, worlds=12)
    random = np.random.default_rng(1)
    for _ in range(60):
        world.controls["steer"] = random.normal(0, 0.3, (12, 8))
        world.controls["gear"] = random.choice([-1, 2, 2, 2], (12, 8))
        world.controls["throttle"] = 1
        for _ in range(20):
            world.step(3)
            assert shapely.contains_xy(inside, world.state.poses["x"], world.state.poses["y"]).all()
    assert world.get("damage").mean() > 0.05


@given(aside=st.floats(-1.2, 1.2), speed=st.floats(10, 80))
def test_an_obstacle_is_solid(aside, speed):
    track = straight(1000, 20, obstacles=(Post(at_m=520, offset_m=0, radius_m=0.5),))
    world = World(track, [altered("gt", tyres=SLICK)])
    world.place(0, Pose(510.0, aside, 0.0, 0), speed)
    start = energy(world)
    for _ in range(60):
        world.step()
        assert bodies(world)[0].distance(shapely.Point(520, 0)) > 0.45
    assert energy(world) < 0.9 * start
