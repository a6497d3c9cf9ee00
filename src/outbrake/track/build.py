"""From an outline to a track."""

import numpy as np
from scipy.interpolate import CubicSpline

from outbrake.core.records import new_records
from outbrake.track.model import Route, Track
from outbrake.track.outline import Outline
from outbrake.track.sector import NO_SECTOR, Gate, Obstacle, Sector
from outbrake.track.surfaces import SURFACES


def build_track(outline: Outline) -> Track:
    xy = np.asarray(outline.xy, float)
    rows = np.c_[
        xy,
        np.broadcast_to(outline.width_left, len(xy)),
        np.broadcast_to(outline.width_right, len(xy)),
    ]
    rows = rows[np.r_[True, np.hypot(*np.diff(xy, axis=0).T) > 1e-9]]
    gap = np.hypot(*(rows[0, :2] - rows[-1, :2]))
    closed = (
        bool(gap < 2 * np.hypot(*np.diff(rows[:, :2], axis=0).T).max())
        if outline.closed is None
        else outline.closed
    )
    if closed:
        rows = np.vstack([rows[:-1] if gap < 1e-6 else rows, rows[:1]])
    s = np.r_[0, np.cumsum(np.hypot(*np.diff(rows[:, :2], axis=0).T))]
    tangent = CubicSpline(s, rows[:, :2], bc_type="periodic" if closed else "natural")(s, 1)
    tangent /= np.hypot(*tangent.T)[:, None]
    gates = new_records(Gate, len(s))
    gates["x"], gates["y"], gates["edge_left"], gates["edge_right"] = rows.T
    gates["s"], gates["across_x"], gates["across_y"] = s, -tangent[:, 1], tangent[:, 0]
    gates["wall_left"], gates["wall_right"] = 1.3 * rows[:, 2], 1.3 * rows[:, 3]
    count = len(s) - 1
    sectors = new_records(Sector, count)
    sectors["entry"], sectors["exit"] = gates[:-1], gates[1:]
    sectors["previous"], sectors["next"] = (
        (np.arange(count) - 1) % count,
        (np.arange(count) + 1) % count,
    )
    if not closed:
        sectors["previous"][0] = sectors["next"][-1] = NO_SECTOR
    sectors["road"]["grip"], sectors["corner"], sectors["speed_limit"] = 1, -1, np.inf
    for side in ("left", "right"):
        sectors[side]["beyond"] = NO_SECTOR
        sectors[side]["runoff"] = (5, 0.55, 0.6, 0.04, 0.01)
    width = float(np.median(rows[:, 2] + rows[:, 3]))
    routes = (Route("main", 0, count),)
    return Track(
        outline.name,
        closed,
        float(s[-1]),
        width,
        sectors,
        routes,
        dict(SURFACES),
        new_records(Obstacle, 0),
        (),
        (),
        (),
    )
