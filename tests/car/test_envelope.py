"""The envelope is computed from a car's data. The simulator must agree with it within 3%."""

import numpy as np
import pytest
from proving import (
    CARS,
    altered,
    engage,
    on_airfield,
    skid_pad_limit,
    step_on_new_tyres,
    straight_line_limit,
)

from outbrake import load_car, load_envelope


def at(envelope, table, speed):
    return np.interp(speed, envelope.speeds_mps, getattr(envelope, table))


@pytest.mark.parametrize("fraction", [0.2, 0.4, 0.6])
@pytest.mark.parametrize("name", CARS)
def test_cornering(name, fraction):
    envelope = load_envelope(name)
    speed = fraction * envelope.top_speed_mps
    lateral, power = at(envelope, "lateral", speed), envelope.traction_exponent
    across = np.linspace(0, lateral, 2000)
    along = at(envelope, "drag", speed) + envelope.cornering_drag * across**2 / lateral
    holds = (along / at(envelope, "traction", speed)) ** power + (across / lateral) ** power <= 1
    assert skid_pad_limit(load_car(name), speed) == pytest.approx(across[holds].max(), rel=0.03)


@pytest.mark.parametrize("fraction", [0.3, 0.7])
@pytest.mark.parametrize("name", CARS)
def test_braking(name, fraction):
    envelope = load_envelope(name)
    speed = fraction * envelope.top_speed_mps
    expected = at(envelope, "braking", speed) + at(envelope, "drag", speed)
    assert straight_line_limit(load_car(name), speed, "brake") == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("name", ["gt", "formula", "touring"])
def test_traction(name):
    torque = [1.8 * torque for torque in load_car(name).engine.torque_nm]
    car = altered(name, engine={"torque_nm": torque})
    envelope = load_envelope(car)
    speed = 0.2 * envelope.top_speed_mps
    assert at(envelope, "drive", speed) > at(envelope, "traction", speed)
    expected = at(envelope, "traction", speed) - at(envelope, "drag", speed)
    assert straight_line_limit(car, speed, "throttle") == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("name", CARS)
def test_accelerating_through_the_gears(name):
    car, envelope = load_car(name), load_envelope(name)
    speeds = np.linspace(0.4, 0.85, 500) * envelope.top_speed_mps
    gain = at(envelope, "drive", speeds) - at(envelope, "drag", speeds)
    expected_s = np.trapezoid(1 / gain, speeds)

    shift_rpm = np.linspace(0.85, 0.99, 8)[:, None] * car.engine.rpm[-1]
    world = on_airfield(car, 0.3 * envelope.top_speed_mps, worlds=len(shift_rpm))
    engage(world, 0.3 * envelope.top_speed_mps)
    world.controls["throttle"] = 1
    trace = []
    while world.get("speed").min() < speeds[-1] and len(trace) < 3000:
        shifting = world.senses()["rpm"] > shift_rpm
        world.controls["gear"] += shifting & (world.controls["gear"] < len(car.drivetrain.gears))
        step_on_new_tyres(world)
        trace.append(world.get("speed")[:, 0])
    clock = np.arange(len(trace)) / 50
    runs = np.maximum.accumulate(trace).T
    best_s = min(np.diff(np.interp(speeds[[0, -1]], run, clock))[0] for run in runs)
    assert best_s == pytest.approx(expected_s, rel=0.03)
