"""Smooth paths down part of the road, for cars that must share it."""

from outbrake.car.envelope import Envelope
from outbrake.line.edges import Edges
from outbrake.line.fit import roughed_out
from outbrake.line.min_curvature import MinCurvature
from outbrake.line.model import Path
from outbrake.line.path import path_along
from outbrake.line.rails import Rails, smoothed_centre
from outbrake.track.model import Track

ROUNDS = 2


def lane_path(lane: Track, envelope: Envelope) -> Path:
    """A quick path of little curvature. Unlike a line, it may overhang its edges by a little."""
    edges = Edges(lane, envelope, 0.0)
    curve = smoothed_centre(edges)
    for _ in range(ROUNDS):
        curve = roughed_out(MinCurvature(Rails(edges, curve)))
    return path_along(lane, envelope, curve, curve.knots)
