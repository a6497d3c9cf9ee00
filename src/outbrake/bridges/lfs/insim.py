"""The InSim connection, and the one queue in which everything from the game arrives."""

import asyncio
import contextlib
import enum
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from lfs_insim import InSim
from lfs_insim.packets import ISF, PacketError

from outbrake.core.errors import OutbrakeError

INTERVAL_MS = 20  # between the packets that are asked for
STALE_S = 0.3  # without telemetry, after which a car's controls are released
WATCH_S = 0.05  # between looks for that
ANSWER_S = 5.0
FAREWELL_S = 1.0


class Signal(enum.Enum):
    WATCH = enum.auto()
    LOST = enum.auto()


Events = asyncio.Queue[object]


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    password: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@contextlib.asynccontextmanager
async def watched_events() -> AsyncIterator[Events]:
    """Handlers only queue their packets, so one loop meets every error and can always let go."""
    events = Events()

    async def keep_watch() -> None:
        while True:
            await asyncio.sleep(WATCH_S)
            events.put_nowait(Signal.WATCH)

    watch = asyncio.create_task(keep_watch())
    try:
        yield events
    finally:
        watch.cancel()


async def next_event(events: Events) -> object:
    event = await events.get()
    if event is Signal.LOST:
        raise ConnectionError
    return event


@contextlib.asynccontextmanager
async def connected(address: Address, events: Events) -> AsyncIterator[InSim]:
    insim = _prepared(address)
    insim.watch(before=events.put_nowait)
    insim.on_disconnect(lambda: events.put_nowait(Signal.LOST))
    try:
        await _greet(insim, address)
        yield insim
    except ConnectionError:
        raise OutbrakeError(f"{address}: the connection to Live For Speed was lost.") from None
    finally:
        # Closing a busy socket can discard what was sent last, which is the release.
        with contextlib.suppress(OSError):
            await insim.request.IS_VER(timeout=FAREWELL_S)
        await insim.close()


def _prepared(address: Address) -> InSim:
    try:
        return InSim(
            "Outbrake",
            address.password,
            host=address.host,
            port=address.port,
            flags=ISF.LOCAL | ISF.MCI,
            interval_ms=INTERVAL_MS,
        )
    except (PacketError, UnicodeError):  # whose messages could quote the password
        raise OutbrakeError(
            "The admin password must be at most 16 bytes of text that Live For Speed can show."
        ) from None


async def _greet(insim: InSim, address: Address) -> None:
    try:
        await asyncio.wait_for(insim.connect(), ANSWER_S)
    except (OSError, UnicodeError):
        raise OutbrakeError(
            f"{address}: nothing answers there. In Live For Speed, type /insim {address.port}"
        ) from None
    try:
        await insim.request.IS_VER(timeout=ANSWER_S)
    except OSError:
        raise OutbrakeError(
            f"{address}: did not accept the connection. It must be Live For Speed with InSim 10, "
            "and any admin password must be in OUTBRAKE_LFS_PASSWORD."
        ) from None
