"""A server's UDP ports. Whatever arrives on them, each tick ends in time with a sound action."""

import contextlib
import socket
from collections.abc import Sequence
from select import select
from time import monotonic, sleep
from typing import Any, Self

import numpy as np

from outbrake.bridges.scr.protocol import (
    HELLO,
    IDENTIFIED,
    RESTART,
    SHUTDOWN,
    USUAL_ANGLES_DEG,
    Action,
    Hello,
)
from outbrake.bridges.scr.settings import ServerSettings
from outbrake.bridges.scr.text import Message
from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats, new_records

MOST_DRAINED = 256  # datagrams at a time, so that a flood cannot hold up the race
ECHO_WAIT_S, ECHO_TICKS = 0.001, 50  # how long we wait for repeats, from a client that sends them
LOBBY_POLL_S = 0.5  # Windows takes no Ctrl+C during a wait
MOST_CATCHING_UP_S = 0.25
META = list(Action.__annotations__).index("meta")


class Port:
    """One car's. It listens only to the address that said hello."""

    def __init__(self, host: str, number: int, action: Floats) -> None:
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self.socket.bind((host, number))
        except (OSError, TypeError) as error:
            self.socket.close()
            raise OutbrakeError(
                f"{host}:{number}: cannot be listened on ({error}). Give another --port or --host."
            ) from None
        self.socket.setblocking(False)
        self.number: int = self.socket.getsockname()[1]
        self._inbox, self._watched = Message(Action), (self.socket.fileno(),)
        self._hello, self._inbox.records[0].gear = Message(Hello), 1
        # Memory views, as they are several times quicker than arrays this small.
        self.action: Any = action.data
        self._incoming, self._defaults = self._inbox.values.data, self._inbox.values.copy().data
        self.forget()

    def forget(self) -> None:
        self.client: tuple[str, int] | None = None
        self.angles_deg: Floats = np.array(USUAL_ANGLES_DEG, float)
        self.action[:] = np.zeros(len(self.action)).data
        self.late_ticks = 0
        self._owed = self._echo_ticks = 0  # frames not yet answered; ticks left of ECHO_TICKS
        self._has_acted = self.wants_restart = False

    def send(self, datagram: bytes | memoryview) -> None:
        if self.client:
            try:  # noqa: SIM105 (this runs on every tick)
                self.socket.sendto(datagram, self.client)
            except OSError:
                pass  # as if lost on the way

    def send_frame(self, frame: memoryview) -> None:
        """Whatever came in before a frame was sent is no answer to it."""
        drained = 0
        while select(self._watched, (), (), 0)[0] and drained < MOST_DRAINED:
            drained += 1
            if self.receive():
                self._echo_ticks = self._echo_ticks if self._owed else ECHO_TICKS
                self._owed = max(self._owed - 1, 0)
        self.send(frame)
        self._owed += 1

    def await_action(self, deadline: float) -> None:
        """A client that is behind gets until the deadline to catch up; then its newest counts."""
        answers = 0
        while self._owed and select(self._watched, (), (), max(deadline - monotonic(), 0))[0]:
            if self.receive():
                self._owed, answers = self._owed - 1, answers + 1
            elif monotonic() > deadline:
                break
        if self._owed:
            self.late_ticks += not answers
            self._owed *= answers != 1  # it has skipped the frames that it missed
        elif self._echo_ticks:
            echoed = select(self._watched, (), (), ECHO_WAIT_S)[0] and self.receive()
            self._echo_ticks = ECHO_TICKS if echoed else self._echo_ticks - 1

    def receive(self) -> bool:
        """Deal with one datagram, and say if it was an action of our client's."""
        inbox = self._inbox
        try:
            length, sender = self.socket.recvfrom_into(inbox.buffer)
        except OSError:  # on Windows, one that is too long or a client that has gone
            return False
        if sender == self.client:
            self._incoming[:] = self._defaults
            if inbox.read(length):
                self.action[:] = self._incoming
                self.wants_restart |= int(self.action[META]) == 1
                self._has_acted = True
                return True
        if not self._has_acted and self.client in (None, sender):
            self._greet(bytes(inbox.buffer[:length]), sender)
        return False

    def _greet(self, datagram: bytes, sender: tuple[str, int]) -> None:
        if datagram.startswith(HELLO):
            if self.client is None and self._hello.parse(datagram):
                self.angles_deg = self._hello.values
            self.client = sender
            self.send(IDENTIFIED)


class Ports:
    """All of them. `actions` has each client's latest."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings, self.actions = settings, new_records(Action, settings.clients)
        rows = np.asarray(self.actions).view(np.float64).reshape(settings.clients, -1)
        with contextlib.ExitStack() as opened:
            self.all: list[Port] = []
            for index, row in enumerate(rows):
                self.all.append(Port(settings.host, settings.port and settings.port + index, row))
                opened.enter_context(self.all[-1].socket)
            self._opened = opened.pop_all()
        self._lights_at = -np.inf  # on the wall clock
        self.numbers = tuple(port.number for port in self.all)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.dismiss(SHUTDOWN)
        self._opened.close()

    def gather(self) -> None:
        """Wait until every car has a client. They may come in any order."""
        while empty := {port.socket: port for port in self.all if port.client is None}:
            for ready in select(list(empty), (), (), LOBBY_POLL_S)[0]:
                empty[ready].receive()
        self._lights_at = -np.inf

    def exchange(self, frames: Sequence[memoryview], race_time_s: float) -> bool:
        """Send each client its frame and take its action. False if one asks for a restart."""
        if self.settings.real_time:
            self._keep_to_the_clock(race_time_s)
        for index, port in enumerate(self.all):
            if port.client:
                port.send_frame(frames[index])
        deadline, going_on = monotonic() + self.settings.timeout_s, True
        for port in self.all:
            if port.client:
                port.await_action(deadline)
                going_on &= not port.wants_restart
        return going_on

    def _keep_to_the_clock(self, race_time_s: float) -> None:
        early_s = self._lights_at + race_time_s - monotonic()
        if early_s < -MOST_CATCHING_UP_S:
            self._lights_at = monotonic() - race_time_s
        sleep(max(early_s, 0.0))

    def release(self, index: int) -> None:
        """Tell one client that its race is over."""
        self.all[index].send(SHUTDOWN)
        self.all[index].client = None

    def dismiss(self, word: bytes = RESTART) -> None:
        for port in self.all:
            port.send(word)
            port.forget()
