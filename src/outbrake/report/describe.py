"""A track, a line and a race as the JSON that the browser draws; `web/types.js` documents it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from outbrake.line.model import Line
from outbrake.race.recording import FRAME_RATE_HZ, STATE_NAMES
from outbrake.race.results import RaceResult
from outbrake.report.bridges import find_bridges
from outbrake.track.model import Pose, Track
from outbrake.track.pace_notes import pace_notes
from outbrake.track.sector import NO_SECTOR

FORMAT_VERSION = 1

Json = dict[str, Any]
Origin = tuple[float, float]


def describe_race(result: RaceResult) -> Json:
    """Everything but the frames. Positions are measured from `result.origin_m`, as theirs are."""
    return {
        "format_version": FORMAT_VERSION,
        "track": describe_track(result.track, result.origin_m),
        "line": describe_line(result.line, result.origin_m),
        "grid": _poses(result.grid, result.origin_m),
        "car_name": result.car_name,
        "outline_m": np.asarray(result.outline_m, float).tolist(),
        "laps": int(result.laps),
        "frame_rate_hz": FRAME_RATE_HZ,
        "frame_count": len(result.frames),
        "state_names": STATE_NAMES,
        "cars": _entrants(result),
    }


def describe_track(track: Track, origin_m: Origin) -> Json:
    obstacles = track.obstacles
    return {
        "name": track.name,
        "closed": bool(track.closed),
        "length_m": float(track.length_m),
        "width_m": float(track.width_m),
        "surfaces": [
            {"name": name, "colour": surface.colour, "loose": surface.loose}
            for name, surface in track.surfaces.items()
        ],
        "routes": [_route(track, index, origin_m) for index in range(len(track.routes))],
        "bridges": [vars(bridge) for bridge in find_bridges(track)],
        "corners": [
            {"number": corner.number, "apex_m": float(corner.apex_m), "direction": corner.direction}
            for corner in track.corners
        ],
        "pace_notes": [vars(note) for note in pace_notes(track)],
        "obstacles": _rounded(
            np.column_stack(
                [obstacles["x"] - origin_m[0], obstacles["y"] - origin_m[1], obstacles["radius"]]
            )
        ),
        "pit_boxes": _poses(track.pit_boxes, origin_m),
    }


def describe_line(line: Line, origin_m: Origin) -> Json:
    path = line.path
    return {
        "step_m": float(path.step_m),
        "x_m": _rounded(path.x_m - origin_m[0]),
        "y_m": _rounded(path.y_m - origin_m[1]),
        "track_s_m": _rounded(path.track_s_m),
        "speed_mps": _rounded(line.speed_mps),
    }


def _route(track: Track, index: int, origin_m: Origin) -> Json:
    route, gates = track.routes[index], track.gates(index)
    sectors = track.sectors[route.first : route.first + route.count]
    sides = {
        side: {
            "edge_m": _rounded(gates[f"edge_{side}"]),
            "wall_m": _rounded(gates[f"wall_{side}"]),
            "kerb_m": _rounded(sectors[side]["kerb_width"]),
            "runoff": sectors[side]["runoff"]["surface"].tolist(),
            "walled": (sectors[side]["beyond"] == NO_SECTOR).astype(int).tolist(),
        }
        for side in ("left", "right")
    }
    return {
        "kind": route.kind,
        "first_sector": int(route.first),
        "x_m": _rounded(gates["x"] - origin_m[0]),
        "y_m": _rounded(gates["y"] - origin_m[1]),
        "z_m": _rounded(gates["z"]),
        "s_m": _rounded(gates["s"]),
        "across_x": _rounded(gates["across_x"], decimals=4),
        "across_y": _rounded(gates["across_y"], decimals=4),
        "slope_x": _rounded((gates["slope_x_left"] + gates["slope_x_right"]) / 2),
        "slope_y": _rounded((gates["slope_y_left"] + gates["slope_y_right"]) / 2),
        "road": sectors["road"]["surface"].tolist(),
        **sides,
    }


def _entrants(result: RaceResult) -> list[Json]:
    """In the order of the recording's columns."""
    placed = sorted(enumerate(result.results, start=1), key=lambda entry: entry[1].car)
    return [
        {
            "number": int(car.car),
            "driver": car.driver,
            "colour": car.colour,
            "grid": int(car.grid),
            "place": place,
            "time_s": float(car.time_s) if car.finished and car.time_s is not None else None,
            "lap_times_s": [float(time_s) for time_s in car.lap_times_s],
            "length_m": float(car.length_m),
            "width_m": float(car.width_m),
            "has_plan": bool(np.isfinite(result.frames["target_speed"][:, car.car - 1]).any()),
        }
        for place, car in placed
    ]


def _poses(poses: Sequence[Pose], origin_m: Origin) -> list[Json]:
    return [
        {
            "x": float(pose.x_m - origin_m[0]),
            "y": float(pose.y_m - origin_m[1]),
            "heading": math.remainder(pose.heading_rad, math.tau),
            "sector": int(pose.sector),
        }
        for pose in poses
    ]


def _rounded(values: ArrayLike, decimals: int = 3) -> Any:
    return np.round(np.asarray(values, np.float64), decimals).tolist()
