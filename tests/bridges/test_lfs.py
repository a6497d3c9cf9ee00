"""Both bridges against the stand-in, over loopback sockets that the tests open."""

import contextlib
import json
import math
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from bridges import lfs_stand_in as stand_in
from bridges.lfs_stand_in import AI, BRAKE, HUMAN, REMOTE_AI, THROTTLE, StandIn
from outside import drive_laps

import outbrake
from outbrake import OutbrakeError
from outbrake.pilot.pilot import Pilot
from outbrake.track.model import Pose

pytest.importorskip("lfs_insim")

MOST_TICKS = 20_000
MODES = ("ai", "player")
AS_COMMAND = """
import sys
from outbrake.cli import main
if port := int(sys.argv.pop(1)):
    import vgamepad
    from bridges.lfs_stand_in import pad_class
    vgamepad.VX360Gamepad = pad_class(port)
main()
"""


@pytest.fixture(scope="module")
def pth(tmp_path_factory):
    return stand_in.write_pth(tmp_path_factory.mktemp("lfs") / "TE1.pth")


@pytest.fixture(scope="module")
def track(pth):
    return outbrake.load_track(pth)


@pytest.fixture(scope="module")
def car():
    return outbrake.load_car("gt")


@pytest.fixture(scope="module")
def direct_lap_s(track, car):
    """The same pilot's first lap with no bridge, no delay and true wheel speeds."""
    return drive_laps(Pilot(track, car), car, 1)[0][0]


@pytest.fixture
def play(track, car, monkeypatch):
    """Runs a game whose `story` is a generator, resumed before every tick."""

    @contextlib.contextmanager
    def play(mode, story=None, kinds=None, **options):
        feeds = stand_in.free_udp_ports() if mode == "player" else None
        game = StandIn(track, car, kinds or [HUMAN if feeds else AI], feeds=feeds, **options)
        steps, game.told, game.said = story(game) if story else iter(()), not story, []
        game.options = {"say": game.said.append, "port": game.port}
        if feeds:
            vgamepad = pytest.importorskip("vgamepad", exc_type=(ImportError, OSError))
            monkeypatch.setattr(vgamepad, "VX360Gamepad", stand_in.pad_class(game.pad_port))
            game.options |= {"outsim_port": feeds[0], "outgauge_port": feeds[1]}
        call = outbrake.drive_lfs_player if feeds else outbrake.drive_lfs_ai
        game.drive = lambda *given, **more: call(*given or (track, car), **game.options | more)

        def script(game):
            assert game.ticks < MOST_TICKS, game.said
            game.told |= next(steps, "ended") == "ended"

        game.script = script
        with game:
            yield game
        assert game.told

    return play


def until(condition, seconds=120):
    limit = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < limit
        yield


def ticks(count):
    yield from [None] * count


def flat_out(game):
    yield from until(lambda: game.senses[0].speed > 8 and game.racers[0].inputs[THROTTLE] > 30_000)


def is_lost():
    return pytest.raises(OutbrakeError, match="connection to Live For Speed was lost")


def assert_clean(game, racer):
    assert (racer.off_road_ticks, racer.stalls, racer.crunches) == (0, 0, 0)
    assert game.senses[racer.index].damage == 0 and racer.top_gear >= 3
    assert racer.released and abs(game.senses[racer.index].speed) < 2


def test_several_ai_cars_lap_cleanly_and_at_pace(play, direct_lap_s):
    with play("ai", kinds=[AI] * 3) as game:
        drivers = game.drive(laps=1)
    assert [driver.name for driver in drivers] == ["AI 1", "AI 2", "AI 3"]
    for driver, racer in zip(drivers, game.racers, strict=True):
        assert driver.lap_times_s == pytest.approx(racer.lap_times[:1], abs=0.03)
        assert racer.lap_times[0] < (1.04, 1.08, 1.08)[racer.index] * direct_lap_s
        assert_clean(game, racer)
        assert racer.stopped and not racer.streaming
    assert game.keep_alives == game.ticks // 1500


def test_the_players_car_starts_its_engine_and_laps_at_pace_without_insim(play, direct_lap_s):
    with play("player") as game:
        game.racers[0].running = False
        (driver,) = game.drive(laps=1, port=None)
    assert driver.lap_times_s == pytest.approx(game.racers[0].lap_times[:1], abs=0.03)
    assert driver.lap_times_s[0] < 1.02 * direct_lap_s
    assert_clean(game, game.racers[0])


@pytest.mark.real_data
def test_the_games_own_coordinates_are_on_the_road(shared):
    from outbrake.bridges.lfs.seat import Team

    path = shared / "data/lfs/BL1.pth"
    team = Team(outbrake.load_track(path), None, print)
    for x, y in struct.iter_unpack("<2i32x", path.read_bytes()[16:]):
        assert team.obstacle(x / 65536, y / 65536, 0) is None
    assert "not on the road" in team.obstacle(x / 65536 + 2000, y / 65536, 0)


def test_an_ai_car_is_learned_without_wheel_speeds_and_then_raced(
    play, track, car, direct_lap_s, tmp_path
):
    from outbrake.formats.learned_car import read_learned_car

    def story(game):
        yield from until((tmp_path / "car.toml").exists, 600)
        assert len(game.racers[0].lap_times) >= 3
        game.restart()
        game.racers[0].off_road_ticks = 0  # finding the limit may take it wide

    with play("ai", story) as game:
        (driver,) = game.drive(
            track, learn=tmp_path / "car.toml", laps=1, length_m=4.6, grid_wait_s=0
        )
    learned = read_learned_car(tmp_path / "car.toml")
    assert len(learned.shift_speeds_mps) == len(car.drivetrain.gears) - 1
    assert learned.steering_lock_deg == pytest.approx(car.body.steering_lock_deg, rel=0.15)
    assert driver.lap_times_s[0] < 1.1 * direct_lap_s
    assert_clean(game, game.racers[0])


@pytest.mark.parametrize("mode", MODES)
def test_a_parked_rival_is_seen_and_not_hit(play, track, car, mode):
    def story(game):
        line = Pilot(track, car).ways.line.path
        at = int(np.searchsorted(line.track_s_m, 110))
        sector = int(np.searchsorted(track.main["entry"]["s"], line.track_s_m[at])) - 1
        spot = Pose(line.x_m[at], line.y_m[at], line.heading_rad[at], sector)
        game.world.place(1, spot)
        yield from until(lambda: game.senses[0].rival_count and game.senses[0].rivals[0].gap < 25)
        yield from until(lambda: game.senses[0].speed > 1 and 60 < game.senses[0].s < 300)
        yield from ticks(250)
        game.hang_up()

    with play(mode, story, kinds=[AI if mode == "ai" else HUMAN, REMOTE_AI]) as game, is_lost():
        game.drive()
    assert game.senses[0].damage == 0 and not game.racers[1].taken


def test_only_the_named_local_cars_are_taken_as_they_come_and_go(play):
    def story(game):
        first, _, third = game.racers[:3]
        yield from flat_out(game)
        first.present, third.present = False, True
        game.send(bytes([1, 23, 0, first.plid]))
        game.announce(third)
        yield from until(lambda: game.senses[2].speed > 3)
        game.hang_up()

    with play("ai", story, kinds=[AI, AI, AI, HUMAN, *[REMOTE_AI] * 14]) as game, is_lost():
        game.racers[2].present = False
        game.drive(only=["ai 1", "AI 3", "AI 4", "AI 5"])
    assert [racer.index for racer in game.racers if racer.taken] == [0, 2]


def test_after_a_restart_cars_wait_on_the_grid_and_go_again(play):
    def story(game):
        yield from flat_out(game)
        yield from ticks(150)
        game.restart()
        yield from ticks(95)
        assert abs(game.senses[0].speed) < 0.1 and game.racers[0].inputs[BRAKE] == 65535
        yield from ticks(300)
        assert game.senses[0].speed > 15 and not game.racers[0].off_road_ticks
        game.hang_up()

    with play("ai", story) as game, is_lost():
        game.drive(grid_wait_s=2)


@pytest.mark.parametrize("moved_m, code, said", [(0, "TE1R", "at TE1R"), (900, "TE1", "not on")])
def test_no_car_is_taken_on_another_track(play, pth, car, tmp_path, moved_m, code, said):
    def story(game):
        yield from until(lambda: any(said in line for line in game.said))
        yield from ticks(10)
        game.hang_up()

    with play("ai", story, code=code) as game, is_lost():
        game.drive(stand_in.write_pth(tmp_path / "TE1.pth", 75 + moved_m / 10), car)
    assert not game.racers[0].taken


@pytest.mark.parametrize(
    "mode, cut", [("ai", "silent"), ("player", "silent"), ("player", "no_gauge")]
)
def test_stale_telemetry_releases_the_controls_until_it_returns(play, mode, cut):
    def story(game):
        yield from flat_out(game)
        setattr(game, cut, True)
        yield from until(lambda: game.racers[0].released)
        setattr(game, cut, False)
        yield from until(lambda: game.racers[0].inputs[THROTTLE])
        game.hang_up()

    with play(mode, story) as game, is_lost():
        game.drive()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("breaking", [StandIn.hang_up, lambda game: game.send(bytes(4))])
def test_a_lost_or_garbled_connection_releases_the_controls(play, mode, breaking):
    def story(game):
        yield from flat_out(game)
        breaking(game)

    with play(mode, story) as game, is_lost():
        game.drive()
    assert game.racers[0].released and (mode == "player" or game.racers[0].stopped)


def test_an_ai_cars_pedals_lapse_if_the_game_cannot_be_reached_again(play):
    def story(game):
        yield from flat_out(game)
        game.password = "changed"
        game.hang_up()

    with play("ai", story) as game:
        with is_lost():
            game.drive()
        for _ in until(lambda: not game.racers[0].inputs[THROTTLE]):
            time.sleep(0.01)
    assert not game.racers[0].stopped


@pytest.mark.parametrize("mode", MODES)
def test_an_error_in_the_pilot_releases_the_controls(play, mode, monkeypatch):
    def story(game):
        yield from flat_out(game)
        monkeypatch.setattr(Pilot, "drive", lambda *_: 1 / 0)

    with play(mode, story) as game, pytest.raises(ZeroDivisionError):
        game.drive()
    assert game.racers[0].released and (mode == "player" or game.racers[0].stopped)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("mode, stop", [("ai", "SIGINT"), ("ai", "SIGTERM"), ("player", "SIGINT")])
def test_the_command_releases_the_controls_when_it_is_stopped(play, pth, mode, stop):
    def story(game):
        yield from until(lambda: game.racers[0].taken)
        yield from flat_out(game)
        game.command.send_signal(signal.Signals[stop])

    with play(mode, story, password="open sesame") as game:
        ports = [f"--{key}={value}" for key, value in game.options.items() if "port" in key]
        game.command = subprocess.Popen(
            [
                *(sys.executable, "-c", AS_COMMAND, str(game.pad_port if game.feeds else 0)),
                *("lfs", mode, pth, "--car=gt", "--json", *(x.replace("_", "-") for x in ports)),
            ],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"OUTBRAKE_LFS_PASSWORD": "open sesame"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            out, log = game.command.communicate(timeout=150)
        finally:
            game.command.kill()
    assert game.command.returncode == 0 and "sesame" not in log and "Traceback" not in log
    assert [driver["lap_times_s"] for driver in json.loads(out)["drivers"]] == [[]]
    assert game.racers[0].released and (mode == "player" or game.racers[0].stopped)


@pytest.mark.parametrize("mode", MODES)
def test_malformed_late_and_foreign_packets_change_nothing(play, mode):
    def story(game):
        random, plid = np.random.default_rng(4), game.racers[0].plid
        yield from flat_out(game)
        old = game.outsim()
        for _ in range(40):
            words = int(random.integers(1, 30))
            kind = random.choice([0, 2, 3, 4, 11, 24, 32, 38, 69, 200, 255])
            game.send(bytes([words, kind, 9, 3]) + random.bytes(4 * words - 4))
            game.send(bytes([24, 69, 0, plid]) + struct.pack("<23f", *[math.nan] * 23))
            game.send(bytes([24, 69, 0, plid + 1]) + bytes(92))
            if game.feeds:
                later = struct.pack("<I", 20 * game.ticks + 10)
                game.feed(0, b"LFST" + bytes(4) + later + struct.pack("<f", math.inf) * 67)
                game.feed(0, b"LFST\5\0\0\0" + later + bytes(268))
                game.feed(0, old)
                for which in 0, 1:
                    game.feed(which, random.bytes(words * 3))
            yield
        yield from ticks(200)
        assert game.senses[0].speed > 15 and not game.racers[0].off_road_ticks
        game.hang_up()

    with play(mode, story) as game, is_lost():
        game.drive()
    assert not any("not on the road" in line for line in game.said)


@pytest.mark.parametrize("password", ["wrong one", "far too long to be a password"])
def test_a_bad_password_is_refused_and_never_shown(play, password, caplog):
    caplog.set_level("DEBUG")
    with play("ai", password="right") as game, pytest.raises(OutbrakeError, match="password") as e:
        game.drive(password=password)
    assert password not in str(e.value) + caplog.text + "".join(game.said)


def test_mistakes_get_a_cure(play, track, monkeypatch):
    with stand_in.loopback(socket.SOCK_STREAM) as deaf:
        port = deaf.getsockname()[1]
        with pytest.raises(OutbrakeError, match=f"type /insim {port}"):
            outbrake.drive_lfs_ai(track, "gt", port=port)
        with pytest.raises(OutbrakeError, match="one of --learn"):
            outbrake.drive_lfs_ai(track, port=port)
        with pytest.raises(OutbrakeError, match="laps should be greater"):
            outbrake.drive_lfs_ai(track, "gt", laps=0, port=port)
        with play("player") as game, pytest.raises(OutbrakeError, match="listen for OutGauge"):
            game.drive(outgauge_port=game.pad_port)
        monkeypatch.setitem(sys.modules, "lfs_insim", None)
        with pytest.raises(OutbrakeError, match=r"pip install 'outbrake\[lfs\]'"):
            outbrake.drive_lfs_ai(track, "gt", port=port)
