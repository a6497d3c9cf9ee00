"""The outbrake command."""

import gc
import io
import os
import sys

from cyclopts import App, Parameter

from outbrake.cli.commands import race, track
from outbrake.cli.lfs import lfs
from outbrake.cli.line import line
from outbrake.cli.scr import scr
from outbrake.cli.torcs import torcs
from outbrake.core.errors import OutbrakeError

INTERRUPTED = 130


def _version() -> str:
    from importlib.metadata import version

    return version("outbrake")


app = App(
    name="outbrake",
    help="Racing lines, and opponents that race them, from a track outline and a car.",
    help_format="plaintext",
    version=_version,
    default_parameter=Parameter(negative=()),
)
for command in race, line, track:
    app.command(command)
app.command(torcs)
app.command(scr)
app.command(lfs)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only burn time here
    gc.set_threshold(200_000)  # imports make many objects, none of them garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        app()
    except OutbrakeError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
