"""Drives a car on any SCR server."""

import contextlib
import gc
import math
import operator
import select
import socket
import sys
import time
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from outbrake.bridges.scr import protocol
from outbrake.bridges.scr.protocol import Readings
from outbrake.bridges.scr.settings import LAST_PORT
from outbrake.bridges.scr.text import Message
from outbrake.bridges.scr.units import Gauge, convert
from outbrake.car.learned import LearnedCar
from outbrake.car.spec import Car
from outbrake.core.calls import bound
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import new_records
from outbrake.core.settings import Settings, validated
from outbrake.formats.learned_car import load_car_or_profile
from outbrake.formats.track_writer import write_track
from outbrake.formats.tracks import load_track
from outbrake.pilot.mapping_glimpse import RAY_ANGLES_DEG
from outbrake.pilot.scout_pilot import ScoutingPilot
from outbrake.track.model import Track

HELLO = b"%b(init %b)" % (protocol.HELLO, b" ".join(b"%g" % -angle for angle in RAY_ANGLES_DEG))
ACTION = b"(accel %.4f)(brake %.4f)(gear %d)(steer %.5f)(clutch %.3f)(focus 360)(meta 0)"
IN_ACTION_ORDER: Any = operator.itemgetter("throttle", "brake", "gear", "steer", "clutch")
ON_THE_GRID = ACTION % (0, 1, 0, 0, 0)
NEEDED = ("angle", "cur_lap_time", "dist_from_start", "gear", "speed_x", "track", "track_pos")
NEEDED_BITS = sum(1 << list(Readings.__annotations__).index(name) for name in NEEDED)
HELLO_EVERY_S, FAREWELL_S = 0.25, 2.0
SWITCH_INTERVAL_S = 1e-4  # for which the mapping thread may keep the interpreter from us
# A server in lock-step would run off whole laps while the map is made, so it is kept waiting.
# No more than one answer in a hundred is held for long.
LONG_PAUSE_S, SHORT_PAUSE_S, LONG_PAUSE_SHARE, HURRIED_S = 0.007, 0.0004, 0.01, 0.005
WHEEL_RADIUS = 0.073  # car lengths, until driving shows better
MOST_TIMED = 2_000_000  # replies


class ClientSettings(Settings):
    host: str = Field(min_length=1, max_length=253)
    port: int = Field(ge=1, le=LAST_PORT)
    wait_s: float = Field(gt=0, le=1e6)


@dataclass(frozen=True, eq=False)
class ScrDrive:
    """Laps, damage and position are those since the last restart."""

    lap_times_s: tuple[float, ...]
    damage: int  # points
    position: int
    restarts: int
    ticks: int
    reply_p99_ms: float  # from reading a frame to sending its answer
    reply_max_ms: float
    track: Track | None  # as given or as mapped; None if no lap was completed


def drive_scr(
    track: PathLike | Track | None = None,
    car: PathLike | Car | LearnedCar | None = None,
    *,
    port: int = protocol.FIRST_PORT,
    host: str = protocol.LOOPBACK,
    practising: bool = False,
    save_map: PathLike | None = None,
    wait_s: float = 120.0,
    say: Callable[[str], None] = lambda news: None,
) -> ScrDrive:
    """Drive until the server shuts down. Without a track, the first lap is spent mapping it."""
    settings = validated(
        ClientSettings, {"host": host, "port": port, "wait_s": wait_s}, "The client"
    )
    if save_map and (track or not str(save_map).lower().endswith(".toml")):
        raise OutbrakeError(f"{save_map}: a map is a .toml file, and is made only without --track.")
    known = track if track is None or isinstance(track, Track) else load_track(track)
    car = load_car_or_profile(car or protocol.USUAL_CAR)
    with _connected(settings) as link:
        client = Client(link, ScoutingPilot(car, known, practising=practising), settings, say)
        try:
            with _prompt_interpreter():
                client.run()
        finally:  # a map is worth keeping however the race ends
            client.driver.wait_for_map()
            if save_map and client.driver.pilot:
                write_track(client.driver.pilot.track, save_map)
    if save_map and not client.driver.pilot:
        raise OutbrakeError(f"{save_map}: was not written, as the race ended before a whole lap.")
    return client.summary()


@contextlib.contextmanager
def _connected(settings: ClientSettings) -> Iterator[socket.socket]:
    """A socket that hears the server alone."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        try:
            link.connect((settings.host, settings.port))
        except (OSError, TypeError) as error:
            raise OutbrakeError(
                f"{settings.host}: cannot be reached ({error}). Check --host."
            ) from None
        link.setblocking(False)
        yield link


@contextlib.contextmanager
def _prompt_interpreter() -> Iterator[None]:
    """A full garbage collection takes longer than the server waits, unless most is frozen."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)


class Client:
    def __init__(
        self,
        link: socket.socket,
        driver: ScoutingPilot,
        settings: ClientSettings,
        say: Callable[[str], None],
    ) -> None:
        self.driver, self._link, self._settings, self._say = driver, link, settings, say
        self._frame, gauges = Message(Readings), new_records(Gauge, 1)
        self._gauge, self._lap_time = gauges[0], gauges["lap_time"]
        self._readings, car = self._frame.records[0], driver.car
        if isinstance(car, Car):
            self._gauge.wheel_radius, self._gauge.rolled = car.tyres.radius_m, math.inf
        else:
            self._gauge.wheel_radius = WHEEL_RADIUS * car.length_m
        self._convert = bound(convert, self._readings, self._gauge, driver.glimpse)
        self._answered_at, self._pauses = -math.inf, 0
        self._restarts, self._ticks, self._replies_s = 0, 0, array("f")

    def run(self) -> None:
        self._say(f"Calling {self._settings.host}:{self._settings.port}")
        while self._race():
            self._restarts += 1

    def _race(self) -> bool:
        """Whether it ended in a restart."""
        self.driver.restart()
        self._gauge.lap_time, self._action, self._laps = math.nan, ON_THE_GRID, list[float]()
        self._greet()
        while True:
            length = self._next_datagram()
            if not self._answer(length):
                word = bytes(self._frame.buffer[:length]).rstrip(b"\0") + b"\0"
                if word in (protocol.RESTART, protocol.SHUTDOWN):
                    return word == protocol.RESTART

    def _answer(self, length: int) -> bool:
        """False if the datagram is no sensor frame."""
        arrived_at = time.perf_counter()
        if self._frame.read(length) & NEEDED_BITS != NEEDED_BITS:
            return False
        self._think()
        if self.driver.is_mapping and arrived_at - self._answered_at < HURRIED_S:
            self._pauses += 1
            affordable = self._pauses < LONG_PAUSE_SHARE * self._ticks
            self.driver.wait_for_map(LONG_PAUSE_S if affordable else SHORT_PAUSE_S)
        # Servers read one answer a tick, so one that is late would delay all the rest.
        in_time = not self._is_ready(0.0)
        self._answered_at = time.perf_counter()
        if in_time:
            self._send(self._action)
        if self._ticks < MOST_TIMED:
            self._replies_s.append(self._answered_at - arrived_at)
        self._ticks += 1
        return True

    def _greet(self) -> None:
        """Any answer will do, as the one that identifies us may have been lost."""
        deadline = time.monotonic() + self._settings.wait_s
        while time.monotonic() < deadline:
            self._send(HELLO)
            if self._is_ready(HELLO_EVERY_S):
                try:
                    self._link.recv_into(self._frame.buffer, 0, socket.MSG_PEEK)
                    return
                except OSError:  # nobody is listening yet
                    time.sleep(HELLO_EVERY_S)
        raise self._silence(self._settings.wait_s)

    def _next_datagram(self) -> int:
        wait_s = self._settings.wait_s
        while self._is_ready(wait_s):
            try:
                return self._link.recv_into(self._frame.buffer)
            except OSError:  # our last answer found the port closed, but a farewell may be queued
                wait_s = min(wait_s, FAREWELL_S)
        raise self._silence(wait_s)

    def _silence(self, wait_s: float) -> OutbrakeError:
        return OutbrakeError(
            f"{self._settings.host}:{self._settings.port}: no SCR server has been heard for "
            f"{wait_s:g} s. Start one, check --port, or allow longer with --wait."
        )

    def _is_ready(self, timeout_s: float) -> bool:
        return bool(select.select([self._link], (), (), timeout_s)[0])

    def _send(self, datagram: bytes) -> None:
        with contextlib.suppress(OSError):  # as if lost on the way
            self._link.send(datagram)

    def _think(self) -> None:
        readings, before_s = self._readings, self._lap_time.item()
        if not self._convert():
            return
        now_s = self._lap_time.item()
        # TORCS's rounding can make the clock negative for a moment at the start of a later lap.
        counting_down = now_s < 0 and readings.last_lap_time == 0
        if now_s < before_s and counting_down:  # the word to restart was lost
            self.driver.restart()
            self._action, self._laps = ON_THE_GRID, []
        elif now_s < before_s and readings.last_lap_time > 0:
            self._laps.append(float(readings.last_lap_time))
            self._say(f"Lap {len(self._laps)}: {self._laps[-1]:.3f} s")
        if not counting_down:
            self._action = ACTION % IN_ACTION_ORDER(self.driver.drive())

    def summary(self) -> ScrDrive:
        replies_ms = 1000 * np.asarray(self._replies_s or [0.0], float)
        return ScrDrive(
            lap_times_s=tuple(self._laps),
            damage=int(self._readings.damage),
            position=int(self._readings.race_pos),
            restarts=self._restarts,
            ticks=self._ticks,
            reply_p99_ms=float(np.percentile(replies_ms, 99)),
            reply_max_ms=float(replies_ms.max()),
            track=self.driver.pilot.track if self.driver.pilot else None,
        )
