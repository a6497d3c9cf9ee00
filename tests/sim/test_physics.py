"""The simulator against closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from proving import (
    AIR,
    CARS,
    G,
    altered,
    circle,
    engage,
    on_airfield,
    skid_pad_limit,
    step_on_new_tyres,
    straight,
    straight_line_limit,
)

from outbrake import OutbrakeError, World, load_car
from outbrake.sim.world import WHEELS
from outbrake.track.model import Pose
from outbrake.track.outline import Stretch

GRIP = 1.2


def ideal_car(downforce_area_m2=0.0, **brakes):
    """Constant friction, no load transfer and almost no drag, as the closed forms assume."""
    return altered(
        "gt",
        body={"cg_height_m": 0.005, "front_weight": 0.5},
        aero={"drag_area_m2": 1e-3, "downforce_area_m2": downforce_area_m2, "front_downforce": 0.5},
        brakes={"front_bias": 0.5, **brakes},
        drivetrain={"differential_lock": 0},
        tyres={
            "grip_front": GRIP,
            "grip_rear": 1.05 * GRIP,
            "load_sensitivity": 0,
            "rolling_resistance": 0,
            "peak_slip_angle_deg": 3,
        },
    )


@pytest.mark.parametrize("downforce_area", [0.0, 3.0])
def test_skid_pad(downforce_area):
    car, speed = ideal_car(downforce_area), 35.0
    expected = GRIP * (G + AIR / 2 * downforce_area * speed**2 / car.body.mass_kg)
    assert skid_pad_limit(car, speed) == pytest.approx(expected, rel=0.02)


def stopping_distance(world):
    start = world.state.poses["x"].copy()
    step_on_new_tyres(world, 400)
    assert not world.get("speed").any()
    return (world.state.poses["x"] - start)[:, 0]


def test_threshold_braking():
    world = on_airfield(ideal_car(), 40.0, worlds=200)
    world.controls["brake"][:, 0] = np.linspace(0.3, 0.6, 200)
    assert stopping_distance(world).min() == pytest.approx(40**2 / (2 * GRIP * G), rel=0.02)


def test_locked_wheels_stop_later_unless_the_car_has_anti_lock():
    distances = []
    for anti_lock in False, True:
        world = on_airfield(altered("gt", assists={"anti_lock": anti_lock}), 30.0)
        world.controls["brake"] = 1
        step_on_new_tyres(world, 25)
        assert (world.get("front_left.speed")[0, 0] == 0) != anti_lock
        distances.append(stopping_distance(world)[0])
    assert distances[0] > 1.15 * distances[1]


def test_load_transfer_limits_rear_drive():
    """a = mu g (rear weight) / (1 - mu h / L)."""
    car = altered(
        "gt",
        engine={"torque_nm": [1000] * 7},
        aero={"drag_area_m2": 1e-3, "downforce_area_m2": 0},
        tyres={"load_sensitivity": 0, "rolling_resistance": 0},
    )
    grip, body = car.tyres.grip_rear, car.body
    expected = grip * G * (1 - body.front_weight) / (1 - grip * body.cg_height_m / body.wheelbase_m)
    assert straight_line_limit(car, 16.0, "throttle") == pytest.approx(expected, rel=0.02)


def test_top_speed():
    car = altered("gt", engine={"torque_nm": [300] * 7})
    drivetrain, tyres = car.drivetrain, car.tyres
    force = 300 * drivetrain.gears[-1] * drivetrain.final_drive * drivetrain.efficiency
    spare = force / tyres.radius_m - tyres.rolling_resistance * car.body.mass_kg * G
    area = car.aero.drag_area_m2 + tyres.rolling_resistance * car.aero.downforce_area_m2
    world = on_airfield(car, 50.0)
    engage(world, 200.0)
    world.set("engine_speed", 550)
    world.controls["throttle"] = 1
    world.step(50 * 150)
    assert world.get("speed")[0, 0] == pytest.approx(math.sqrt(spare / (AIR / 2 * area)), rel=0.02)


def test_a_banked_turn_needs_no_grip_at_its_design_speed():
    radius, bank = 150.0, math.radians(25)
    speed = math.sqrt(G * radius * math.tan(bank))
    car = ideal_car()
    world = World(circle(radius, 8, banking=bank), [car])
    turn = car.body.wheelbase_m / radius * math.cos(bank)
    world.place(0, Pose(radius, 0.0, math.pi / 2 - turn / 2, 0), speed)
    world.set("yaw_rate", speed / radius * math.cos(bank))
    world.set("side_speed", speed * turn / 2)
    world.controls["steer"] = turn / math.radians(car.body.steering_lock_deg)
    world.step(150)
    senses = world.senses()[0, 0]
    assert math.hypot(senses.x, senses.y) == pytest.approx(radius, abs=0.3)
    assert abs(senses.lateral_accel) < 0.1
    assert senses.vertical_accel == pytest.approx(G / math.cos(bank), rel=0.01)


def test_coasting_over_a_hill_trades_speed_for_height():
    x = np.linspace(0, 1000, 41)
    car = ideal_car()
    world = World(straight(1000, 8, height=20 * (1 - np.cos(math.tau * x / 1000))), [car])
    world.place(0, Pose(1.0, 0.0, 0.0, 0), 35.0)
    while world.state.poses[0, 0].x < 500:
        world.step()
    mass = car.body.mass_kg + car.engine.tank_kg
    rolling = mass + 4 * car.tyres.wheel_inertia_kgm2 / car.tyres.radius_m**2
    senses = world.senses()[0, 0]
    assert senses.speed == pytest.approx(math.sqrt(35**2 - 2 * G * 40 * mass / rolling), rel=0.01)
    crest = 20 * (math.tau / 1000) ** 2
    assert G - senses.vertical_accel == pytest.approx(crest * senses.speed**2, rel=0.05)


@pytest.mark.parametrize("name", CARS)
def test_halving_the_step_hardly_moves_a_slalom(name):
    car, ends = load_car(name), []
    speed = 12 * math.sqrt(car.body.wheelbase_m)
    for substeps in 4, 8:
        world = on_airfield(car, speed, substeps=substeps)
        engage(world, speed)
        world.controls["throttle"] = 0.12
        turning = []
        for tick in range(400):
            world.controls["steer"] = 0.1 * math.cos(tick / 50 * math.pi)
            world.step()
            turning.append(abs(world.get("lateral_accel")[0, 0]))
        pose = world.state.poses[0, 0]
        ends.append((complex(pose.x - 1000, pose.y + 200), np.mean(turning), max(turning)))
    (coarse, coarse_mean, peak), (fine, fine_mean, _) = ends
    assert peak > 4
    assert abs(coarse - fine) < 0.005 * abs(fine)
    assert coarse_mean == pytest.approx(fine_mean, rel=0.005)


@pytest.mark.parametrize("name", CARS)
def test_standing_still_and_reversing(name):
    car = load_car(name)
    world = on_airfield(car)
    world.controls["gear"], world.controls["steer"] = 1, 1
    world.step(250)
    assert world.state.poses[0, 0].x == 1000

    world.controls["gear"], world.controls["throttle"], world.controls["steer"] = -1, 0.2, 0.3
    world.step(60)
    senses = world.senses()[0, 0]
    assert senses.speed < -0.5
    angle = 0.3 * math.radians(car.body.steering_lock_deg)
    geometric = senses.speed * math.tan(angle) / car.body.wheelbase_m
    assert senses.yaw_rate == pytest.approx(geometric, rel=0.15)


def test_the_brakes_hold_on_a_slope():
    world = World(straight(1000, 8, height=np.linspace(0, 150, 41)), [load_car()], worlds=2)
    world.place(0, Pose(500.0, 0.0, 0.3, 0))
    world.controls["brake"][0] = 0.5
    world.step(250)
    held, rolling = world.state.poses["x"][:, 0]
    assert held == pytest.approx(500, abs=0.005)
    assert rolling < 490


def test_the_handbrake_swings_the_tail_and_stability_catches_it():
    slides = []
    for handbrake, stability in (0, 0), (1, 0), (1, 1):
        world = on_airfield(altered("rally", assists={"stability": stability}), 15.0)
        world.controls["steer"], world.controls["handbrake"] = 0.25, handbrake
        world.step(50)
        slides.append(abs(math.atan2(world.get("side_speed")[0, 0], world.get("speed")[0, 0])))
    assert slides[1] > 0.6 and slides[0] < 0.1 and slides[2] < slides[1] / 2


def test_wheel_spin_heats_and_wears_the_driven_tyres_and_burns_fuel():
    car = altered("gt", engine={"torque_nm": [1200] * 7})
    world = World(straight(1000, 8), [car])
    world.controls["gear"], world.controls["throttle"] = 1, 1
    world.step(100)
    senses = world.senses()[0, 0]
    assert senses.wheel_speeds[2] > 1.5 * senses.speed
    assert senses.wheel_speeds[0] == pytest.approx(senses.speed, rel=0.02)
    assert senses.tyre_temperatures[2] > senses.tyre_temperatures[0] + 5
    assert senses.tyre_wear[2] > 10 * senses.tyre_wear[0]
    assert 0 < car.engine.tank_kg - senses.fuel < 0.2


def test_a_stiffer_front_bar_adds_understeer():
    soft, stiff = (altered("gt", suspension={"anti_roll_front_npm": bar}) for bar in (2e4, 3e5))
    assert skid_pad_limit(stiff, 25.0) < 0.98 * skid_pad_limit(soft, 25.0)


def test_surfaces_and_bumps_lengthen_braking():
    distances = []
    for stretch in Stretch(), Stretch(bumps_m=0.02), Stretch(surface="ice"):
        car = altered("gt", assists={"anti_lock": True})
        world = World(straight(1000, 8, stretches=(stretch,)), [car])
        world.place(0, Pose(10.0, 0.0, 0.0, 0), 12.0)
        world.controls["brake"] = 1
        distances.append(stopping_distance(world)[0])
    assert 1.1 < distances[1] / distances[0] < 1.25
    assert distances[2] / distances[0] == pytest.approx(1 / 0.15, rel=0.1)


def test_slipstream_helps_only_the_car_right_behind():
    spots = [Pose(x, y, 0.0, 0) for x, y in ((120.0, 0.0), (110.0, 0.0), (110.0, 5.0))]
    world = World(straight(1000, 8), [load_car()] * 3, spots=spots)
    for car, spot in enumerate(spots):
        world.place(car, spot, 60.0)
    world.step(50)
    leader, towed, beside = world.get("speed")[0]
    assert towed > leader + 0.25
    assert beside == pytest.approx(leader, abs=0.01)


def test_misuse_is_refused_rather_than_reaching_the_kernels():
    track, car = straight(1000, 8), load_car()
    world = World(track, [car])
    with pytest.raises(ValueError, match="broadcast"):
        world.controls = np.zeros((1000, 2), world.controls.dtype)
    for spot in Pose(math.nan, 0.0, 0.0, 0), Pose(0.0, 0.0, 0.0, -5):
        with pytest.raises(OutbrakeError):
            world.place(0, spot)
    with pytest.raises(OutbrakeError, match="spots"):
        World(track, [car] * 2, spots=[Pose(0.0, 0.0, 0.0, 0)])


@given(name=st.sampled_from(CARS), seed=st.integers(0, 2**32))
def test_any_controls_leave_the_car_finite_and_no_faster_than_its_gearing(name, seed):
    random = np.random.default_rng(seed)
    world = on_airfield(load_car(name), worlds=8)
    wild = np.array([-5, -1, 0, 0, 0.3, 1, 1, 7, np.nan, np.inf])
    for _ in range(30):
        for control in "steer", "throttle", "brake", "clutch", "handbrake":
            rarely = control not in ("steer", "throttle")
            world.controls[control] = (
                random.choice(wild, (8, 1)) if not rarely or random.random() < 0.2 else 0
            )
        world.controls["gear"] = random.integers(-3, 13, (8, 1))
        world.step(40)
    limit = 1.05 * world.get("chassis.geared_speed")
    for field in "speed", "side_speed", *(f"{wheel}.speed" for wheel in WHEELS):
        assert (np.abs(world.get(field)) < 2 * limit).all()
    assert (np.abs(world.get("speed")) < limit).all()
    assert np.isfinite(world.state.poses["x"]).all()
