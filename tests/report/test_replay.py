"""The replay as a file."""

import dataclasses
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from outbrake.core.errors import OutbrakeError
from outbrake.formats.tracks import load_track
from outbrake.report.bridges import find_bridges
from outbrake.report.replay import write_replay
from outbrake.report.telemetry import write_telemetry

LONGEST_RACE_FRAMES = 1_700_000  # 20 cars for 50 laps of a 7 km circuit


def repeated(race, times):
    return dataclasses.replace(race, frames=np.tile(race.frames, (times, 1)))


def test_the_longest_race_would_fit_in_40_mb(race, tmp_path):
    # The compressor looks only for runs, so it gains nothing from the repeat.
    once, twice = tmp_path / "once.html", tmp_path / "twice.html"
    write_replay(race, once)
    write_replay(repeated(race, 2), twice)
    bytes_per_frame = (twice.stat().st_size - once.stat().st_size) / race.frames.size
    assert 2 < bytes_per_frame < 40e6 / LONGEST_RACE_FRAMES


@pytest.mark.parametrize("write", [write_replay, write_telemetry])
def test_writing_takes_less_memory_than_the_recording(race, tmp_path, write):
    long_race = repeated(race, 20)
    tracemalloc.start()
    write(long_race, tmp_path / "long")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.6 * long_race.frames.nbytes


@pytest.mark.parametrize("write", [write_replay, write_telemetry])
def test_an_unrecorded_race_is_refused_and_the_old_file_kept(race, tmp_path, write):
    path = tmp_path / "old"
    path.write_text("precious")
    with pytest.raises(OutbrakeError, match="old: the race has no frames"):
        write(dataclasses.replace(race, frames=race.frames[:0]), path)
    assert path.read_text() == "precious"


@pytest.mark.parametrize("write", [write_replay, write_telemetry])
def test_a_missing_folder_is_named(race, tmp_path, write):
    with pytest.raises(OutbrakeError, match=r"nowhere.*cannot be written"):
        write(race, tmp_path / "nowhere" / "race")


def test_the_same_race_gives_the_same_page(race, tmp_path):
    write_replay(race, tmp_path / "a.html")
    write_replay(dataclasses.replace(race, sim_cpu_s=99.0), tmp_path / "b.html")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_replays_do_not_load_matplotlib():
    script = "import sys, outbrake.report.replay; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_figure_of_eight_has_one_bridge_and_an_oval_none(inputs):
    track = load_track(inputs / "figure_eight.csv")
    (bridge,) = find_bridges(track)
    gates = track.gates()
    over, under = (
        [np.interp(at_m, gates["s"], gates[axis]) for axis in "xy"]
        for at_m in (bridge.over_m, bridge.under_m)
    )
    assert over == pytest.approx(under, abs=0.1)
    assert abs(bridge.over_m - bridge.under_m) == pytest.approx(track.length_m / 2, rel=0.02)
    assert find_bridges(load_track(inputs / "oval.csv")) == []
