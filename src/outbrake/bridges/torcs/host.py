"""Starts the process that TORCS runs in, gives it races, and ends it."""

import contextlib
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from outbrake.bridges.torcs.child import EVENT_FILE, LAPS_FILE, ORDERS_FILE, REFUSAL_FILE
from outbrake.bridges.torcs.event import Event, write_home
from outbrake.bridges.torcs.install import CURE, folders, loader_variables
from outbrake.bridges.torcs.standings import LapChart, Standing, read_standings
from outbrake.core.errors import OutbrakeError

POLL_S = 0.2
LINES_QUOTED = 3


class Outcome(NamedTuple):
    standings: tuple[Standing, ...]
    home: Path  # with whatever the robots wrote there; it lasts until the host's next race


class Host:
    """A child process that runs one race after another. Use it in a `with` statement.

    `module` is run there, and calls `child.serve`. Any number of hosts can run side by side.
    """

    def __init__(self, module: str) -> None:
        environment = {
            **os.environ,
            **loader_variables(),
            "PYTHONPATH": os.pathsep.join(sys.path),
            "OPENBLAS_NUM_THREADS": "1",  # a process that forks must have no other threads
        }
        self._scratch = tempfile.TemporaryDirectory(prefix="outbrake-torcs-")
        self._home, self._log = Path(self._scratch.name, "home"), Path(self._scratch.name, "log")
        self._link, far_end = multiprocessing.Pipe()
        with far_end, self._log.open("ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(far_end.fileno())],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()
        self._link.close()
        self._scratch.cleanup()

    @property
    def is_running(self) -> bool:
        """A race that crashes or is refused leaves its host fit for another."""
        return self._process.returncode is None

    def _end(self) -> None:
        if self.is_running:  # not yet reaped, so its number is still ours
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def run(
        self,
        event: Event,
        orders: str = "",
        *,
        time_limit_s: float,
        waiting: Callable[[Path], None] | None = None,
    ) -> Outcome:
        """Run a race. `orders` go to `make_robots`, and `waiting(home)` is called now and then."""
        shutil.rmtree(self._home, ignore_errors=True)
        self._home.mkdir()
        write_home(event, self._home, folders()[1])
        (self._home / EVENT_FILE).write_text(event.model_dump_json(), "utf-8")
        (self._home / ORDERS_FILE).write_text(orders, "utf-8")
        status = self._wait(time_limit_s, waiting)
        if (self._home / REFUSAL_FILE).exists():
            raise OutbrakeError((self._home / REFUSAL_FILE).read_text("utf-8"))
        if status or not (self._home / LAPS_FILE).exists():
            self._report_crash(event, status)
        charts = [LapChart(**one) for one in json.loads((self._home / LAPS_FILE).read_text())]
        return Outcome(read_standings(event, self._home, charts), self._home)

    def _wait(self, time_limit_s: float, waiting: Callable[[Path], None] | None) -> int:
        deadline = time.monotonic() + time_limit_s
        try:
            self._link.send_bytes(os.fsencode(self._home))
            while not self._link.poll(min(POLL_S, time_limit_s)):
                if time.monotonic() > deadline:
                    self._end()
                    raise OutbrakeError(
                        f"TORCS was stopped at its time limit of {time_limit_s:g} s. "
                        "Allow more with --time-limit."
                    )
                if waiting:
                    waiting(self._home)
            return int(self._link.recv_bytes())
        except (EOFError, ConnectionError):
            return self._process.wait()

    def _report_crash(self, event: Event, status: int) -> NoReturn:
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        lines = self._log.read_text("utf-8", "replace").splitlines()
        said = [line.strip()[:200] for line in lines if line.strip() and "Sim Time" not in line]
        quote = f" Its last words: {' / '.join(said[-LINES_QUOTED:])}" if said else ""
        raise OutbrakeError(f"TORCS crashed on {event.track} ({how}).{quote}\n{CURE}")
