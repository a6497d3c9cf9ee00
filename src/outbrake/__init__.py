"""Racing-game AI: racing lines, a fast car simulator and opponents to race.

The names below are the public API. Each is imported on first use, so that the command starts fast.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from outbrake.api import animate_relaxation as animate_relaxation
    from outbrake.api import compare_lines as compare_lines
    from outbrake.api import find_line as find_line
    from outbrake.bridges.lfs.drive import drive_lfs_ai as drive_lfs_ai
    from outbrake.bridges.lfs.drive import drive_lfs_player as drive_lfs_player
    from outbrake.bridges.lfs.drive import show_lfs_controls as show_lfs_controls
    from outbrake.bridges.scr.client import drive_scr as drive_scr
    from outbrake.bridges.scr.server import serve_scr as serve_scr
    from outbrake.bridges.torcs.race import learn_torcs_car as learn_torcs_car
    from outbrake.bridges.torcs.race import race_torcs as race_torcs
    from outbrake.core.errors import OutbrakeError as OutbrakeError
    from outbrake.formats.cars import load_car as load_car
    from outbrake.formats.cars import load_envelope as load_envelope
    from outbrake.formats.learned_car import read_learned_car as read_learned_car
    from outbrake.formats.learned_car import write_learned_car as write_learned_car
    from outbrake.formats.lines.files import read_line as read_line
    from outbrake.formats.lines.files import write_line as write_line
    from outbrake.formats.track_writer import write_track as write_track
    from outbrake.formats.tracks import load_track as load_track
    from outbrake.pilot.explorer import Explorer as Explorer
    from outbrake.pilot.pilot import Pilot as Pilot
    from outbrake.race.run import run_race as run_race
    from outbrake.report.comparison import plot_comparison as plot_comparison
    from outbrake.report.plots import plot_line as plot_line
    from outbrake.report.plots import plot_race as plot_race
    from outbrake.report.plots import plot_track as plot_track
    from outbrake.report.replay import write_replay as write_replay
    from outbrake.report.telemetry import write_telemetry as write_telemetry
    from outbrake.sim.world import World as World
    from outbrake.track.pace_notes import pace_notes as pace_notes

_HOMES = {
    "Explorer": "pilot.explorer",
    "OutbrakeError": "core.errors",
    "Pilot": "pilot.pilot",
    "World": "sim.world",
    "animate_relaxation": "api",
    "compare_lines": "api",
    "drive_lfs_ai": "bridges.lfs.drive",
    "drive_lfs_player": "bridges.lfs.drive",
    "drive_scr": "bridges.scr.client",
    "find_line": "api",
    "learn_torcs_car": "bridges.torcs.race",
    "load_car": "formats.cars",
    "load_envelope": "formats.cars",
    "load_track": "formats.tracks",
    "plot_comparison": "report.comparison",
    "pace_notes": "track.pace_notes",
    "plot_line": "report.plots",
    "plot_race": "report.plots",
    "plot_track": "report.plots",
    "race_torcs": "bridges.torcs.race",
    "read_line": "formats.lines.files",
    "read_learned_car": "formats.learned_car",
    "run_race": "race.run",
    "write_learned_car": "formats.learned_car",
    "serve_scr": "bridges.scr.server",
    "show_lfs_controls": "bridges.lfs.drive",
    "write_line": "formats.lines.files",
    "write_replay": "report.replay",
    "write_telemetry": "report.telemetry",
    "write_track": "formats.track_writer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'outbrake' has no attribute {name!r}")
    return getattr(importlib.import_module(f"outbrake.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
