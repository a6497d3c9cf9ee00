import dataclasses

import numpy as np
import pytest

from outbrake.core.errors import OutbrakeError
from outbrake.line.path import path_through
from outbrake.line.speed import lap_time, road_demands, speed_limits, speed_profile

G = 9.81
RADIUS = 60.0


def rows(points):
    return np.column_stack([points.real, points.imag])


@pytest.fixture
def ring(make):
    def lay(car, gradient=None):
        track = make.track(make.circle(RADIUS), 4.0, gradient=gradient)
        return path_through(track, car, rows(make.circle(RADIUS, 90)))

    return lay


@pytest.fixture
def straight(make):
    def lay(car, gradient=None):
        points = np.linspace(0, 200, 201) + 0j
        return path_through(make.track(points, 4.0, False, gradient), car, rows(points))

    return lay


def test_a_path_starts_on_the_start_line_and_is_evenly_spaced(make):
    track = make.track(make.circle(RADIUS), 4.0)
    uneven = np.arange(100) + 0.3 * np.sin(np.arange(100)) + 0.4
    path = path_through(track, make.car(), rows(58 * np.exp(2j * np.pi * uneven / 100)))
    assert (path.x_m[0], path.y_m[0]) == pytest.approx((58, 0), abs=1e-3)
    steps = np.hypot(np.roll(path.x_m, -1) - path.x_m, np.roll(path.y_m, -1) - path.y_m)
    assert steps == pytest.approx(path.step_m, rel=1e-3)
    assert path.curvature == pytest.approx(1 / 58, rel=2e-3)
    assert path.offset_m == pytest.approx(2, abs=0.01)
    assert path.heading_rad[0] == pytest.approx(np.pi / 2, abs=1e-3)
    assert (np.diff(path.track_s_m) > 0).all()


@pytest.mark.parametrize("points", [[[0, 0], [1, 1]], [1, 2, 3], [[0, np.nan]] * 5, [[1, 1]] * 9])
def test_unusable_points_are_refused(make, points):
    with pytest.raises(OutbrakeError, match="points"):
        path_through(make.track(make.circle(RADIUS), 4.0), make.car(), points)


def test_flat_skid_pad(make, ring):
    path = ring(make.car())
    time_s = lap_time(path, speed_profile(path, make.car()))
    assert time_s == pytest.approx(2 * np.pi * np.sqrt(RADIUS / 10), rel=1e-3)


@pytest.mark.parametrize("degrees", [-10, 15, 30])
def test_banked_skid_pad(make, ring, degrees):
    rise, mu, car = np.tan(np.radians(degrees)), 10 / G, make.car()
    path = ring(car, lambda z: rise * z / abs(z))
    speeds = speed_profile(path, car)
    assert speeds**2 == pytest.approx(G * RADIUS * (mu + rise) / (1 - mu * rise), rel=3e-3)
    inward, angle = speeds**2 / RADIUS, np.radians(degrees)
    across, press = road_demands(path, speeds)
    assert across == pytest.approx(inward * np.cos(angle) - G * np.sin(angle), rel=3e-3)
    assert press == pytest.approx(inward * np.sin(angle) + G * np.cos(angle), rel=3e-3)


def test_downforce_and_surface_grip(make, ring):
    car = make.car(lateral=10 + 0.005 * make.car().speeds_mps ** 2)
    path = ring(car)
    path = dataclasses.replace(path, grip=0.7 * path.grip)
    assert speed_limits(path, car) ** 2 == pytest.approx(7 / (1 / RADIUS - 0.0035), rel=2e-3)


def test_cornering_drag_holds_a_weak_engine_back(make, ring):
    car = make.car(drive=0.25, cornering_drag=0.1)  # 0.1 * across² / 10 = 0.25
    assert speed_profile(ring(car), car) ** 2 == pytest.approx(5 * RADIUS, rel=2e-3)


@pytest.mark.parametrize("rise", [-0.2, 0.0, 0.3])
def test_a_standing_start_on_a_hill(make, straight, rise):
    car, angle = make.car(load_exponent=0.8), np.arctan(rise)
    path = straight(car, lambda z: rise + 0 * z)
    speeds = speed_profile(path, car)
    acceleration = 10 * np.cos(angle) ** 0.8 - G * np.sin(angle)
    assert speeds[0] == 0
    expected_s = np.sqrt(2 * 200 / np.cos(angle) / acceleration)
    assert lap_time(path, speeds) == pytest.approx(expected_s, rel=1e-4)
    assert speed_limits(path, car) == pytest.approx(car.top_speed_mps)


def test_a_crest_is_taken_just_below_take_off(make, straight):
    path = straight(make.car(), lambda z: np.clip((100 - z.real) / RADIUS, -0.1, 0.1) + 0j)
    speeds = speed_limits(path, make.car())
    assert 0.95 < speeds[len(speeds) // 2] / np.sqrt(G * RADIUS) < 1
    assert road_demands(path, speeds)[1].min() > 0


@pytest.mark.parametrize("exponent", [1.0, 1.5, 2.0])
def test_braking_for_a_corner_follows_the_envelope(make, straight, exponent):
    car = make.car(braking_exponent=exponent)
    path = straight(car)
    path = dataclasses.replace(path, curvature=np.where(path.x_m < 150, 0.004, 0.05))
    squares = speed_limits(path, car) ** 2
    braking = -np.diff(squares) / (2 * path.step_m)
    turning = 0.004 * (squares[1:] + squares[:-1]) / 2
    used = (np.abs(braking) / 10) ** exponent + (turning / 10) ** exponent
    assert used[(path.x_m[1:] > 50) & (path.x_m[1:] < 145)] == pytest.approx(1, abs=2e-3)


def test_a_hill_too_steep_to_climb_still_gives_a_time(make, straight):
    car = make.car(drive=1.0)
    path = straight(car, lambda z: 0.5 + 0 * z)
    assert np.isfinite(lap_time(path, speed_profile(path, car)))
