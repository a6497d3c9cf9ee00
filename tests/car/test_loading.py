import re

import pytest
from proving import CARS

from outbrake import OutbrakeError, load_car, load_envelope
from outbrake.car.loading import BUNDLED

GT = (BUNDLED / "gt.toml").read_text()


@pytest.mark.parametrize("name", CARS)
def test_outline_fills_the_body(name):
    car = load_car(name.upper())
    xs, ys = zip(*car.shape_m, strict=True)
    assert max(xs) - min(xs) == pytest.approx(car.body.length_m)
    assert 0.9 * car.body.width_m < max(ys) - min(ys) <= car.body.width_m


def test_a_windows_copy_is_the_same_car(tmp_path):
    path = tmp_path / "car.toml"
    path.write_bytes(b"\xef\xbb\xbf" + GT.replace("\n", "\r\n").encode())
    assert load_car(path) == load_car("gt")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mass_kg = 1300", 'mass_kg = "heavy"', "body.mass_kg should be a valid number"),
        ("mass_kg = 1300", "mass_kg = -5", "body.mass_kg should be greater"),
        ("mass_kg = 1300", "mass_kg = nan", "body.mass_kg should be a finite number"),
        ("mass_kg = 1300", "", "body.mass_kg is missing"),
        ("mass_kg = 1300", "mass_kg = 1300\nmas = 1", "body.mas is not a known key"),
        ("mass_kg = 1300", "mass_kg = 13 00", "line 10"),
        ("wheelbase_m = 2.7", "wheelbase_m = 7", "wheelbase_m longer"),
        ("[280, 440,", "[440,", "7 rpm values but 6 torque_nm"),
        ("[3.0, 2.2,", "[2.2, 3.0,", "gears that fall"),
        ("[1200, 3000,", '[1200, "x",', "engine.rpm[2]"),
        ("format_version = 1", "format_version = 2", "format_version"),
        (GT, "", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, old, new, message):
    path = tmp_path / "car.toml"
    path.write_text(GT.replace(old, new))
    with pytest.raises(OutbrakeError, match=rf"car\.toml.*{re.escape(message)}"):
        load_car(path)


def test_a_car_too_weak_to_move_is_refused(tmp_path):
    path = tmp_path / "car.toml"
    path.write_text(GT.replace("[280, 440, 520, 550, 530, 470, 425]", "[1, 1, 1, 1, 1, 1, 1]"))
    with pytest.raises(OutbrakeError, match="cannot move"):
        load_envelope(path)


def test_an_unknown_name_lists_the_bundled_cars():
    with pytest.raises(OutbrakeError, match=r"Did you mean formula\?.*touring"):
        load_car("formla")
