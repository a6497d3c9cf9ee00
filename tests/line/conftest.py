import dataclasses

import numpy as np
import pytest
import shapely

from outbrake.car.envelope import point_mass
from outbrake.track.build import build_track
from outbrake.track.model import points_across
from outbrake.track.outline import Outline


class Make:
    """Tracks and cars simple enough to have answers in closed form."""

    @staticmethod
    def car(grip=10.0, drive=1e3, **changes):
        """A friction circle with no drag."""
        flat = np.ones_like(point_mass().lateral)
        tables = dict.fromkeys(("lateral", "braking", "traction"), grip * flat)
        return dataclasses.replace(
            point_mass(), **{**tables, "drive": drive * flat, "drag": 0 * flat, **changes}
        )

    @staticmethod
    def track(points, half_width, closed=True, gradient=None, **outline):
        """Points are x + iy. `gradient` gives dz/dx + i dz/dy at such points."""
        xy = np.column_stack([points.real, points.imag])
        track = build_track(Outline(xy, half_width, half_width, closed, **outline))
        if gradient is None:
            return track
        sectors = track.sectors.copy()
        for gates in sectors["entry"], sectors["exit"]:
            for side, offset in ("left", gates["edge_left"]), ("right", -gates["edge_right"]):
                x, y = points_across(gates, offset).T
                slope = gradient(x + 1j * y)
                gates[f"slope_x_{side}"], gates[f"slope_y_{side}"] = slope.real, slope.imag
        return dataclasses.replace(track, sectors=sectors)

    @staticmethod
    def circle(radius, count=360):
        return radius * np.exp(2j * np.pi * np.arange(count) / count)


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture(scope="session")
def clearance():
    """The least distance from a path's stations to an edge, negative off the road, by Shapely."""

    def measure(track, path):
        gates = track.gates()
        left = points_across(gates, gates["edge_left"])
        right = points_across(gates, -gates["edge_right"])
        corners = np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1)
        pieces = shapely.convex_hull(shapely.multipoints(corners))
        stations = shapely.points(path.x_m, path.y_m)
        if shapely.distance(stations, pieces[path.sector]).max() > 1e-3:
            return -np.inf
        near = path.sector[:, None] + np.arange(-8, 9)
        near = near % len(pieces) if track.closed else near.clip(0, len(pieces) - 1)
        segments = [shapely.linestrings(np.stack([e[:-1], e[1:]], axis=1)) for e in (left, right)]
        return min(shapely.distance(stations[:, None], edge[near]).min() for edge in segments)

    return measure
