"""The pilot in stock TORCS, from Python and from the command."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely

import outbrake
from outbrake import OutbrakeError, race_torcs
from outbrake.formats.learned_car import write_learned_car

pytestmark = pytest.mark.skipif(
    not Path("/usr/games/torcs").exists(), reason="TORCS is not installed"
)


def command(*arguments, cwd):
    line = [sys.executable, "-m", "outbrake", "torcs", *arguments]
    return subprocess.run(line, cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def duel():
    return race_torcs("torcs:g-track-1", laps=3, opponents="berniw", grid=1, practice=2)


def test_the_pilot_outpaces_a_robot_in_the_same_car(duel):
    ours, robot = sorted(duel.field, key=lambda one: one.grid)
    assert (ours.driver, ours.car, robot.car) == ("Outbrake", "car1-trb1", "car1-trb1")
    assert duel.practice.best_lap_s < 0.96 * robot.best_lap_s
    assert (duel.finished, duel.damage < 1000, duel.practice.laps) == (True, True, 2)


def test_the_race_starts_afresh_after_practice(duel):
    start = duel.replay.frames[0, 0]
    assert (start.fuel, start.damage) == (pytest.approx(94, abs=0.1), 0)


def test_senses_agree_with_one_another(duel):
    """A wrong sign or unit would break these laws of motion."""
    log = duel.log[duel.log["speed"] > 20]
    assert np.median(log["wheel_speeds"] / log["speed"][:, None]) == pytest.approx(1, abs=0.02)
    turning, gaining = log["yaw_rate"] * log["speed"], np.gradient(log["speed"], log["time"])
    assert np.polyfit(turning, log["lateral_accel"], 1)[0] == pytest.approx(1, abs=0.15)
    assert np.polyfit(gaining, log["long_accel"], 1)[0] == pytest.approx(1, abs=0.15)
    outside_lead = log["wheel_speeds"][:, 1] - log["wheel_speeds"][:, 0]
    assert np.median(outside_lead[turning > 5]) > 0
    assert 8000 < log["rpm"].max() < 9600


def test_the_recording_is_on_our_track_and_keeps_torcs_time(duel):
    frames, gates = duel.replay.frames, duel.replay.track.gates()
    centre = shapely.LineString(np.column_stack([gates["x"], gates["y"]]))
    for standing in duel.field:
        own = frames[: round(10 * standing.time_s) + 2, standing.grid - 1]
        points = shapely.points(own["x"], own["y"])
        assert shapely.distance(points, centre).max() < duel.replay.track.width_m / 2 + 1
        travelled = np.hypot(np.diff(own["x"]), np.diff(own["y"]))
        assert np.quantile(np.abs(10 * travelled - own["speed"][1:]), 0.95) < 1.5
        flag_s = np.interp(3 * centre.length, own["distance"], np.arange(len(own)) / 10)
        assert flag_s == pytest.approx(standing.time_s, abs=0.05)


def test_technique_can_be_changed(duel):
    timid = race_torcs("g-track-1", laps=2, technique={"pace": 0.7}, record=False)
    assert timid.best_lap_s > 1.05 * duel.practice.best_lap_s
    assert timid.replay is None


def test_the_command_prints_json_and_writes_its_files(tmp_path):
    done = command(
        "race", "Michigan", "--laps", "2", "--telemetry", "t.csv", "--json", cwd=tmp_path
    )
    summary = json.loads(done.stdout)
    assert summary["best_lap_s"] == summary["lap_times_s"][1] < 36.7  # the best robot's lap
    assert summary["damage"] == summary["results"][0]["damage"] == 0
    assert "Outbrake" in (tmp_path / "replay.html").read_text()
    with (tmp_path / "t.csv").open() as file:
        assert {row["lap"] for row in csv.DictReader(file)} == {"1", "2"}


def test_a_learned_profile_can_be_raced(tmp_path):
    learned = outbrake.learn_torcs_car("michigan")
    assert learned.steering_lock_deg == pytest.approx(21, rel=0.25)
    assert len(learned.shift_speeds_mps) == 5
    write_learned_car(learned, tmp_path / "car.toml")
    race = race_torcs("michigan", laps=3, profile=tmp_path / "car.toml", record=False)
    assert race.best_lap_s < 40


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"track": "forsa"}, "Did you mean forza"),
        ({"car": "gt"}, "no such car"),
        ({"laps": 0}, "laps should be"),
        ({"practice": -1}, "practice should be"),
        ({"grid": 2}, "no place 2"),
        ({"laps": 1000, "opponents": "all"}, "too long to record"),
        ({"technique": {"bravery": 2}}, "no 'bravery'"),
        ({"tune": True, "setup": {}}, "give no setup"),
        ({"profile": "absent.toml"}, "absent.toml: cannot be read"),
    ],
)
def test_bad_requests_are_refused(options, said):
    with pytest.raises(OutbrakeError, match=said):
        race_torcs(**{"track": "forza", **options})


def test_the_command_without_torcs_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCS_LIB", str(tmp_path))
    done = command("race", "forza", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (1, "", [])
    assert "apt-get install torcs" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_track_file_outside_torcs_is_not_taken_for_its_namesake(tmp_path):
    with pytest.raises(OutbrakeError, match=r"forza\.xml: TORCS races only its installed tracks"):
        race_torcs(tmp_path / "forza.xml")
