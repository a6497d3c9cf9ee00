"""Drives the player's car: OutSim and OutGauge come in, and a controller's inputs go out."""

import contextlib
import time
from dataclasses import dataclass

from lfs_insim import OutGauge, OutSim
from lfs_insim import packets as lfs

from outbrake.bridges.lfs.gamepad import Press
from outbrake.bridges.lfs.gearbox import RELEASED
from outbrake.bridges.lfs.insim import (
    STALE_S,
    Address,
    Events,
    Signal,
    connected,
    next_event,
    watched_events,
)
from outbrake.bridges.lfs.motion import Reading
from outbrake.bridges.lfs.seat import Seat, Team
from outbrake.bridges.lfs.traffic import Traffic
from outbrake.core.errors import OutbrakeError

ALL_BLOCKS = 0x1FF  # OutSim Opts
LATE_MS = 1000  # a packet older than the last by less is late; by more, the game's clock restarted
LONGEST_STEP_S = 0.1


@dataclass(frozen=True)
class Feeds:
    """As in the game's cfg.txt."""

    listen: str
    outsim_port: int
    outgauge_port: int
    feed_id: int


async def drive_player(team: Team, feeds: Feeds, address: Address | None, press: Press) -> None:
    car = _PlayersCar(team, feeds.feed_id, press)
    async with contextlib.AsyncExitStack() as stack:
        events = await stack.enter_async_context(watched_events())
        await _listen(stack, feeds, events)
        if address:
            await stack.enter_async_context(connected(address, events))
        stack.callback(press, RELEASED)  # before anything waits to close
        team.say(
            f"Listening on {feeds.listen} for OutSim at port {feeds.outsim_port} "
            f"and OutGauge at port {feeds.outgauge_port}."
        )
        while not (car.seat.finished and car.seat.at_rest):
            car.handle(await next_event(events))


async def _listen(stack: contextlib.AsyncExitStack, feeds: Feeds, events: Events) -> None:
    outsim = OutSim(feeds.outsim_port, feeds.listen, options=ALL_BLOCKS)
    outgauge = OutGauge(feeds.outgauge_port, feeds.listen)
    outsim.on.OutSimPack2(events.put_nowait)
    outgauge.on.OutGaugePack(events.put_nowait)
    sources: tuple[OutSim | OutGauge, ...] = outsim, outgauge
    for source in sources:
        try:
            await stack.enter_async_context(source)
        except (OSError, UnicodeError) as error:
            raise OutbrakeError(
                f"{feeds.listen}:{source.port}: cannot listen for {type(source).__name__} "
                f"({error}). Give a free port on this machine, here and in cfg.txt."
            ) from None


def _is_late(time_ms: int, latest_ms: int | None) -> bool:
    return latest_ms is not None and 0 <= latest_ms - time_ms < LATE_MS


class _PlayersCar:
    def __init__(self, team: Team, feed_id: int, press: Press) -> None:
        self.seat = Seat("The player's car", team)
        team.seats.append(self.seat)
        self._team, self._feed_id, self._press = team, feed_id, press
        self._traffic = Traffic()
        self._gauge: lfs.OutGaugePack | None = None
        self._time_ms: int | None = None
        self._gauge_at = self._driven_at = 0.0
        self._driving = self._met_stranger = False

    def handle(self, event: object) -> None:
        match event:
            case lfs.OutSimPack2() | lfs.OutGaugePack() if (event.ID or 0) != self._feed_id:
                if not self._met_stranger:
                    self._team.say(f"Ignoring packets with ID {event.ID or 0}: see --id.")
                self._met_stranger = True
            case lfs.OutGaugePack():
                if not _is_late(event.Time, self._gauge.Time if self._gauge else None):
                    self._gauge, self._gauge_at = event, time.monotonic()
            case lfs.OutSimPack2():
                self._answer(event)
            case lfs.IS_MCI():
                self._traffic.take(event)
            case Signal.WATCH if self._driving and time.monotonic() - self._driven_at > STALE_S:
                self._press(RELEASED)
                self._driving = False
                self._team.say("OutSim or OutGauge has stopped. Controls released.")

    def _answer(self, packet: lfs.OutSimPack2) -> None:
        gauge, time_ms, latest_ms = self._gauge, packet.Time or 0, self._time_ms
        if gauge is None or packet.OSMain is None or time.monotonic() - self._gauge_at > STALE_S:
            return
        reading = Reading(packet.OSMain, gauge.Gear, gauge.RPM, packet.OSWheels)
        if not reading.is_sane() or _is_late(time_ms, latest_ms):
            return
        self._time_ms = time_ms
        if latest_ms is None or time_ms < latest_ms:
            return  # it takes two packets to know the step
        step_s = min((time_ms - latest_ms) / 1000, LONGEST_STEP_S)
        self._traffic.show(self.seat.pilot, gauge.PLID)
        self._press(self.seat.drive(reading, step_s, held=False, stopping=self.seat.finished))
        self._driven_at = time.monotonic()
        if not self._driving:
            self._team.say("Telemetry is arriving.")
        self._driving = True
