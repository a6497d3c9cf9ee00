"""Setups: their limits and files, their effect in TORCS, and their evolution."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbrake import OutbrakeError, load_car, race_torcs
from outbrake.bridges.torcs import tune
from outbrake.bridges.torcs.event import Entrant, Event
from outbrake.bridges.torcs.garage import Garage
from outbrake.bridges.torcs.genes import Genes
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.orders import PILOT_MODULE, Orders
from outbrake.bridges.torcs.stint import run_stint
from outbrake.formats.torcs.install import data_folder, installed

pytestmark = pytest.mark.skipif(
    not Path("/usr/games/torcs").exists(), reason="TORCS is not installed"
)


@pytest.fixture(scope="module")
def garage():
    return Garage("car1-trb1")


def setup_file(folder, section, entry):
    path = folder / "setup.xml"
    path.write_text(f'<params name="s">\n<section name="{section}">\n{entry}</section></params>')
    return path


def test_limits_are_the_tighter_of_car_and_category(garage):
    assert garage.allowed["Rear Wing/angle"][:3] == pytest.approx(np.radians([14, 0, 18]))
    assert garage.allowed["Gearbox/gears/6/ratio"][:3] == (0.77, 0.5, 5)  # the car says 0 to 5
    assert not garage.is_adjustable("Car/mass")


@given(st.data())
def test_every_genome_is_a_legal_setup_with_falling_gears(garage, data):
    genes = Genes(garage)
    size = len(genes.stock)
    genome = data.draw(st.lists(st.floats(0, 1), min_size=size, max_size=size))
    setup = garage.checked(genes.setup(np.array(genome)))
    gears = [setup[f"Gearbox/gears/{gear}/ratio"] for gear in range(1, 7)]
    assert gears == sorted(gears, reverse=True)


def test_every_car_has_a_genome_for_its_stock_setup():
    for car in installed("car"):
        garage = Garage(car)
        genes = Genes(garage)
        for key, value in genes.setup(genes.stock).items():
            assert value == pytest.approx(garage.allowed[key].stock, rel=1e-3, abs=1e-9), (car, key)


def test_a_setup_changes_the_car_that_the_pilot_believes_in(garage, tmp_path):
    _, car = garage.fit({"Rear Wing/angle": 0.0, "Rear Differential/ratio": 5.0}, tmp_path)
    stock = load_car("torcs:car1-trb1")
    wing_drag_area = 2 * 1.23 * 0.7 * math.sin(math.radians(14)) / 1.2
    assert stock.aero.drag_area_m2 - car.aero.drag_area_m2 == pytest.approx(
        wing_drag_area, rel=0.03
    )
    assert (car.drivetrain.final_drive, car.tyres) == (5.0, stock.tyres)


def test_torcs_accepts_setups_at_the_very_limits(garage):
    genes = Genes(garage)
    event = Event(track="g-track-1", laps=1, entrants=(Entrant(),))
    with Host(PILOT_MODULE) as host:
        setups = [genes.setup(np.full(len(genes.stock), end)) for end in (0.0, 1.0)]
        long, short = (run_stint(host, event, Orders(setup=one), None).own for one in setups)
    rolling_mps = 9152 * math.pi / 30 * 0.328 / (0.77 * 4.5 * 1.45)  # at the limiter in top gear
    assert short.top_speed_mps == pytest.approx(rolling_mps, rel=0.04)
    assert long.top_speed_mps != short.top_speed_mps


def test_a_robots_own_setup_is_held_to_the_limits_as_in_torcs(garage, caplog):
    setup = garage.read(data_folder() / "drivers/bt/2/default.xml")
    assert setup["Gearbox/gears/r/ratio"] == -3  # the file asks for -2
    assert "line 34: 'Gearbox/gears/r/ratio' should be from -6 to -3" in caplog.text


def test_no_setup_lightens_the_car(garage, tmp_path):
    path = setup_file(tmp_path, "Car", '<attnum name="mass" val="600"/>')
    assert garage.read(path) == {"Car/mass": 1150}
    with pytest.raises(OutbrakeError, match="from 1150 to 1150"):
        garage.checked({"Car/mass": 600})


@pytest.mark.parametrize(
    ("section", "entry", "said"),
    [
        ("Rear Wing", '<attnum name="angel" val="0.1"/>', "line 3.*mean 'Rear Wing/angle'"),
        ("Rear Wing", '<attnum name="angle" val="0,1"/>', "should be a number"),
        ("Rear Differential", '<attstr name="type" val="FREE"/>', "SPOOL or LIMITED SLIP"),
        ("Rear Wing", "", "changes nothing"),
    ],
)
def test_useless_setups_are_refused(garage, tmp_path, section, entry, said):
    with pytest.raises(OutbrakeError, match=said):
        garage.read(setup_file(tmp_path, section, entry))


def test_a_car_with_too_little_fuel_runs_dry(tmp_path):
    path = setup_file(tmp_path, "Car", '<attnum name="initial fuel" unit="l" val="1.5"/>')
    race = race_torcs("g-track-1", laps=4, practice=4, setup=path, record=False)
    assert (race.finished, race.retired) == (False, "out of fuel")
    assert race.practice.finished  # where none is burnt


def test_tuning_finds_a_faster_setup_that_can_be_used_again(tmp_path, monkeypatch):
    monkeypatch.setattr(tune, "POPULATION", 4)
    monkeypatch.setattr(tune, "FINALISTS", 2)
    tuned = race_torcs("g-track-1", laps=2, tune=True, generations=2, record=False)
    assert tuned.best_lap_s == tuned.tuning.tuned_lap_s < 0.98 * tuned.tuning.stock_lap_s
    tuned.write_setup(tmp_path / "setup.xml")
    again = race_torcs("g-track-1", laps=2, setup=tmp_path / "setup.xml", record=False)
    assert again.lap_times_s == tuned.lap_times_s
    longer = race_torcs("g-track-1", laps=8, setup=tmp_path / "setup.xml")
    assert longer.finished
    assert longer.replay.frames[-1, 0].fuel < 3
