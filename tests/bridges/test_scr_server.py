"""The SCR server, met over loopback by a client of the usual kind."""

import ast
import math
import socket
from pathlib import Path

import numpy as np
import pytest
from scr_bench import PATIENCE_S, PlainClient, in_background, parsed, start_server

from outbrake import OutbrakeError, load_car, load_track, serve_scr
from outbrake.bridges.scr.ports import Ports
from outbrake.bridges.scr.protocol import USUAL_CAR, Action
from outbrake.bridges.scr.sensors import aim
from outbrake.bridges.scr.settings import ServerSettings
from outbrake.bridges.scr.simulated import SimulatedRace
from outbrake.core.records import new_records
from outbrake.track.build import build_track
from outbrake.track.model import Pose
from outbrake.track.outline import Outline

needs_torcs = pytest.mark.skipif(not Path("/usr/games/torcs").exists(), reason="needs TORCS")
RADIUS, HALF_WIDTH = 60.0, 6.0
SETTINGS = ServerSettings(
    host="127.0.0.1", port=0, clients=1, laps=1, opponents=0, level=100, noise=False, seed=1,
    real_time=False, timeout_s=0.05,
)  # fmt: skip


@pytest.fixture(scope="module")
def ring():
    turn = np.linspace(0, math.tau, 720, endpoint=False)
    xy = RADIUS * np.column_stack([np.cos(turn), np.sin(turn)])
    return build_track(Outline(xy, HALF_WIDTH, HALF_WIDTH, closed=True))


@pytest.fixture(scope="module")
def capture(shared):
    """The real server's frames, section by section."""
    sections = (shared / "data/torcs/scr_capture.txt").read_text().split("\n## ")[1:]
    sent = [[row[3:] for row in one.splitlines() if row[:6] == "S> b'("] for one in sections]
    return [[parsed(ast.literal_eval(text)) for text in one] for one in sent]


def range_in_ring(frame, degrees):
    radius = RADIUS - frame["trackPos"] * HALF_WIDTH
    inwards = radius * math.sin(-frame["angle"] - math.radians(degrees))
    inner, outer = (inwards**2 - radius**2 + (RADIUS + w) ** 2 for w in (-HALF_WIDTH, HALF_WIDTH))
    return inwards - inner**0.5 if inner > 0 and inwards > 0 else inwards + outer**0.5


def test_a_plain_client_races_and_its_sensors_fit_the_geometry(ring):
    angles = [-170, -90, -90, -60.5, 45, -3, 0, 0.5, 7, 12, 19, 33, 50, 70, 90, 120, 180, -45, 400]
    (port,), race = start_server(ring, laps=2)
    with PlainClient(port, f"SCR(init {' '.join(map(str, angles))})".encode()) as client:
        frames = client.race(focus=30)
    assert client.datagram == b"***shutdown***\0"
    (result,) = race.result(PATIENCE_S).results
    assert result.finished and result.damage == 0
    assert frames[-1]["lastLapTime"] == pytest.approx(result.lap_times_s[1], abs=1e-3)
    grid = [frame for frame in frames if frame["curLapTime"] < 0]
    assert len(grid) == 49 and grid[-1]["rpm"] > 3000 > grid[0]["rpm"]
    assert grid[-1]["distRaced"] == 0 and grid[-1]["distFromStart"] > ring.length_m - 10
    for frame in frames[::40]:
        assert frame["track"] == pytest.approx([range_in_ring(frame, a) for a in angles], abs=0.1)
    focused = [frame for frame in frames if frame["focus"][0] > 0]
    assert len(focused) == pytest.approx(len(frames) / 50, abs=2)
    wanted = [range_in_ring(focused[5], degrees) for degrees in range(28, 33)]
    assert focused[5]["focus"] == pytest.approx(wanted, abs=0.05)
    before, now = frames[-101:-99]
    moved = (now["distRaced"] - before["distRaced"]) * (1 - now["trackPos"] * HALF_WIDTH / RADIUS)
    assert now["speedX"] == pytest.approx(moved / 0.02 * 3.6, rel=0.01)
    front_right, front_left = now["wheelSpinVel"][:2]
    assert front_right > now["speedX"] / 3.6 / 0.329 > front_left  # the ring turns left


def test_noise_has_the_real_spread_and_follows_the_seed(ring):
    def on_the_grid(**options):
        (port,), _ = start_server(ring, **options)
        with PlainClient(port) as client:
            return client.race()[:49]

    clean, noisy = on_the_grid(), on_the_grid(noise=True)
    for name, spread in ("track", 0.1), ("opponents", 0.02):
        ratios = np.divide([frame[name] for frame in noisy], clean[0][name])
        assert (ratios.mean(), ratios.std()) == pytest.approx((1, spread), abs=spread / 10)
    assert noisy == on_the_grid(noise=True) != on_the_grid(noise=True, seed=2)


def test_ten_clients_join_in_any_order_and_one_restarts_them_all(ring):
    ports, race = start_server(ring, clients=10)
    clients = [PlainClient(port) for port in reversed(ports)][::-1]
    first = [client.sense() for client in clients]
    assert [frame["racePos"] for frame in first] == list(range(1, 11))
    for index, client in enumerate(clients):
        client.act(meta=int(index == 4))
    for client in clients:
        assert client.sense() is None and client.datagram == b"***restart***\0"
        client.greet()
    runs = [in_background(client.race) for client in clients]
    assert [run.result(PATIENCE_S)[0] for run in runs] == first
    result = race.result(PATIENCE_S)
    assert result.restarts == 1 and {car.port for car in result.results} == set(ports)
    for client in clients:
        client.link.close()


def test_junk_and_strangers_change_nothing(ring):
    def lap(junk):
        (port,), race = start_server(ring)
        with PlainClient(port) as client, socket.socket(type=socket.SOCK_DGRAM) as stranger:
            while frame := client.sense():
                for datagram in junk if frame["distRaced"] > 0 else ():
                    client.link.send(datagram)
                for datagram in [b"SCR", b"(meta 1)", b"(steer 1)"] * bool(junk):
                    stranger.sendto(datagram, ("127.0.0.1", port))
                client.drive(frame)
        return race.result(PATIENCE_S).results[0].lap_times_s

    assert lap([b"", b"SCR(init 1)", b"\xff(steer", b"(accel nan)", b"((" * 4000]) == lap([]) != ()


def test_the_newest_of_late_or_repeated_answers_counts():
    with Ports(SETTINGS) as ports:
        gathering = in_background(ports.gather)
        with PlainClient(ports.numbers[0]) as client:
            gathering.result(PATIENCE_S)
            port, frame = ports.all[0], memoryview(b"(angle 0)")
            client.act(steer=0.1, gear=3)
            for _ in range(3):
                assert ports.exchange([frame], 0.0)
            assert (ports.actions[0].steer, port.late_ticks) == (0.1, 3)
            port.send_frame(frame)
            for steer in 0.2, 0.3, 0.4, 0.5:
                client.act(steer=steer)
            port.await_action(0.0)
            assert (ports.actions[0].steer, ports.actions[0].gear) == (0.5, 1)
            client.act(steer=0.5)
            port.send_frame(frame)
            client.act(steer=0.6)
            port.await_action(0.0)
            assert ports.actions[0].steer == 0.6


def test_a_client_that_vanishes_is_put_out(ring):
    (port,), race = start_server(ring, timeout_s=1e-5)
    PlainClient(port).link.close()
    (result,) = race.result(PATIENCE_S).results
    assert not result.finished and result.late_ticks > 5000


def test_a_port_that_is_taken_and_bad_options_are_refused(ring):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        with pytest.raises(OutbrakeError, match="another --port"):
            serve_scr(ring, port=port)
        for options in {"clients": 11}, {"timeout_s": 0}, {"robots": ["bt"]}:
            with pytest.raises(OutbrakeError, match=next(iter(options))):
                serve_scr(ring, port=port, **options)


def sensed_at(track, real, angles, others=()):
    """Our frame for a car stood where the real server's was, with others at offsets from it."""
    race = SimulatedRace(
        track, load_car(USUAL_CAR), SETTINGS.model_copy(update={"opponents": len(others)})
    )
    sector = int(np.searchsorted(track.main["entry"]["s"], real["distFromStart"])) - 1
    for car, (x, y) in enumerate([(real["x"], real["y"]), *others]):
        race.world.place(car, Pose(x, y, real["yaw"], sector))
    race.desk.sensors["pose"] = race.world.state.poses[0][:1]
    aim(race.desk.sensors[0], angles)
    race.ticker(new_records(Action, 1))(-1)
    return parsed(bytes(race.desk.frames[0]))


@needs_torcs
@pytest.mark.real_data
def test_our_sensors_agree_with_the_real_servers_on_its_track(capture):
    track, usual = load_track("torcs:g-track-1"), range(-90, 91, 10)
    narrow = [-45, -19, -12, -7, -4, -2.5, -1.7, -1, -0.5, 0, 0.5, 1, 1.7, 2.5, 4, 7, 12, 19, 45]
    cases = [(capture[0][0], narrow), (capture[0][-1], narrow), (capture[1][1], usual)]
    for real, angles in [*cases, (capture[2][0], usual)]:
        ours = sensed_at(track, real, angles)
        assert list(ours) == list(real)[:19]
        assert ours["track"] == pytest.approx(real["track"], rel=0.01)
        for name, within in (
            ("angle", 3e-3),
            ("trackPos", 4e-3),
            ("distFromStart", 0.1),
            ("z", 0.02),
        ):
            assert ours[name] == pytest.approx(real[name], abs=within)
    assert (ours["rpm"], ours["fuel"]) == pytest.approx((real["rpm"], real["fuel"]), rel=1e-3)
    real, pole = capture[1][0], (capture[0][0]["x"], capture[0][0]["y"])
    ours = sensed_at(track, real, usual, [pole])
    assert ours["opponents"][4:] == pytest.approx(real["opponents"][4:], abs=0.05)


@needs_torcs
@pytest.mark.real_data
def test_stock_torcs_gives_the_real_servers_frames_and_restarts(capture):
    (port,), race = start_server("g-track-1", torcs=True)
    with PlainClient(port) as client:
        ours, real = client.sense(), capture[2][0]
        client.act(meta=1)
        assert client.sense() is None and client.datagram == b"***restart***\0"
        client.greet()
        frames = client.race()
    assert list(ours) == list(real)[:19] and frames[0] == ours
    for name, value in ours.items():
        assert value == pytest.approx(real[name], rel=0.01, abs=1e-4), name
    result = race.result(PATIENCE_S)
    assert client.datagram == b"***shutdown***\0" and result.restarts == 1
    assert result.results[0].lap_times_s == pytest.approx([frames[-1]["lastLapTime"]], abs=1e-3)
