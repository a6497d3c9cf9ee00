"""TORCS's process. It stays, with all that it has loaded, and forks for each race."""

import ctypes
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NoReturn

from outbrake.bridges.torcs.engine import Engine, Robot
from outbrake.bridges.torcs.event import Event
from outbrake.core.errors import OutbrakeError

EVENT_FILE, ORDERS_FILE, LAPS_FILE, REFUSAL_FILE = "event.json", "orders", "laps.json", "refusal"

MakeRobots = Callable[[Event, str, Path], Sequence[Robot]]


def serve(make_robots: MakeRobots) -> None:
    """Call this from the module that a `Host` was told to start.

    `make_robots(event, orders, home)` gives a robot for each Python entrant, by `Entrant.index`.
    It runs before the fork, so what it caches or opens lasts from race to race. The robots' own
    changes end with their race: they hand things back as files in `home`.
    """
    parent = Connection(int(sys.argv[1]))
    while True:
        try:
            home = Path(os.fsdecode(parent.recv_bytes()))
        except EOFError:
            os._exit(0)
        event = Event.model_validate_json((home / EVENT_FILE).read_bytes())
        try:
            robots = make_robots(event, (home / ORDERS_FILE).read_text("utf-8"), home)
        except OutbrakeError as error:
            (home / REFUSAL_FILE).write_text(str(error), "utf-8")
            status = 1
        else:
            status = _run_forked(event, robots, home, parent)
        parent.send_bytes(str(status).encode())


def _run_forked(event: Event, robots: Sequence[Robot], home: Path, parent: Connection) -> int:
    """The race's exit status. If our parent dies first, nobody is left to end it but us."""
    ended, held_open = os.pipe()
    racer = os.fork() or _race(event, robots, home)
    os.close(held_open)
    if ended not in wait([ended, parent]):
        os.kill(racer, signal.SIGKILL)
        os._exit(0)
    os.close(ended)
    return os.waitstatus_to_exitcode(os.waitpid(racer, 0)[1])


def _race(event: Event, robots: Sequence[Robot], home: Path) -> NoReturn:
    def leave(status: int) -> NoReturn:
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        os._exit(status)

    def give_up(error: BaseException) -> NoReturn:
        if isinstance(error, OutbrakeError):
            (home / REFUSAL_FILE).write_text(str(error), "utf-8")
        else:
            traceback.print_exception(error)
        leave(1)

    try:
        charts = Engine(event, robots, give_up).run(home)
        (home / LAPS_FILE).write_text(json.dumps([vars(chart) for chart in charts]))
    except BaseException as error:
        give_up(error)
    leave(0)
