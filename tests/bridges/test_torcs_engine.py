"""The host of TORCS's engine, against TORCS's own program and with robots that misbehave."""

import json
import math
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from outbrake import OutbrakeError
from outbrake.bridges.torcs.event import Entrant, Event
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.install import choose_opponents, folders

PROGRAM = Path("/usr/games/torcs")
pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="TORCS is not installed")

SOLO = Event(track="g-track-1", laps=1, entrants=(Entrant(),))


@pytest.fixture(scope="module")
def host():
    with Host("torcs_robots") as host:
        yield host


def test_hosted_robots_race_exactly_as_in_torcs_itself(host, tmp_path):
    robots = choose_opponents(["berniw, inferno", "berniw"], "car1-trb1")
    field, home = host.run(Event(track="g-track-1", laps=2, entrants=robots), time_limit_s=120)
    environment = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    subprocess.run([PROGRAM, "-r", home / "race.xml"], env=environment, capture_output=True)
    (file,) = tmp_path.glob(".torcs/results/race/*.xml")
    rows = ElementTree.parse(file).findall(".//*[@name='Rank']/*")
    theirs = [{value.get("name"): value.get("val") for value in row} for row in rows]
    assert [one.driver for one in field] == [row["name"] for row in theirs]
    for one, row in zip(field, theirs, strict=True):
        assert one.finished
        assert sum(one.lap_times_s) == pytest.approx(float(row["time"]), abs=0.002)
        assert min(one.lap_times_s) == one.best_lap_s == float(row["best lap time"])


def test_several_python_robots_each_drive_their_own_car(host):
    entrants = Entrant(name="A <&>", car="p406", index=1), Entrant(name="B", index=0)
    field, home = host.run(SOLO.model_copy(update={"entrants": entrants}), time_limit_s=120)
    assert {(one.driver, one.finished) for one in field} == {("A <&>", True), ("B", True)}
    assert all(2057 / 25 < one.time_s < 2057 / 25 + 20 for one in field)
    saloon, racer = (json.loads((home / f"seen{car}.json").read_text()) for car in (0, 1))
    assert (racer["length"], racer["lock"]) == pytest.approx((4.52, math.radians(21)))
    assert saloon["length"] != racer["length"]


def test_a_robot_can_stop_the_race(host):
    (own,), home = host.run(SOLO, "stop", time_limit_s=120)
    assert (own.finished, own.best_lap_s) == (False, None)
    assert json.loads((home / "seen0.json").read_text())["time"] < 8


def test_others_are_timed_after_our_car_is_out(host):
    entrants = (*choose_opponents(["berniw"], "car1-trb1"), Entrant())
    event = Event(track="g-track-1", laps=9, entrants=entrants)
    (robot, own), _ = host.run(event, "park", time_limit_s=120)
    assert (own.finished, own.retired) == (False, "timed out")
    assert (robot.finished, len(robot.lap_times_s)) == (True, 9)


@pytest.mark.parametrize(("mishap", "said"), [("segfault", "Segmentation"), ("bug", "own fault")])
def test_a_crash_is_reported_and_the_host_carries_on(host, mishap, said):
    with pytest.raises(OutbrakeError, match=f"crashed on g-track-1.*{said}"):
        host.run(SOLO, mishap, time_limit_s=120)
    assert host.run(SOLO, time_limit_s=120).standings[0].finished


def test_the_time_limit_ends_a_hung_race_and_no_other(host):
    def is_alive(pid):
        status = Path(f"/proc/{pid}/status")
        return status.exists() and "zombie" not in status.read_text()

    with Host("torcs_robots") as doomed, ThreadPoolExecutor() as threads:
        home = doomed.run(SOLO, "stop", time_limit_s=120).home
        hung = threads.submit(doomed.run, SOLO, "hang", time_limit_s=2)
        assert host.run(SOLO, time_limit_s=120).standings[0].finished
        with pytest.raises(OutbrakeError, match="time limit of 2 s"):
            hung.result()
        pid = (home / "pid").read_text()
    assert host.run(SOLO, time_limit_s=120).standings[0].finished
    assert not is_alive(pid)
    assert not home.exists()


def test_a_torcs_with_its_fields_elsewhere_is_refused(tmp_path, monkeypatch):
    """The SCR patch, for one, makes a car's structure longer."""
    patch = "abi.CarState.__annotations__['robot'] = abi.Annotated[int, 'u8', 2648]"
    script = f"from torcs_robots import *\nfrom outbrake.bridges.torcs import abi\n{patch}\n"
    (tmp_path / "shifted.py").write_text(f"{script}serve(make_robots)")
    monkeypatch.syspath_prepend(tmp_path)
    with Host("shifted") as host, pytest.raises(OutbrakeError, match="another version"):
        host.run(SOLO, time_limit_s=120)


def test_a_missing_or_broken_torcs_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCS_LIB", str(tmp_path))
    with pytest.raises(OutbrakeError, match=r"not found in .*apt-get install torcs"):
        folders()
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libraceengine.so").write_text("not a library")
    with Host("torcs_robots") as host, pytest.raises(OutbrakeError, match="TORCS is different"):
        host.run(SOLO, time_limit_s=120)


def test_opponents_are_chosen_by_robot_and_car():
    chosen = choose_opponents(["BT", "bt", "berniw:1"], "car1-trb1")
    assert [(one.robot, one.index, one.car) for one in chosen] == [
        ("bt", 2, "car1-trb1"),
        ("bt", 3, "car2-trb1"),
        ("berniw", 1, "car1-stock1"),
    ]
    assert len(choose_opponents(["all"], "car1-trb1")) == 6
    for name, said in ("bernie", "Did you mean berniw"), ("human", "no such"), ("bt:12", "bt:2"):
        with pytest.raises(OutbrakeError, match=said):
            choose_opponents([name], "car1-trb1")
