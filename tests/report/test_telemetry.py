import csv
import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outbrake.race.recording import STATE_NAMES
from outbrake.report.telemetry import FURTHER_COLUMNS, write_telemetry

CONTRACT = ["time_s", "car", "x_m", "y_m", "heading_rad", "speed_mps", "lap", "state"]


def written_columns(result, path):
    write_telemetry(result, path)
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, map(np.array, zip(*rows, strict=True)), strict=True))


def test_every_frame_is_written_in_world_coordinates(race, tmp_path, monkeypatch):
    monkeypatch.setattr("outbrake.report.telemetry.ROWS_PER_BATCH", 1000)
    far = dataclasses.replace(race, origin_m=(-512_345.678, 5_432_109.876))
    columns, frames = written_columns(far, tmp_path / "t.csv"), race.frames.ravel()
    assert list(columns)[: len(CONTRACT)] == CONTRACT
    frame, car = np.divmod(np.arange(len(frames)), len(race.results))
    expected = [
        ("time_s", frame / 10, 2),
        ("car", car + 1, 0),
        ("x_m", frames["x"].astype(float) + far.origin_m[0], 3),
        ("y_m", frames["y"].astype(float) + far.origin_m[1], 3),
        ("heading_rad", frames["heading"], 4),
        ("speed_mps", frames["speed"], 3),
        ("lap", frames["lap"], 0),
        *((name, frames[field], decimals) for name, field, decimals in FURTHER_COLUMNS),
    ]
    for name, values, decimals in expected:
        assert np.abs(columns[name].astype(float) - values).max() < 0.501 * 10**-decimals, name
    assert columns["state"].tolist() == [STATE_NAMES[state] for state in frames["state"]]
    watched = ["" if rival < 0 else str(rival + 1) for rival in frames["watching"]]
    assert columns["watching_car"].tolist() == watched


@given(st.lists(st.floats(-1e9, 1e9, width=32), min_size=6, max_size=6))
def test_numbers_read_as_python_would_print_them(race, tmp_path_factory, speeds):
    frames = race.frames[:1].copy()
    frames["speed"][0] = speeds
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    columns = written_columns(dataclasses.replace(race, frames=frames), path)
    assert columns["speed_mps"].tolist() == [f"{speed:z.3f}" for speed in speeds]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_what_is_not_a_number_is_an_empty_cell(race, tmp_path, value):
    frames = race.frames[:1].copy()
    frames["target_speed"][0, :2] = [value, 7.5]
    columns = written_columns(dataclasses.replace(race, frames=frames), tmp_path / "t.csv")
    assert columns["target_speed_mps"][:2].tolist() == ["", "7.50"]
