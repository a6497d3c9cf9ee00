"""A stand-in for Live For Speed: our simulator behind the game's sockets.

Bytes are packed from the published layouts, with nothing taken from `lfs_insim` or the bridge.
Inputs take effect a tick late. Without the clutch a gear will not go in, and the engine stalls.
It waits for each tick's answers, so tests run as fast as the machine allows.
"""

import contextlib
import math
import select
import socket
import struct
import threading
import time

import numpy as np
from scipy.spatial.transform import Rotation

from outbrake import World
from outbrake.track.locate import edges_at, slope_at

TICK, METRE, G = 0.02, 65536, 9.81
PATIENCE_S = 5.0
HUMAN, AI, REMOTE_AI = 0, 2, 6
STEER, THROTTLE, BRAKE, UP, DOWN, IGNITION, CLUTCH, HANDBRAKE = 0, 1, 2, 3, 4, 5, 11, 12
AT_REST = {STEER: 32768, THROTTLE: 0, BRAKE: 0, UP: 0, DOWN: 0, CLUTCH: 0, HANDBRAKE: 0}
SHIFT_TICKS = 2  # in neutral, on the way to the next gear
PAD_REPORT = struct.Struct("<HBBhhhh")  # XInput's: buttons, triggers, sticks


def write_pth(path, radius_m=75.0):
    """An old-style path of a hilly, three-lobed circuit, far from the origin."""
    turn = np.linspace(0, math.tau, 120, endpoint=False)
    reach = radius_m * (1 + 0.2 * np.cos(3 * turn))
    xyz = np.c_[1.5 * reach * np.cos(turn) - 400, reach * np.sin(turn) + 250, 3 * np.sin(turn) + 9]
    ahead = np.roll(xyz, -1, 0) - np.roll(xyz, 1, 0)
    ahead /= np.linalg.norm(ahead, axis=1)[:, None]
    nodes = (
        struct.pack("<3i7f", *np.round(spot * METRE).astype(int), *way, -16, 16, -6, 6)
        for spot, way in zip(xyz, ahead, strict=True)
    )
    path.write_bytes(struct.pack("<6s2B2i", b"LFSPTH", 0, 0, len(xyz), 35) + b"".join(nodes))
    return path


def loopback(kind):
    own = socket.socket(type=kind)
    own.bind(("127.0.0.1", 0))
    return own


def free_udp_ports():
    with loopback(socket.SOCK_DGRAM) as first, loopback(socket.SOCK_DGRAM) as second:
        return first.getsockname()[1], second.getsockname()[1]


def pad_class(port):
    """The library's own controller, whose reports go to a port rather than to a device driver."""
    from vgamepad import api

    class Pad(api.VX360Gamepad):
        get_vid = get_pid = get_index = get_type = None
        register_notification = unregister_notification = None

        def update_from_report(self, report):
            with socket.socket(type=socket.SOCK_DGRAM) as out:
                out.sendto(bytes(report), ("127.0.0.1", port))

    return Pad


class Racer:
    def __init__(self, index, kind):
        self.index, self.kind, self.plid = index, kind, 7 + 3 * index
        self.inputs, self.late, self.expiry = dict(AT_REST), dict(AT_REST), {}
        self.taken = self.streaming = self.stopped = self.owes_answer = False
        self.present = self.auto_clutch = self.running = True
        self.gear = self.shifting = self.lever = self.labouring = 0
        self.stalls = self.crunches = self.top_gear = self.off_road_ticks = 0
        self.crossings, self.s = [], 0.0

    @property
    def released(self):
        return self.inputs == AT_REST

    @property
    def lap_times(self):
        return np.diff(self.crossings)


class StandIn(threading.Thread):
    """`script(game)` runs before every tick. With `feeds`, car 0 is the player's."""

    def __init__(self, track, car, kinds, *, password="", feeds=None, script=None, code="TE1"):
        super().__init__(daemon=True)
        self.track, self.car, self.password, self.code = track, car, password, code
        self.feeds, self.script = feeds, script or (lambda game: None)
        self.racers = [Racer(index, kind) for index, kind in enumerate(kinds)]
        self.listener, self.pad = loopback(socket.SOCK_STREAM), loopback(socket.SOCK_DGRAM)
        self.listener.listen()
        self.port, self.pad_port = self.listener.getsockname()[1], self.pad.getsockname()[1]
        self.client, self.stream, self.wants_cars = None, b"", False
        self.ticks = self.driven_ticks = self.keep_alives = self.pad_reports = self.buttons = 0
        self.silent = self.no_gauge = self.real_time = self.closing = False
        self.failure = None
        self.restart()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.closing = True
        self.join()
        for own in filter(None, (self.client, self.listener, self.pad)):
            own.close()
        if self.failure:
            raise self.failure

    def run(self):
        try:
            due = time.monotonic()
            while not self.closing:
                self.script(self)
                self._step()
                self._report()
                due += TICK
                while self.real_time and time.monotonic() < due:
                    self._receive(due - time.monotonic())
                if not self.real_time:
                    self._await_answers()
            while self._receive(0.05):
                pass
        except BaseException as failure:
            self.failure = failure
            self.hang_up()

    def restart(self):
        self.world = World(self.track, [self.car] * len(self.racers), threads=1)
        self.world.set("fuel", 0.1 * self.car.engine.tank_kg)
        self.world.set("fuel_per_joule", 0)
        self.senses = self.world.senses()[0]
        for racer in self.racers:
            racer.gear, racer.shifting, racer.crossings, racer.s = 0, 0, [], 0.0
        self.send(struct.pack("<8B6s2B6H", 7, 17, 0, 0, 5, 0, 1, 0, self.code.encode(), *[0] * 8))

    def hang_up(self):
        if self.client:
            self.client.close()
        self.client, self.stream, self.wants_cars = None, b"", False
        for racer in self.racers:
            racer.streaming = racer.owes_answer = False

    def send(self, data):
        if self.client:
            with contextlib.suppress(OSError):  # the next read notices
                self.client.sendall(data)

    def announce(self, racer, request=0):
        head = 19, 21, request, racer.plid, 0, racer.kind, 0
        names = b"^1AI %d" % (racer.index + 1), b"", b"FZR", b""
        self.send(struct.pack("<6BH24s8s4s16s16B", *head, *names, *[0] * 13, racer.index + 1, 0, 9))

    def _await_answers(self):
        """Until someone drives, and whenever nobody answers, time passes as on the wall."""
        if not any(racer.owes_answer for racer in self.racers):
            time.sleep(TICK)
        limit = time.monotonic() + PATIENCE_S
        while any(racer.owes_answer for racer in self.racers) and not self.closing:
            if not self._receive(0.05) and time.monotonic() > limit:
                break
        while self._receive(0):
            pass

    def _receive(self, wait_s):
        ready = select.select([self.client or self.listener, self.pad], [], [], max(wait_s, 0))[0]
        if self.pad in ready:
            self._take_pad(*PAD_REPORT.unpack(self.pad.recv(64)))
        if self.listener in ready:
            self.client = self.listener.accept()[0]
            self.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        elif self.client in ready:
            data = b""
            with contextlib.suppress(ConnectionError):
                data = self.client.recv(65536)
            self.stream += data
            while self.stream and len(self.stream) >= (size := 4 * self.stream[0]):
                packet, self.stream = self.stream[:size], self.stream[size:]
                self._take_packet(packet)
            if not data:
                self.hang_up()
        return bool(ready)

    def _take_packet(self, packet):
        _, kind, request, data = packet[:4]
        if kind == 1:
            _, flags, version, _, interval, admin, _ = struct.unpack("<4xHHBBH16s16s", packet)
            assert version == 10 and interval == 1000 * TICK
            self.wants_cars = flags & 0x20
            if admin.rstrip(b"\0") != self.password.encode():
                return self.hang_up()
        if request and (kind == 1 or (kind, data) == (3, 1)):
            self.send(struct.pack("<4B8s6sBx", 5, 2, request, 0, b"0.8C", b"S3", 10))
        elif kind == 3 and data == 7:
            state = 7, 5, request, 0, 1.0, 1, *[0] * 10, self.code.encode(), 0, 0
            self.send(struct.pack("<4BfH10B6s2B", *state))
        elif kind == 3 and data == 14:
            for racer in self.racers:
                if racer.present:
                    self.announce(racer, request)
        elif kind == 3:
            self.keep_alives += packet == b"\1\3\0\0"
        elif kind == 68:
            (racer,) = (racer for racer in self.racers if racer.plid == data)
            assert racer.kind == AI and len(packet) <= 84
            racer.taken, racer.stopped = True, False
            for item in struct.iter_unpack("<BBH", packet[4:]):
                self._take_input(racer, *item)

    def _take_input(self, racer, key, hold, value):
        if key in AT_REST:
            racer.inputs[key] = value
            racer.expiry[key] = self.ticks + hold / 100 / TICK if hold else math.inf
            racer.owes_answer = False
        elif key == IGNITION:
            racer.running = {1: not racer.running, 2: False, 3: True}[value]
        elif key == 241:
            assert hold in (0, 100 * TICK)
            racer.streaming, racer.owes_answer = bool(hold), racer.owes_answer and bool(hold)
        elif key == 253:
            racer.auto_clutch = bool(value & 512)
        elif key == 254:
            racer.inputs = dict(AT_REST)
        else:
            assert key == 255
            racer.stopped = True

    def _take_pad(self, buttons, brake, throttle, steer, _, clutch, __):
        racer = self.racers[0]
        racer.inputs = {STEER: 32768 + steer, THROTTLE: 257 * throttle, BRAKE: 257 * brake}
        racer.inputs |= {UP: buttons >> 9 & 1, DOWN: buttons >> 8 & 1, CLUTCH: clutch + 32767}
        racer.inputs[HANDBRAKE] = 65535 * (buttons >> 13 & 1)
        racer.running ^= bool(buttons & ~self.buttons & 0x1000)
        racer.auto_clutch = racer.owes_answer = False
        racer.taken = racer.streaming = not racer.released
        self.buttons, self.pad_reports = buttons, self.pad_reports + 1

    def _step(self):
        for racer in self.racers:
            self._work_controls(racer, self.world.controls[0, racer.index])
            for key in [key for key, tick in racer.expiry.items() if tick <= self.ticks]:
                racer.inputs[key] = AT_REST[key]
            racer.late = dict(racer.inputs)
        self.ticks += 1
        self.driven_ticks += any(racer.taken for racer in self.racers)
        if self.driven_ticks:  # or the tyres would cool for as long as the bridge takes to plan
            self.world.step()
        self.world.senses()
        for racer in self.racers:
            senses, place = self.senses[racer.index], self.world.state.poses[0, racer.index].place
            if senses.s < racer.s - self.track.length_m / 2:
                racer.crossings.append(self.ticks * TICK - senses.s / senses.speed)
            left, right = edges_at(self.track.sectors[place.sector], place.along)
            racer.off_road_ticks += not -right <= senses.offset <= left
            racer.s, racer.top_gear = senses.s, max(racer.top_gear, racer.gear)

    def _work_controls(self, racer, controls):
        late, senses, drivetrain = racer.late, self.senses[racer.index], self.car.drivetrain
        controls.steer = (32768 - late[STEER]) / 32767
        controls.throttle = late[THROTTLE] / 65535 * racer.running
        controls.brake = 1 if racer.stopped or not racer.taken else late[BRAKE] / 65535
        controls.clutch, controls.handbrake = late[CLUTCH] / 65535, late[HANDBRAKE] / 65535
        lever, racer.shifting = late[UP] - late[DOWN], max(racer.shifting - 1, 0)
        if lever and lever != racer.lever:
            if controls.clutch < 0.9 and not racer.auto_clutch:
                racer.crunches += 1
            elif -1 <= racer.gear + lever <= len(drivetrain.gears):
                racer.gear, racer.shifting = racer.gear + lever, SHIFT_TICKS
        racer.lever, controls.gear = lever, racer.gear
        biting = racer.gear and controls.clutch < 0.5 and racer.taken and not racer.auto_clutch
        dragged_down = biting and senses.rpm < 1.05 * self.car.engine.rpm[0]
        racer.labouring = racer.labouring + 1 if dragged_down else 0
        if racer.labouring > 5 and racer.running:
            racer.running, racer.stalls = False, racer.stalls + 1

    def _report(self):
        if self.silent:
            for racer in self.racers:
                racer.owes_answer = False
            return
        present = [racer for racer in self.racers if racer.present]
        data = b"\1\3\0\0" * (self.ticks % 1500 == 0)
        for first in range(0, len(present) if self.wants_cars else 0, 16):
            cars = [self._comp_car(racer, present) for racer in present[first : first + 16]]
            data += bytes([1 + 7 * len(cars), 38, 0, len(cars)]) + b"".join(cars)
        for racer in present:
            racer.owes_answer = racer.streaming and not (self.feeds and self.no_gauge)
            if racer.streaming and racer.kind == AI:
                dials = struct.pack("<BB2xf8xI12x", racer.running, *self._dials(racer), 0)
                data += bytes([24, 69, 0, racer.plid]) + self.motion(racer) + dials
        self.send(data)
        if self.feeds:
            if not self.no_gauge:
                self.feed(1, self.outgauge())
            self.feed(0, self.outsim())

    def feed(self, which, data):
        self.pad.sendto(data, ("127.0.0.1", self.feeds[which]))

    def _dials(self, racer):
        gear = 1 if racer.shifting else racer.gear + 1
        return gear, self.senses[racer.index].rpm * racer.running

    def _comp_car(self, racer, present):
        pose = self.world.state.poses[0, racer.index]
        course, heading = (
            round(math.atan2(-x, y) / math.tau * 65536) % 65536
            for x, y in ((pose.velocity_x, pose.velocity_y), (pose.forward_x, pose.forward_y))
        )
        info = 64 * (racer is present[0]) + 128 * (racer is present[-1])
        spot = round(pose.x * METRE), round(pose.y * METRE), 0
        speed = round(math.hypot(pose.velocity_x, pose.velocity_y) * 327.68)
        spin = round(self.senses[racer.index].yaw_rate / math.tau * 16384)
        fields = 0, 1, racer.plid, 0, info, *spot, speed, course, heading, spin
        return struct.pack("<HHBBBx3iHHHh", *fields)

    def motion(self, racer):
        """The car's X is to its right and its Y is ahead; vectors are sent in the map's axes."""
        senses, place = self.senses[racer.index], self.world.state.poses[0, racer.index].place
        east, north = slope_at(self.track.sectors[place.sector], place.along, place.offset)
        x, y = senses.forward_x, senses.forward_y
        climb, rise_left = east * x + north * y, north * x - east * y
        angles = math.atan2(-x, y), math.atan(climb), math.atan(rise_left / math.hypot(1, climb))
        felt = -senses.lateral_accel, senses.long_accel, senses.vertical_accel
        own = [(0, 0, senses.yaw_rate), felt, (-senses.side_speed, senses.speed, 0)]
        spin, accel, velocity = np.array(own) @ Rotation.from_euler("ZXY", angles).as_matrix().T
        spot = round(senses.x * METRE), round(senses.y * METRE), 0
        return struct.pack("<12f3i", *spin, *angles, *(accel - (0, 0, G)), *velocity, *spot)

    def outsim(self, feed_id=0):
        """With `OutSim Opts 1ff`. The wheels are left rear, right rear, left front, right front."""
        racer, senses = self.racers[0], self.senses[0]
        data = struct.pack("<4siI", b"LFST", feed_id, 20 * self.ticks) + self.motion(racer)
        gear, rpm = self._dials(racer)
        data += bytes(20) + struct.pack("<B3x2f", gear, rpm * math.tau / 60, 0) + bytes(8)
        for wheel in "rear_left", "rear_right", "front_left", "front_right":
            speed, slip = (self.world.get(f"{wheel}.{x}")[0, 0] for x in ("speed", "slip_speed"))
            spin, ratio = speed / self.car.tyres.radius_m, slip / max(abs(senses.speed), 0.1)
            data += struct.pack("<7f4B2f", 0, 0, 0, 0, 0, spin, 0, 40, 0, 1, 0, ratio, 0)
        return data + bytes(8)

    def outgauge(self):
        racer = self.racers[0]
        gear, rpm = self._dials(racer)
        head = 20 * self.ticks, b"FZR", 0, gear, racer.plid, abs(self.senses[0].speed), rpm
        return struct.pack("<I4sHBB7f2I3f16s16s", *head, *[0] * 10, b"", b"")
