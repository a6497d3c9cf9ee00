import json
import shutil
from typing import get_args

import numpy as np
import pytest
from PIL import Image

from outbrake.api import LINE_METHODS
from outbrake.cli import app
from outbrake.cli.line import Method
from outbrake.core.errors import OutbrakeError


@pytest.fixture
def outbrake(tmp_path, inputs, monkeypatch, capsys):
    shutil.copy(inputs / "oval.csv", tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        app(arguments.split(), result_action="return_value", exit_on_error=False)
        return capsys.readouterr().out

    return run


def test_the_command_offers_every_method():
    assert get_args(Method) == LINE_METHODS


def test_compare(outbrake, tmp_path):
    alone = json.loads(outbrake("line oval.csv --method apex -o apex.csv --json"))
    options = "--compare --generations 2 --points apex.csv --plot all.svg --json"
    rows = {row["method"]: row for row in json.loads(outbrake(f"line oval.csv {options}"))["lines"]}
    assert list(rows) == list(LINE_METHODS[:-1])
    assert rows["apex"]["lap_time_s"] == alone["lap_time_s"]
    assert rows["drawn"]["lap_time_s"] == pytest.approx(alone["lap_time_s"], abs=0.05)
    assert min(rows, key=lambda method: rows[method]["length_m"]) == "shortest"
    for method, row in rows.items():
        assert 0.98 < row["driven_lap_s"] / row["lap_time_s"] < 1.1 and row["solve_time_s"] > 0
        assert method in (tmp_path / "all.svg").read_text()


def test_an_envelope_is_compared_without_being_driven(outbrake):
    table = outbrake("line oval.csv --compare --car point-mass")
    assert "relaxation" in table and "genetic" not in table and " - " in table


def test_the_animation_moves_and_then_settles(outbrake, tmp_path):
    assert "relaxation" in outbrake("line oval.csv --animation springs.gif")
    with Image.open(tmp_path / "springs.gif") as animation:
        frames = []
        for index in 0, animation.n_frames - 2, animation.n_frames - 1:
            animation.seek(index)
            frames.append(np.asarray(animation.convert("L"), float)[50:])
        assert animation.n_frames > 20
    assert (np.abs(np.diff(frames, axis=0)) > 60).sum(axis=(1, 2)) @ [1, -3] > 500


def test_a_race_follows_a_method_or_a_file(outbrake, tmp_path):
    def reference_s(option):
        race = outbrake(f"race oval.csv --cars 2 --laps 1 --no-replay --json {option}")
        return json.loads(race)["reference_lap_s"]

    outbrake("line oval.csv --method min-curvature -o smooth.csv")
    usual_s, smooth_s = reference_s(""), reference_s("--line min-curvature")
    assert reference_s("--line min-time") == usual_s < smooth_s - 0.1
    assert reference_s("--line smooth.csv") == pytest.approx(smooth_s, abs=0.15)
    assert reference_s("--line refined") < usual_s

    header, *rows = (tmp_path / "smooth.csv").read_text().splitlines()
    (tmp_path / "wary.csv").write_text("\n".join([f"{header},trust", *(f"{r},0.8" for r in rows)]))
    assert reference_s("--line wary.csv") > smooth_s + 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("line oval.csv --compare -o line.csv", "Leave out"),
        ("line oval.csv --compare --generations 0", "generations"),
        ("line oval.csv --compare --points missing.csv", "missing.csv"),
        ("line oval.csv --method blend --animation a.gif", "--method relaxation"),
        ("line oval.csv --animation a.mp4", ".gif"),
        ("race oval.csv --line quickest", "no such file or line.*blend, genetic, refined"),
    ],
)
def test_bad_choices_are_refused_and_write_nothing(outbrake, tmp_path, arguments, message):
    with pytest.raises(OutbrakeError, match=message):
        outbrake(arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["oval.csv"]
