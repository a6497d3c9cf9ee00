import numpy as np
import pytest
from outside import SURPRISES, drive_laps, informed_lap_s, surprised
from proving import altered

from outbrake import OutbrakeError, load_car, load_envelope, load_track
from outbrake.formats.learned_car import read_learned_car, write_learned_car
from outbrake.pilot.explorer import Explorer
from outbrake.pilot.pilot import Pilot


@pytest.fixture(scope="module")
def track():
    return load_track("corkwood")


@pytest.mark.parametrize("surprise", SURPRISES)
def test_a_car_that_is_not_as_described(track, surprise):
    real, delay_ticks = surprised(load_car(), surprise)
    laps, off_road_s = drive_laps(Pilot(track, load_car()), real, 4, delay_ticks=delay_ticks)
    assert off_road_s == 0
    assert laps[-1] < 1.04 * informed_lap_s(track, real, 4)


@pytest.mark.parametrize(("name", "delay_ticks"), [("gt", 0), ("formula", 0), ("touring", 3)])
def test_an_unknown_car_is_identified(track, name, delay_ticks, tmp_path):
    car, truth = load_car(name), load_envelope(name)
    explorer = Explorer(track, car.body.length_m, car.body.width_m)
    drive_laps(explorer, car, 100, delay_ticks=delay_ticks, seconds=127)
    assert explorer.done
    write_learned_car(explorer.car, tmp_path / "car.toml")
    learned = read_learned_car(tmp_path / "car.toml")
    assert learned == explorer.car

    assert learned.delay_s == pytest.approx(delay_ticks / 50, abs=0.021)
    assert learned.steering_lock_deg == pytest.approx(car.body.steering_lock_deg, rel=0.25)
    assert len(learned.shift_speeds_mps) == len(car.drivetrain.gears) - 1
    assert learned.front_drive == (car.drivetrain.driven == "front")
    envelope = learned.envelope()
    for table, tolerance in ("lateral", 0.08), ("braking", 0.08), ("drive", 0.15):
        found, true = (np.interp(30, e.speeds_mps, getattr(e, table)) for e in (envelope, truth))
        assert found == pytest.approx(true, rel=tolerance), table
    laps, off_road_s = drive_laps(Pilot(track, learned), car, 3)
    assert off_road_s == 0 and laps[-1] < 1.03 * informed_lap_s(track, car, 3)


def test_practice_finds_grip_that_the_data_hides_and_the_lessons_carry_over(track):
    real = load_car()
    believed = altered("gt", tyres={"grip_front": 1.2, "grip_rear": 1.27})
    pilot = Pilot(track, believed, practising=True)
    pilot.technique.learning_rate = pilot.memory.learned_grip = 0  # leave it all to practice
    laps, _ = drive_laps(pilot, real, 10)
    assert laps[-1] < 0.95 * laps[1]

    racer = Pilot(track, believed, lessons=pilot.lessons)
    racer.technique.learning_rate = 0
    raced, off_road_s = drive_laps(racer, real, 2)
    assert off_road_s == 0 and raced[-1] == pytest.approx(laps[-1], rel=0.015)


def test_a_bad_profile_is_refused_with_its_place(tmp_path):
    (tmp_path / "car.toml").write_text("length_m = -1")
    with pytest.raises(OutbrakeError, match=r"car\.toml: length_m"):
        read_learned_car(tmp_path / "car.toml")
