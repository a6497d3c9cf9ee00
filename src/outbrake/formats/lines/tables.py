"""Lines as tables: Outbrake's plain CSV, and the race trajectories of TUM and F1TENTH."""

import hashlib
import io
import re
import uuid

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.formats.lines.points import LinePoints, points_from
from outbrake.formats.lines.stations import Stations
from outbrake.formats.table import Table, read_table
from outbrake.formats.track_columns import COLUMN_NAMES

TRAJECTORY_HEADER = "s_m; x_m; y_m; psi_rad; kappa_radpm; vx_mps; ax_mps2"
NAMES = {**{axis: COLUMN_NAMES[axis] for axis in "xyz"}, "speed": r"(speed|vx?)(mps|ms)"}
UNNAMED_COLUMNS = {2: ("x", "y"), 7: ("", "x", "y", "", "", "speed", "")}


def encode_plain(stations: Stations) -> bytes:
    """One row a station, in the track's own coordinates. A loop does not repeat its first row."""
    path = stations.line.path
    columns = {
        "s_m": stations.s_m,
        "x_m": path.x_m,
        "y_m": path.y_m,
        "speed_mps": stations.line.speed_mps,
        "heading_rad": path.heading_rad,
        "curvature_radpm": path.curvature,
        "track_s_m": path.track_s_m,
        "offset_m": path.offset_m,
    }
    if stations.line.trust is not None:
        columns["trust"] = stations.line.trust
    if stations.track:
        columns["z_m"] = stations.xyz[:, 2]
    return _text(np.column_stack(list(columns.values())), ",", ",".join(columns))


def encode_tum(stations: Stations) -> bytes:
    """Headings are from north, anticlockwise, in -pi to pi."""
    heading = (stations.line.path.heading_rad + np.pi / 2) % (2 * np.pi) - np.pi
    return _trajectory(stations, heading, "; ")


def encode_f1tenth(stations: Stations) -> bytes:
    """Headings are from +x, anticlockwise, in 0 to 2 pi."""
    return _trajectory(stations, stations.line.path.heading_rad % (2 * np.pi), ";")


def _trajectory(stations: Stations, heading: Floats, separator: str) -> bytes:
    line, rows = stations.line, stations.round_trip
    columns = [stations.xy, heading, line.path.curvature, line.speed_mps, stations.acceleration]
    s = np.arange(len(rows)) * line.path.step_m
    table = np.column_stack([s, np.column_stack(columns)[rows]])
    # Readers expect two lines first: an id, and a hash that TUM takes of the car's limits.
    digest = hashlib.sha1(table.tobytes(), usedforsecurity=False)
    identity = uuid.UUID(bytes=digest.digest()[:16], version=4)
    return _text(table, separator, f"# {identity}\n# {digest.hexdigest()}\n# {TRAJECTORY_HEADER}")


def _text(rows: Floats, separator: str, header: str) -> bytes:
    buffer = io.BytesIO()
    np.savetxt(buffer, rows, "%.7f", separator, header=header, comments="")
    return buffer.getvalue()


def read_line(path: PathLike) -> LinePoints:
    table = read_table(path)
    columns = {name: table.numbers(index) for index, name in enumerate(_names(table)) if name}
    rows = np.column_stack([columns[axis] for axis in "xyz" if axis in columns])
    return points_from(path, rows, columns.get("speed"))


def _names(table: Table) -> tuple[str, ...]:
    for heading in reversed(table.headings):
        letters = [re.sub(r"[^a-z]", "", cell.lower()) for cell in heading]
        names = tuple(
            next((name for name, form in NAMES.items() if re.fullmatch(form, cell)), "")
            for cell in letters
        )
        if names.count("x") == names.count("y") == 1:
            table.require_no_more_than(len(names))
            return names
    if not table.headings and len(table.rows[0]) in UNNAMED_COLUMNS:
        return UNNAMED_COLUMNS[len(table.rows[0])]
    raise OutbrakeError(f"{table.source}: needs one column named x_m and one named y_m.")
