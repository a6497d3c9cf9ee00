import math
import shutil

import numpy as np
import pytest

import outbrake
from outbrake import OutbrakeError
from outbrake.formats.torcs.install import installed

needs_torcs = pytest.mark.skipif(not installed("car"), reason="TORCS is not installed")

INI = """[GENERAL_OPTIONS]
# a comment with 100%
ggv_file="ggv.csv"
veh_params = {"v_max": 60.0, "length": 4.0, "width": 1.8,
              "mass": 800, "dragcoeff": 0.0, "curvlim": 0.2, "g": 9.81}
vel_calc_opts = {"dyn_model_exp": 1.5, "vel_profile_conv_filt_window": null}
[OPTIMIZATION_OPTIONS]
optim_opts_mincurv={"width_opt": 3.0}
"""
FILES = {
    "racecar.ini": INI,
    "ggv.csv": "# v_mps,ax_max_mps2,ay_max_mps2\n0,9,10\n80,13,10\n",
    "ax_max_machines.csv": "# v_mps,ax_max_machines_mps2\n0,6\n30,6\n70,2\n",
}


@pytest.fixture
def vehicle(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("name", ["", *FILES])
def test_tum_vehicle_from_any_file_or_the_folder(vehicle, name):
    envelope = outbrake.load_envelope(vehicle / name)
    assert (envelope.top_speed_mps, envelope.width_m, envelope.max_curvature) == (60, 3, 0.2)
    assert envelope.braking_exponent == envelope.traction_exponent == 1.5
    last = [envelope.lateral[-1], envelope.braking[-1], envelope.drive[-1], envelope.drive[0]]
    assert last == pytest.approx([10, 12, 3, 6])


def test_tum_files_are_found_as_its_repository_keeps_them(vehicle):
    for name in FILES:
        folder = vehicle / ("params" if name.endswith("ini") else "inputs/veh_dyn_info")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.move(vehicle / name, folder)
    for source in ("", "params/racecar.ini", "inputs/veh_dyn_info/ggv.csv"):
        assert outbrake.load_envelope(vehicle / source).top_speed_mps == 60


def test_tum_vehicle_laps_a_circle_at_its_lateral_limit(vehicle):
    ring = "format_version = 1\nwidth_m = 10\npieces = [{ left_deg = 360, radius_m = 60 }]"
    (vehicle / "ring.toml").write_text(ring)
    line = outbrake.find_line(vehicle / "ring.toml", vehicle)
    assert line.lap_time_s == pytest.approx(math.tau * math.sqrt((55 + 1.5) / 10), rel=2e-3)
    with pytest.raises(OutbrakeError, match="only a grip envelope"):
        outbrake.load_car(vehicle)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("racecar.ini", '"mass": 800', '"mass": -1', r"veh_params\.mass"),
        ("racecar.ini", '"mass": 800', "mass: 800", "veh_params is not valid JSON"),
        ("racecar.ini", "[GENERAL_OPTIONS]", "", "not a valid INI"),
        ("racecar.ini", '"ggv.csv"', '"../up/wet.csv"', "also needs 'wet.csv'"),
        ("ggv.csv", "80,13", "0,13", r"ggv\.csv, line 3"),
        ("ggv.csv", "0,9", "0,-9", r"ggv\.csv, line 2"),
        ("ax_max_machines.csv", "30,6", "30,x", r"machines\.csv, line 3"),
    ],
)
def test_tum_faults_are_named(vehicle, name, old, new, message):
    (vehicle / name).write_text(FILES[name].replace(old, new))
    with pytest.raises(OutbrakeError, match=message):
        outbrake.load_envelope(vehicle)


def test_a_folder_does_not_hide_a_bundled_car(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gt").mkdir()
    assert outbrake.load_car("gt").name == "GT"


@pytest.mark.real_data
def test_real_tum_vehicle(shared):
    envelope = outbrake.load_envelope(shared / "data/tum-vehicle")
    assert (envelope.top_speed_mps, envelope.width_m, envelope.drive[0]) == (70, 3.4, 5.3)
    assert envelope.drag[-1] == pytest.approx(0.75 * 70**2 / 1200)


@needs_torcs
def test_torcs_car_has_the_figures_of_torcs_physics():
    car = outbrake.load_car("torcs:car1-trb1")
    assert (car.body.mass_kg, car.body.length_m, car.engine.tank_kg) == (1150, 4.52, 94)
    assert car.body.wheelbase_m == pytest.approx(2.64)
    assert car.drivetrain.gears == (3.0, 1.9, 1.4, 1.1, 0.9, 0.77)
    assert car.engine.inertia_kgm2 == 0.2  # from its category's file
    watts = np.multiply(car.engine.rpm, car.engine.torque_nm) * math.tau / 60
    assert watts.max() == pytest.approx(405e3, rel=0.005)
    assert car.brakes.torque_nm == pytest.approx(2 * (5950 + 2200), rel=0.005)
    assert 1.225 / 2 * car.aero.drag_area_m2 == pytest.approx(0.433 + 0.240, rel=0.005)
    assert 1.225 / 2 * car.aero.downforce_area_m2 == pytest.approx(0.96 + 1.96, rel=0.005)


@needs_torcs
def test_every_torcs_car_races():
    track = outbrake.load_track("torcs:g-track-1")
    for path in installed("car").values():
        (result,) = outbrake.run_race(track, path, cars=1, laps=1, record=False).results
        assert (result.finished, result.off_track_s) == (True, 0), path


@needs_torcs
def test_torcs_car_away_from_torcs(tmp_path, monkeypatch):
    text = installed("car")["p406"].read_text()
    with pytest.raises(OutbrakeError, match="not a TORCS car"):
        outbrake.load_car(installed("track")["forza"])
    monkeypatch.setenv("TORCS_DATA", str(tmp_path))
    (tmp_path / "own.xml").write_text(text)
    assert outbrake.load_car(tmp_path / "own.xml").drivetrain.driven == "front"
    (tmp_path / "own.xml").write_text(text.replace('"data points"', '"points"'))
    with pytest.raises(OutbrakeError, match=r"line \d+: section 'Engine' needs two or more"):
        outbrake.load_car(tmp_path / "own.xml")
