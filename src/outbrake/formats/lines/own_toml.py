"""Outbrake's own line file."""

from typing import Literal

import numpy as np
import tomli_w
from pydantic import Field

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import Settings, read_settings
from outbrake.formats.lines.points import LinePoints, points_from
from outbrake.formats.lines.stations import Stations
from outbrake.track.points import MAX_POINTS

DECIMALS = 5


class _Point(Settings):
    x_m: float
    y_m: float
    z_m: float | None = None
    speed_mps: float | None = Field(default=None, ge=0)


class _File(Settings):
    format_version: Literal[1]
    track: str | None = None
    method: str | None = None
    closed: bool | None = None
    lap_time_s: float | None = None
    line: list[_Point] = Field(min_length=2, max_length=MAX_POINTS)


def encode(stations: Stations) -> bytes:
    line, track = stations.line, stations.track
    names = ("x_m", "y_m", *(["z_m"] if track else []), "speed_mps")
    rows = np.column_stack([stations.xyz if track else stations.xy, line.speed_mps])
    content = {
        "format_version": 1,
        **({"track": track.name} if track else {}),
        "method": line.method,
        "closed": line.path.closed,
        "lap_time_s": float(line.lap_time_s),
        "line": [dict(zip(names, row, strict=True)) for row in rows.round(DECIMALS).tolist()],
    }
    return tomli_w.dumps(content).encode(errors="replace")


def read_line(path: PathLike) -> LinePoints:
    file = read_settings(_File, path)
    rows = np.array([(one.x_m, one.y_m, one.z_m, one.speed_mps) for one in file.line], float)
    given = ~np.isnan(rows)
    if (given != given[0]).any():
        point = np.argmax((given != given[0]).any(axis=1)) + 1
        raise OutbrakeError(f"{path}: line[{point}] needs the same keys as the first point.")
    speeds = rows[:, 3] if given[0, 3] else None
    return points_from(path, rows[:, : 3 if given[0, 2] else 2], speeds, file.closed)
