"""Assetto Corsa's `fast_lane.ai`: a racing line, with the distance from it to each edge."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.formats.games.axes import Y_UP
from outbrake.formats.games.binary import BinaryFile
from outbrake.formats.games.centring import Survey, centred, surveyed
from outbrake.formats.lines.points import LinePoints, points_from
from outbrake.formats.lines.stations import Stations
from outbrake.track.curves import distances_along, dot, moving_average
from outbrake.track.outline import MAX_WIDTH_M, Outline
from outbrake.track.points import MAX_BANKING, MAX_POINTS, MIN_WIDTH_M

VERSION = 7
POINT = np.dtype([("position", "<f4", 3), ("distance", "<f4"), ("id", "<i4")])
DETAIL = np.dtype(
    [
        *((name, "<f4") for name in ("speed", "gas", "brake", "lateral_g", "radius")),
        *((name, "<f4") for name in ("left", "right", "camber", "direction")),
        ("normal", "<f4", 3),
        ("length", "<f4"),
        ("forward", "<f4", 3),
        ("tag", "<f4"),
        ("grade", "<f4"),
    ]
)
MAX_COORDINATE_M = 100_000.0  # within which single precision holds a centimetre
MAX_RADIUS_M = 1e6

# In road widths.
MEDIAN_STEP = 0.25
SPIKE_REACH = 6.0  # either side, over which the road's usual width is taken
SPIKE_SKIRT = 0.3
TILT_REACH = 0.5
SPIKE_WIDTH = 1.5  # times the usual width: the edge was measured across a junction or car park


def read_fast_lane(path: PathLike) -> Outline:
    file, points, details = _records(path)
    xyz = Y_UP.ours(file.floats(points["position"], "the position"))
    left, right = (
        file.floats(details[side], f"the {side} edge").clip(0, MAX_WIDTH_M / 2)
        for side in ("left", "right")
    )
    guide = Outline(
        xyz[:, :2], np.nan, np.nan, name=_name(Path(path)), height=xyz[:, 2], source=str(path)
    )
    known = np.flatnonzero(left + right >= MIN_WIDTH_M)
    if len(known) < len(xyz) / 2:  # recorded without side lines
        return guide
    left, right = (np.interp(np.arange(len(xyz)), known, m[known]) for m in (left, right))
    survey = surveyed(replace(guide, width_left=left, width_right=right))
    across = survey.across
    up = Y_UP.ours(file.floats(details["normal"], "the normal"))[survey.rows]
    banking = np.arctan2(dot(up, across), np.abs(up[:, 2])).clip(-MAX_BANKING, MAX_BANKING)
    left, right = _without_spikes(survey, left[survey.rows], right[survey.rows])
    return centred(survey, across, left, right, _median(survey, banking, TILT_REACH))


def _name(path: Path) -> str:
    """Every track's file has the same name, in a folder `ai` inside the track's own."""
    folder = path.absolute().parent
    return (folder.name == "ai" and folder.parent.name) or path.stem


def _records(path: PathLike) -> tuple[BinaryFile, NDArray[Any], NDArray[Any]]:
    file = BinaryFile(path)
    if file.take("<i4", 1, "the version")[0] != VERSION:
        raise OutbrakeError(f"{path}: is not an Assetto Corsa AI line of version {VERSION}.")
    count = file.count("the number of points", 2, MAX_POINTS)
    file.take("<i4", 2, "the header")
    points = file.take(POINT, count, f"its {count:,} points")
    file.count("the number of details", count, count)
    # A widely used Blender add-on ends its files one number short, with no grid flag.
    if file.remaining == count * DETAIL.itemsize - 4:
        file.content += bytes(8)
    details = file.take(DETAIL, count, f"the details of its {count:,} points")
    if file.count("the grid flag", 0, 1):
        _skip_grid(file)
    file.require_end()
    return file, points, details


def _skip_grid(file: BinaryFile) -> None:
    """The game's look-up grid is of no use here, but shows whether the file is whole."""
    file.take("<f4", 8, "the grid's bounds")
    for _ in range(file.count("the number of grid columns", 0, 10_000)):
        cells = file.count("the number of cells in a grid column", 0, 10_000)
        if cells:  # each holds the same number of points
            size = file.count("the number of points in a grid cell", 0, 10_000)
            file.take("<i4", cells * (size + 1) - 1, "a grid column")


def _median(survey: Survey, values: Floats, widths: float) -> Floats:
    s, half = distances_along(survey.xy), round(widths / MEDIAN_STEP)
    even = np.linspace(0.0, s[-1], int(s[-1] / (MEDIAN_STEP * survey.width_m)) + 2)
    samples = np.interp(even, s, values)
    padded = np.pad(samples, half, "wrap") if survey.closed else np.pad(samples, half, "reflect")
    return np.interp(s, even, np.median(sliding_window_view(padded, 2 * half + 1), axis=1))


def _without_spikes(survey: Survey, left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Across a spike, the side at fault is drawn in to leave the width of the road at each end."""
    s, width = distances_along(survey.xy), left + right
    wild = (width > SPIKE_WIDTH * _median(survey, width, SPIKE_REACH)).astype(float)
    sound = moving_average(s, wild, SPIKE_SKIRT * survey.width_m, survey.closed) < 1e-6
    if not sound.any():
        return left, right
    period = s[-1] if survey.closed else None
    excess = (width - np.interp(s, s[sound], width[sound], period=period)).clip(0.0)
    bulges = [(m - np.interp(s, s[sound], m[sound], period=period)).clip(0) for m in (left, right)]
    share = excess / np.maximum(bulges[0] + bulges[1], 1e-9)
    return left - share * bulges[0], right - share * bulges[1]


def read_line(path: PathLike) -> LinePoints:
    file, points, details = _records(path)
    xyz = Y_UP.ours(file.floats(points["position"], "the position"))
    return points_from(path, xyz, file.floats(details["speed"], "the speed"))


def encode(stations: Stations) -> bytes:
    """The game builds its own look-up grid, and its own AI works speeds out from the line."""
    path, count = stations.line.path, len(stations.s_m)
    if np.abs(stations.xyz).max() > MAX_COORDINATE_M:
        raise OutbrakeError(
            f"{stations.road.name}: lies over {MAX_COORDINATE_M / 1000:.0f} km from the origin, "
            "too far for Assetto Corsa's numbers. Move the track nearer."
        )
    points, details = np.zeros(count, POINT), np.zeros(count, DETAIL)
    points["position"], points["distance"] = Y_UP.theirs(stations.xyz), stations.s_over_road_m
    points["id"] = np.arange(count)
    speeding_up = stations.acceleration
    details["speed"], details["gas"] = stations.line.speed_mps, speeding_up >= 0
    details["brake"] = (speeding_up / min(speeding_up.min(), -1e-9)).clip(0.0)
    details["radius"] = 1 / np.maximum(np.abs(path.curvature), 1 / MAX_RADIUS_M)
    details["direction"] = np.where(path.curvature < 0, -1.0, 1.0)
    details["left"], details["right"] = stations.edge_m("left"), stations.edge_m("right")
    details["camber"], details["grade"] = -np.arctan(path.bank), path.climb
    details["normal"], details["forward"] = Y_UP.theirs(stations.up), Y_UP.theirs(stations.forward)
    details["length"] = path.step_m * np.hypot(1.0, path.climb)
    counts = np.array([VERSION, count, 0, 0, count, 0], "<i4")
    return b"".join(map(np.ndarray.tobytes, (counts[:4], points, counts[4:5], details, counts[5:])))
