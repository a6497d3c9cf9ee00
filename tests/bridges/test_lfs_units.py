"""The conversions, against values worked out from the game's published conventions."""

import math

import pytest

from outbrake.core.records import new_records
from outbrake.core.signals import Controls, Senses

lfs = pytest.importorskip("lfs_insim.packets")

from outbrake.bridges.lfs.gearbox import Gearbox  # noqa: E402
from outbrake.bridges.lfs.motion import Reading, fill_senses  # noqa: E402


def sensed(wheels=None, **motion):
    senses = new_records(Senses, 1)[0]
    fill_senses(senses, Reading(lfs.OSMain(**motion), 0, 900.0, wheels), 0.8)
    return senses


def test_a_quarter_turn_from_north_faces_west_with_south_on_the_left():
    senses = sensed(
        Heading=math.pi / 2,
        Pos=lfs.Vec(X=-131072, Y=32768),
        Vel=lfs.Vector(X=-20, Y=-1),
        Accel=lfs.Vector(X=2, Y=-10),
        AngVel=lfs.Vector(Z=0.5),
    )
    assert (senses.x, senses.y, senses.forward_x, senses.gear) == (-2, 0.5, -1, -1)
    assert (senses.speed, senses.side_speed, senses.yaw_rate) == (20, 1, 0.5)
    assert (senses.long_accel, senses.lateral_accel) == (-2, 10)
    assert senses.wheel_speeds == pytest.approx([19.6, 20.4, 19.6, 20.4])


def test_a_car_parked_uphill_feels_the_slope():
    assert sensed(Heading=2.0, Pitch=math.pi / 6).long_accel == pytest.approx(9.81 / 2, rel=1e-3)


def test_the_game_lists_the_rear_wheels_first():
    wheels = [lfs.OutSimWheel(SlipRatio=ratio) for ratio in (0.1, 0.2, 0.0, -1.0)]
    assert sensed(wheels, Vel=lfs.Vector(Y=10)).wheel_speeds == pytest.approx([10, 0, 11, 12])


def test_a_gear_that_the_car_lacks_is_not_tried_all_the_time():
    senses, controls = new_records(Senses, 1)[0], new_records(Controls, 1)[0]
    senses.gear, senses.rpm, controls.gear, controls.throttle = 5, 6000, 6, 1
    gearbox = Gearbox()
    gearbox.idle_rpm = 1000
    steps = [gearbox.work(controls, senses, 0.02) for _ in range(500)]
    assert all(inputs.clutch == 1 and inputs.throttle == 0 for inputs in steps if inputs.lever)
    assert 350 < sum(inputs.throttle == 1 for inputs in steps) < 500


def test_every_control_is_shown_to_the_game_and_then_released(monkeypatch):
    import socket

    from bridges.lfs_stand_in import PAD_REPORT, loopback, pad_class

    import outbrake

    vgamepad = pytest.importorskip("vgamepad", exc_type=(ImportError, OSError))
    monkeypatch.setattr("time.sleep", lambda _: None)
    with loopback(socket.SOCK_DGRAM) as game:
        monkeypatch.setattr(vgamepad, "VX360Gamepad", pad_class(game.getsockname()[1]))
        outbrake.show_lfs_controls(wait=lambda _: None)
        game.settimeout(5)
        reports = [PAD_REPORT.unpack(game.recv(64)) for _ in range(20)]
    buttons, brakes, throttles, steers, _, clutches, _ = map(set, zip(*reports, strict=True))
    assert buttons == {0, 0x100, 0x200, 0x1000, 0x2000} and brakes == throttles == {0, 255}
    assert steers == clutches == {-32767, 0, 32767}
    assert reports[-1] == (0, 0, 0, 0, 0, -32767, 0)
