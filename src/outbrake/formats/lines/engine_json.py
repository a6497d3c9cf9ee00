"""A line as JSON in a game engine's own axes, shaped for its usual JSON-to-struct reader."""

import json
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_text
from outbrake.core.records import Floats
from outbrake.core.settings import Settings, validated
from outbrake.formats.games import axes
from outbrake.formats.lines.points import LinePoints, points_from
from outbrake.formats.lines.stations import Stations
from outbrake.track.points import MAX_POINTS

AXES = {"outbrake": axes.OUTBRAKE, "unity": axes.UNITY, "unreal": axes.UNREAL, "godot": axes.Y_UP}
DECIMALS = 5
OBJECTS_PER_POINT = 4


class _Vector(Settings):
    x: float
    y: float
    z: float


class _Point(Settings):
    model_config = ConfigDict(extra="ignore")
    position: _Vector
    speed_mps: float


class _File(Settings):
    model_config = ConfigDict(extra="ignore")
    format_version: Literal[1]
    axes: Literal["outbrake", "unity", "unreal", "godot"]
    closed: bool
    points: list[_Point] = Field(min_length=2, max_length=MAX_POINTS)


def encode(stations: Stations, engine: str) -> bytes:
    frame, line = AXES[engine], stations.line

    def vectors(rows: Floats) -> list[dict[str, float]]:
        rounded = frame.theirs(rows).round(DECIMALS).tolist()
        return [dict(zip("xyz", row, strict=True)) for row in rounded]

    measures = {
        "s_m": stations.s_over_road_m,
        "speed_mps": line.speed_mps,
        "left_m": stations.edge_m("left"),
        "right_m": stations.edge_m("right"),
    }
    columns = {
        "position": vectors(stations.xyz * frame.per_metre),
        "forward": vectors(stations.forward),
        "up": vectors(stations.up),
        **{name: values.round(DECIMALS).tolist() for name, values in measures.items()},
    }
    content = {
        "format_version": 1,
        "axes": engine,
        "position_unit": frame.unit,
        "track": stations.road.name,
        "method": line.method,
        "closed": line.path.closed,
        "lap_time_s": line.lap_time_s,
        "points": [dict(zip(columns, r, strict=True)) for r in zip(*columns.values(), strict=True)],
    }
    return (json.dumps(content) + "\n").encode()


def read_line(path: PathLike) -> LinePoints:
    text = read_text(path)
    if text.count("{") > OBJECTS_PER_POINT * MAX_POINTS + 1:
        raise OutbrakeError(f"{path}: is over the limit of {MAX_POINTS:,} points. Thin them out.")
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise OutbrakeError(f"{path}: is not valid JSON: {error}.") from None
    file = validated(_File, values, path)
    rows = np.array([(one.position.x, one.position.y, one.position.z) for one in file.points])
    speeds, frame = np.array([one.speed_mps for one in file.points]), AXES[file.axes]
    return points_from(path, frame.ours(rows) / frame.per_metre, speeds, file.closed)
