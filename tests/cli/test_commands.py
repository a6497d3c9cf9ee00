import csv
import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def outbrake(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "outbrake", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


def test_a_race_with_no_arguments(outbrake, tmp_path):
    done = outbrake("race")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("%") == 20 and "did not finish" not in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["replay.html"]


def test_race_json_and_telemetry(outbrake, tmp_path, inputs):
    options = "--car touring --cars 4 --laps 2 --seed 5 --level 104 --grid reversed --threads 1"
    outputs = "--no-replay --telemetry T.csv --plot race.png --json"
    race = json.loads(
        outbrake("race", inputs / "oval.csv", *options.split(), *outputs.split()).stdout
    )
    assert race["car_seconds"] > 8 * race["reference_lap_s"] and race["sim_cpu_s"] > 0
    for result in race["results"]:
        assert result["finished"] and (result["length_m"], result["width_m"]) == (4.4, 1.9)
        assert result["time_s"] == pytest.approx(sum(result["lap_times_s"]))
    with (tmp_path / "T.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["car"] for row in rows} == {str(result["car"]) for result in race["results"]}
    assert {row["lap"] for row in rows} == {"1", "2"}
    assert len(rows) == 10 * race["car_seconds"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["T.csv", "race.png"]


def test_line(outbrake, tmp_path, inputs):
    done = outbrake("line", inputs / "skid_pad.csv", "--car", "point-mass", "-o", "L.csv", "--json")
    line = np.genfromtxt(tmp_path / "L.csv", delimiter=",", names=True)
    assert json.loads(done.stdout)["lap_time_s"] == pytest.approx(11.99, abs=0.02)
    assert np.hypot(line["x_m"], line["y_m"]) == pytest.approx(50, abs=0.08)
    assert line["speed_mps"] == pytest.approx((1.4 * 9.81 * 50) ** 0.5, rel=0.01)
    assert line["s_m"][-1] == pytest.approx(313, abs=1.5)


def test_track(outbrake, inputs):
    track = json.loads(outbrake("track", inputs / "oval.csv", "--json").stdout)
    assert track["closed"] and round(track["length_m"]) == 491 and len(track["corners"]) == 2
    assert "a stage of 218 m" in outbrake("track", inputs / "open_road.csv").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("race missing.csv --replay keep.html", "missing.csv"),
        ("race oval_nan.csv --replay keep.html", "line 32"),
        ("line oval_pinched.csv -o keep.html --format csv", "1.80 m wide"),
        ("race oval.csv --car keep.html --no-replay", "not valid TOML"),
        ("race oval.csv --cars 0 --replay keep.html", "cars"),
        ("race oval.csv --cars many", "many"),
        ("race oval.csv --replay keep.html --telemetry nowhere/T.csv", "nowhere"),
        ("line oval.csv -o oval.csv", "already uses"),
        ("line oval.csv -o keep.html --plot line.bmp", ".png"),
    ],
)
def test_bad_input_is_explained_and_damages_nothing(outbrake, tmp_path, inputs, arguments, message):
    for name in "oval.csv", "oval_nan.csv", "oval_pinched.csv":
        (tmp_path / name).write_bytes((inputs / name).read_bytes())
    (tmp_path / "keep.html").write_text("<precious>")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = outbrake(*arguments.split(), "--json")
    assert done.returncode in (1, 2) and not done.stdout
    assert message in done.stderr and "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
