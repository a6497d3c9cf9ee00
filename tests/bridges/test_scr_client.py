"""Our SCR client: its map against the true track, and its laps against those with the file."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scr_bench import PATIENCE_S, in_background, start_server

from outbrake import OutbrakeError, drive_scr, load_track
from outbrake.bridges.scr.protocol import Readings
from outbrake.bridges.scr.text import Message
from outbrake.bridges.scr.units import Gauge, convert
from outbrake.core.records import new_records
from outbrake.pilot.mapping_glimpse import Glimpse

KIDNEY = """
format_version = 1
closed = true
width_m = 12
pieces = [
  { straight_m = 160, height_m = 4 },
  { left_deg = 180, radius_m = 60, banking_deg = 10 },
  { left_deg = 45, radius_m = 40, height_m = 1 },
  { right_deg = 90, radius_m = 73.137, width_m = 9 },
  { left_deg = 45, radius_m = 40 },
  { left_deg = 180, radius_m = 60, height_m = 0 },
]
"""


@pytest.fixture(scope="module")
def kidney(tmp_path_factory):
    path = tmp_path_factory.mktemp("scr") / "kidney.toml"
    path.write_text(KIDNEY)
    return path


def raced(track, client=None, **options):
    (port,), race = start_server(track, **{"laps": 3, **options})
    return drive_scr(port=port, **client or {}), race.result(PATIENCE_S)


@pytest.fixture(scope="module")
def with_file(kidney):
    run, race = raced(kidney, {"track": kidney})
    assert run.lap_times_s == pytest.approx(race.results[0].lap_times_s, abs=1e-3)
    return min(run.lap_times_s)


def shape_of(track):
    gates, s = track.gates(), np.linspace(0, track.length_m, 300)
    across = gates["across_x"] + 1j * gates["across_y"]
    places = (gates["x"] + 1j * gates["y"] - gates[0].x - 1j * gates[0].y) / across[0]
    tilt = gates["slope_x_left"] * across.real + gates["slope_y_left"] * across.imag
    columns = places, gates["edge_left"], gates["z"] - gates[0].z, tilt
    return [np.interp(s, gates["s"], column) for column in columns]


@pytest.mark.parametrize("noise", [False, True])
def test_one_lap_maps_the_track_well_enough_to_race_on(kidney, with_file, tmp_path, noise):
    saved = tmp_path / "map.toml"
    first, _ = raced(kidney, {"save_map": saved}, noise=noise, laps=4 if noise else 1)
    assert not noise or min(first.lap_times_s) < 1.03 * with_file
    errors = np.subtract(shape_of(load_track(saved)), shape_of(load_track(kidney)))
    place, width, height, tilt = np.sqrt((np.abs(errors) ** 2).mean(axis=1))
    assert place < 1.5 and width < 0.15 and height < 0.15 and tilt < 0.02
    run, _ = raced(kidney, {"track": saved}, noise=noise)
    assert run.damage == 0 and min(run.lap_times_s) < 1.03 * with_file


def test_it_passes_slower_cars_that_it_knows_only_by_noisy_sectors(kidney, tmp_path):
    page = tmp_path / "replay.html"
    options = {"opponents": 2, "level": 140, "noise": True, "laps": 5, "replay": page}
    run, race = raced(kidney, {"track": kidney}, **options)
    assert race.results[0].driver == "SCR 1" and run.position == 1 and run.damage < 500
    assert all(car.finished for car in race.results) and "SCR 1" in page.read_text()


def test_the_wrong_track_is_noticed_at_the_line(kidney):
    (port,), _ = start_server(kidney, timeout_s=0.5)
    with pytest.raises(OutbrakeError, match="Give the right track"):
        drive_scr("corkwood", port=port)


def test_steps_come_from_the_lap_clock_and_stale_frames_are_dropped():
    readings, gauge, glimpse = (new_records(kind, 1)[0] for kind in (Readings, Gauge, Glimpse))
    gauge.lap_time, steps = 39.958, []
    clocks = (39.98, 0), (39.98, 0), (39.958, 0), (0.012, 39.99), (39.98, 0), (0.074, 39.99)
    for readings.cur_lap_time, readings.last_lap_time in clocks:
        steps.append(round(float(glimpse.step), 4) if convert(readings, gauge, glimpse) else None)
    assert steps == [0.022, None, None, 0.022, None, 0.062]


def test_it_outlasts_junk_and_greets_again_after_a_restart(kidney):
    frame = Message(Readings)
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        server.settimeout(PATIENCE_S)
        run = in_background(drive_scr, kidney, port=server.getsockname()[1])
        for word in b"***restart***\0", b"***shutdown***":
            server.recv(1000)  # as if the first hello had been lost
            hello, client = server.recvfrom(1000)
            assert hello.startswith(b"SCR(init -75 ") and len(hello.split()) == 20
            for datagram in b"***identified***\0", b"", b"(angle 1)(tra", frame.written():
                server.sendto(datagram, client)
            while (answer := server.recv(1000)) == hello:
                pass
            assert answer.startswith(b"(accel ")
            for lap_time, last_lap_time in (39.99, 0), (-1e-6, 40):  # as TORCS rounds it
                frame.records["cur_lap_time"], frame.records["last_lap_time"] = (
                    lap_time,
                    last_lap_time,
                )
                server.sendto(frame.written(), client)
                server.recv(1000)
            frame.values[:] = 0
            server.sendto(word, client)
        assert (run.result(PATIENCE_S).restarts, run.result().lap_times_s) == (1, (40,))
        with pytest.raises(OutbrakeError, match="no SCR server"):
            drive_scr(kidney, port=server.getsockname()[1], wait_s=0.1)


@pytest.mark.skipif(not Path("/usr/games/torcs").exists(), reason="needs TORCS")
def test_the_two_commands_map_and_race_in_stock_torcs():
    command = [sys.executable, "-m", "outbrake", "scr"]
    serve = ["serve", "g-track-1", "--torcs", "--noise", "--port", "0", "--timeout", "60", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, *serve], **pipes) as server:
        try:
            port = next(line for line in server.stderr if "UDP port" in line).split()[-1]
            client = subprocess.run([*command, "drive", "--port", port, "--json"], **pipes)
            (theirs,) = json.loads(server.communicate(timeout=PATIENCE_S)[0])["results"]
        finally:
            server.kill()
    ours = json.loads(client.stdout)
    assert ours["lap_times_s"] == pytest.approx(theirs["lap_times_s"], abs=2e-3)
    assert ours["best_lap_s"] < 41.356  # the best of TORCS's own robots
