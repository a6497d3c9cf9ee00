import numpy as np
import pytest
from proving import CARS

from outbrake import OutbrakeError, load_track, run_race

CIRCUITS = [
    *["Austin", "BrandsHatch", "Budapest", "IMS", "Monza", "Norisring", "Oschersleben"],
    *["Shanghai", "Spa", "Spielberg", "Suzuka", "Zandvoort", "berlin_2018"],
]


def assert_a_proper_race(race, slowest=1.15):
    """Everyone finishes with little harm, and not by crawling."""
    assert all(result.finished for result in race.results)
    assert np.mean([result.damage for result in race.results]) < 0.02
    best_laps = [min(result.lap_times_s) for result in race.results]
    assert np.median(best_laps) < slowest * race.reference_lap_s


@pytest.mark.real_data
@pytest.mark.parametrize("circuit", CIRCUITS)
def test_twenty_cars_finish_on_a_real_circuit(shared, circuit):
    assert_a_proper_race(run_race(shared / f"data/tum-tracks/{circuit}.csv", record=False))


@pytest.mark.parametrize("car", CARS)
@pytest.mark.parametrize("track", ["highmoor", "corkwood", "thunderbowl", "pinecrest"])
def test_every_bundled_car_races_on_every_bundled_track(track, car):
    assert_a_proper_race(run_race(track, car, cars=10, laps=2, record=False), slowest=1.2)


@pytest.mark.parametrize(
    ("name", "car", "cars"),
    [
        ("wide_hairpin", "gt", 10),
        ("figure_eight", "formula", 20),
        ("open_road", "rally", 4),
        ("tiny_circle", "rc", 4),
        ("oval", "kart", 20),
    ],
)
def test_awkward_tracks(inputs, name, car, cars):
    race = run_race(inputs / f"{name}.csv", car, cars=cars)
    assert_a_proper_race(race, slowest=1.4)
    travelled = np.diff(race.frames["distance"], axis=0)
    assert np.abs(travelled).max() < 2 * race.track.width_m  # nobody jumps to another leg


def test_map_coordinates_change_nothing(inputs):
    near, far = (run_race(inputs / name, cars=1) for name in ("oval.csv", "oval_far_origin.csv"))
    assert far.results[0].lap_times_s == pytest.approx(near.results[0].lap_times_s, rel=1e-3)
    assert far.origin_m == pytest.approx((690940, 5333960))


def test_results_agree_with_the_recording(inputs):
    race = run_race(inputs / "oval.csv", cars=8, laps=4, grid="random")
    times = [result.time_s for result in race.results]
    assert times == sorted(times)
    assert sorted(result.grid for result in race.results) == list(range(1, 9))
    for result in race.results:
        frames = race.frames[:, result.car - 1]
        start = race.grid[result.grid - 1]
        assert frames["x"][0] + race.origin_m[0] == pytest.approx(start.x_m, abs=1e-3)
        # The oval's start line is x = -60 on its southern straight.
        x, y = frames["x"] + race.origin_m[0], frames["y"] + race.origin_m[1]
        crossings = np.flatnonzero((x[:-1] < -60) & (x[1:] >= -60) & (y[1:] < 0))[1:5]
        assert np.cumsum(result.lap_times_s) == pytest.approx(crossings / 10 + 0.05, abs=0.1)


@pytest.mark.parametrize("level", [100, 104, 125, 150])
@pytest.mark.parametrize(("track", "car"), [("corkwood", "gt"), ("thunderbowl", "kart")])
def test_level_is_a_percentage_of_the_reference_lap(track, car, level):
    race = run_race(track, car, cars=1, laps=2, level=level, record=False)
    achieved = 100 * race.results[0].lap_times_s[1] / race.reference_lap_s
    assert achieved == pytest.approx(level, abs=0.5)


def test_a_reversed_grid_puts_the_winner_of_the_usual_one_last():
    usual, turned = (
        run_race("highmoor", cars=6, laps=1, grid=grid, record=False)
        for grid in ("fastest-first", "reversed")
    )
    slots = {result.car: result.grid for result in usual.results}
    assert {result.car: 7 - result.grid for result in turned.results} == slots


def test_a_race_longer_than_a_tank_is_finished():
    race = run_race("thunderbowl", "kart", cars=2, laps=100, record=False)
    assert_a_proper_race(race)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cars": 0}, "cars"),
        ({"laps": -1}, "laps"),
        ({"level": 50}, "level"),
        ({"grid": "x"}, "grid"),
        ({"cars": 60, "laps": 9000}, "too long to record"),
    ],
)
def test_impossible_settings_are_refused(options, message):
    with pytest.raises(OutbrakeError, match=message):
        run_race(load_track("thunderbowl"), **options)
