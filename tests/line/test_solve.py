import csv
import dataclasses
import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbrake.car.envelope import point_mass
from outbrake.car.loading import load_envelope
from outbrake.core.errors import OutbrakeError
from outbrake.formats.tracks import load_track
from outbrake.line.path import path_through
from outbrake.line.solve import METHODS, find_line
from outbrake.line.speed import lap_time, speed_profile
from outbrake.track.outline import Post

G = 9.81
CARS = ["gt", "formula", "touring", "rally", "kart", "rc", "point-mass"]
CIRCUITS = (
    "Austin BrandsHatch Budapest IMS Monza Norisring Oschersleben Shanghai Spa Spielberg Suzuka "
    "Zandvoort berlin_2018"
)


def points_of(line):
    return np.column_stack([line.path.x_m, line.path.y_m])


def radii_of(line):
    return np.hypot(line.path.x_m, line.path.y_m)


def wavy(make):
    return make.circle(90) * (1 + 0.25 * np.cos(3 * np.angle(make.circle(1))))


@pytest.fixture(scope="module")
def check(clearance):
    """Both methods give a legal line, and the minimum-time one is the faster."""

    def solve(track, car):
        fastest, smoothest = (find_line(track, car, m) for m in ("min-time", "min-curvature"))
        for line in fastest, smoothest:
            assert clearance(track, line.path) > 0.49 * car.width_m
        assert fastest.lap_time_s < smoothest.lap_time_s
        return fastest

    return solve


@pytest.fixture(scope="module")
def judge(shared):
    return runpy.run_path(str(shared / "tools" / "score_line.py"), run_name=__name__)


@pytest.mark.real_data
@pytest.mark.parametrize("name", CIRCUITS.split())
def test_real_circuits_match_the_best_known_laps(shared, judge, name):
    laps = csv.DictReader((shared / "anchors" / "line_laps.csv").read_text().splitlines())
    best_s = next(float(row["minimum_time_lap_s"]) for row in laps if row["track"] == name)
    file = shared / "data" / "tum-tracks" / f"{name}.csv"
    line = find_line(load_track(file), point_mass())
    score = judge["evaluate"](points_of(line).round(7), np.loadtxt(file, delimiter=","))
    assert score.lap_time < 1.0002 * best_s
    assert score.violation < 0.01
    assert line.lap_time_s == pytest.approx(score.lap_time, rel=1e-3)


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["Monza", "Oschersleben", "Spielberg"])
def test_model_circuits(shared, check, name):
    check(load_track(shared / "data" / "f1tenth" / f"{name}_centerline.csv"), load_envelope("rc"))


@pytest.mark.parametrize("car", CARS)
@pytest.mark.parametrize("name", ["oval", "figure_eight", "wide_hairpin", "open_road", "skid_pad"])
def test_awkward_tracks(inputs, check, name, car):
    check(load_track(inputs / f"{name}.csv"), load_envelope(car))


def test_a_tiny_circle_gets_small_steps(inputs, check):
    assert check(load_track(inputs / "tiny_circle.csv"), load_envelope("rc")).path.step_m < 0.3


def test_the_skid_pad_lap(inputs):
    line = find_line(load_track(inputs / "skid_pad.csv"), point_mass())
    assert line.lap_time_s == pytest.approx(11.99, abs=0.01)


def test_map_coordinates_change_nothing(inputs):
    near, far = (
        find_line(load_track(inputs / f"{name}.csv"), point_mass())
        for name in ("oval", "oval_far_origin")
    )
    assert far.lap_time_s == pytest.approx(near.lap_time_s, rel=1e-4)
    assert far.path.y_m.min() > 1e5


def test_the_same_bytes_every_time(make):
    first, second = (find_line(make.track(wavy(make), 5.0), point_mass()) for _ in range(2))
    assert points_of(first).tobytes() == points_of(second).tobytes()
    assert first.speed_mps.tobytes() == second.speed_mps.tobytes()


@given(st.integers(0, 10**6), st.sampled_from(CARS), st.booleans(), st.booleans())
def test_random_hilly_tracks(make, check, seed, car, closed, backwards):
    random = np.random.default_rng(seed)
    angle = np.angle(make.circle(1))
    waves = sum(random.normal() * 0.25 / k * np.cos(k * angle + k * seed) for k in range(2, 7))
    points = (make.circle(random.uniform(70, 160)) * np.exp(waves))[:: -1 if backwards else 1]

    def gradient(z):
        return 0.1 * np.cos(z.real / 40 + seed) + 0.1j * np.cos(z.imag / 25)

    track = make.track(points[: 360 if closed else 250], random.uniform(2, 6), closed, gradient)
    check(track, load_envelope(car))


def test_on_a_ring_the_inside_is_fastest_and_the_outside_least_curved(make):
    track = make.track(make.circle(60), 6.0)
    assert radii_of(find_line(track, make.car())) == pytest.approx(55, abs=0.02)
    assert radii_of(find_line(track, make.car(), "min-curvature")) == pytest.approx(65, abs=0.02)


def test_progressive_banking_draws_the_line_up(make):
    """The bank rises from nothing at the inside edge to 0.48 at the outside one."""
    track = make.track(make.circle(60), 6.0, gradient=lambda z: 0.04 * (abs(z) - 54) * z / abs(z))
    rise, mu = 0.04 * 11, 10 / G
    top_lane_s = 2 * np.pi * 65 / np.sqrt(G * 65 * (mu + rise) / (1 - mu * rise))
    line = find_line(track, make.car())
    assert radii_of(line).mean() > 63
    assert line.lap_time_s < 1.001 * top_lane_s


@pytest.mark.parametrize("effect", ["downforce", "hills", "surface", "diamond", "cornering drag"])
def test_a_line_that_knows_of_an_effect_beats_one_that_does_not(make, effect):
    track = plain_track = make.track(wavy(make), 6.0)
    car = plain_car = make.car(drive=5.0)
    if effect == "downforce":
        car = make.car(drive=5.0, lateral=10 + 0.01 * car.speeds_mps**2, downforce=0.01)
    elif effect == "hills":
        track = make.track(wavy(make), 6.0, gradient=lambda z: 0.2 * np.cos(z.real / 20) + 0j)
    elif effect == "surface":
        track = dataclasses.replace(track, sectors=track.sectors.copy())
        track.sectors["road"]["grip"][110:170] = 0.4
    elif effect == "diamond":
        car = make.car(drive=5.0, braking_exponent=1.0, traction_exponent=1.0)
    else:
        car = make.car(drive=5.0, cornering_drag=0.3)
    unaware = path_through(track, car, points_of(find_line(plain_track, plain_car)))
    unaware_s = lap_time(unaware, speed_profile(unaware, car))
    assert find_line(track, car).lap_time_s < 0.999 * unaware_s


def test_the_steering_lock_holds_where_the_road_allows(make, clearance):
    track = make.track(make.circle(10), 4.0)
    line = find_line(track, make.car(max_curvature=0.1))
    assert 0.095 < line.path.curvature.max() <= 0.1
    assert clearance(track, find_line(track, make.car(max_curvature=0.05)).path) > 0.98


def test_a_stage_runs_from_line_to_line_and_starts_straight(inputs):
    track = load_track(inputs / "open_road.csv")
    line, gates = find_line(track, point_mass()), track.gates()
    ahead = np.column_stack([gates["across_y"], -gates["across_x"]])
    for end in 0, -1:
        away = points_of(line)[end] - [gates["x"][end], gates["y"][end]]
        assert away @ ahead[end] == pytest.approx(0, abs=1e-4)
    road_heading = np.arctan2(ahead[0, 1], ahead[0, 0])
    assert line.path.heading_rad[0] == pytest.approx(road_heading, abs=0.01)
    assert line.speed_mps[0] == 0 < line.speed_mps[-1]


@pytest.mark.parametrize("method", METHODS)
def test_the_margin_is_kept_or_shrunk(make, clearance, method):
    for half_width, least, most in (5.0, 1.49, 1.52), (1.3, 1.2, 1.3):
        track = make.track(wavy(make), half_width)
        line = find_line(track, point_mass(), method, margin_m=0.5)
        assert least < clearance(track, line.path) < most


def test_smoothness_trades_time_for_gentler_steering(make):
    track = make.track(wavy(make), 5.0)
    sharp, smooth = (find_line(track, point_mass(), smoothness=value) for value in (1, 1000))
    jerks = [np.abs(np.diff(x.speed_mps**2 * x.path.curvature)).max() for x in (sharp, smooth)]
    assert jerks[1] < 0.6 * jerks[0]
    assert sharp.lap_time_s < smooth.lap_time_s < 1.02 * sharp.lap_time_s


def test_a_road_that_the_car_cannot_follow_is_refused(make):
    """Every gate is wide enough, but between them the corners of the edges are in the way."""
    track = make.track(make.circle(12, 12), 1.01, smooth=False)
    with pytest.raises(OutbrakeError, match=r"2\.00 m wide"):
        find_line(track, point_mass())


@pytest.mark.parametrize(
    "option", [{"method": "fastest"}, {"margin_m": -1.0}, {"smoothness": float("nan")}]
)
def test_bad_options_are_refused(make, option):
    with pytest.raises(OutbrakeError, match=next(iter(option))):
        find_line(make.track(make.circle(60), 6.0), point_mass(), **option)


@pytest.mark.parametrize("method", METHODS)
def test_a_slalom_is_threaded(make, method):
    posts = tuple(Post(at_m=60 * k, offset_m=(-1) ** k, radius_m=1.0) for k in range(1, 5))
    track = make.track(np.linspace(0, 300, 61) + 0j, 5.0, False, obstacles=posts)
    path = find_line(track, point_mass(), method).path
    for post in posts:
        assert np.hypot(path.x_m - post.at_m, path.y_m - post.offset_m).min() > 1.98
