import dataclasses

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread

from outbrake.core.errors import OutbrakeError
from outbrake.race.run import run_race
from outbrake.report.plots import places_by_lap, plot_line, plot_race, plot_track

PLOTS = {
    "track": lambda result, path: plot_track(result.track, path),
    "line": lambda result, path: plot_line(result.track, result.line, path),
    "race": plot_race,
}


def svg_text(plot, result, path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plot(result, path)
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("plot", "suffix", "start"),
    [("track", "PNG", b"\x89PNG"), ("line", "pdf", b"%PDF"), ("race", "svg", b"<?xml")],
)
def test_the_suffix_chooses_the_format(race, tmp_path, plot, suffix, start):
    path = tmp_path / f"plot.{suffix}"
    PLOTS[plot](race, path)
    assert path.read_bytes().startswith(start)


@pytest.mark.parametrize("name", ["plot.bmp", "plot"])
def test_another_suffix_is_refused(race, tmp_path, name):
    with pytest.raises(OutbrakeError, match=r"must end in \.png, \.svg or \.pdf"):
        plot_track(race.track, tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("plot", PLOTS)
def test_names_stay_text(renamed, tmp_path, plot):
    text = svg_text(PLOTS[plot], renamed("$\\oops{$ <b>\0鈴鹿"), tmp_path / "plot.svg")
    assert "$\\oops{$ &lt;b&gt; 鈴鹿" in text


def test_every_car_is_in_the_race_plot(race, tmp_path):
    plot_race(race, tmp_path / "race.png")
    pixels = np.rint(255 * imread(tmp_path / "race.png")[..., :3])
    for car in race.results:
        assert (pixels == list(bytes.fromhex(car.colour[1:]))).all(axis=-1).sum() > 500


def test_places_run_from_the_grid_to_the_result(unfinished):
    places = places_by_lap(unfinished.results)
    for place, car in enumerate(unfinished.results, start=1):
        assert places[car.car][0] == car.grid
        assert places[car.car][2:] == ([place] if car.finished else [])


def test_a_race_in_which_nobody_ends_a_lap(race, tmp_path):
    stuck = [
        dataclasses.replace(car, finished=False, time_s=None, lap_times_s=())
        for car in race.results
    ]
    result = dataclasses.replace(race, results=tuple(stuck))
    assert svg_text(plot_race, result, tmp_path / "race.svg").count("(DNF)") == len(stuck)


def test_a_stage_shows_its_finish_and_its_hills(tmp_path):
    stage = run_race("pinecrest", "rally", cars=1, record=False)
    text = svg_text(PLOTS["track"], stage, tmp_path / "stage.svg")
    assert ">Finish<" in text
    assert ">Height (m)<" in text
