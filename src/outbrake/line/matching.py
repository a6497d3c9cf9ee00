"""Finds which point of one curve lies abreast of a point of another."""

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.path import survey
from outbrake.line.spline import Points, Spline

PROJECTION_STEPS = 6
LONGEST_STEP = 1.0  # spans; near the centre of a bend every direction is almost as near


def track_distances(edges: Edges, curve: Spline) -> Floats:
    """Metres along the track at each knot, never falling, even across a loop's start line."""
    track = edges.track
    s = survey(track, edges.envelope, curve(curve.knots))["place"]["s"]
    if curve.closed:
        s = np.unwrap(np.append(0.0, s), period=track.length_m)[1:]
    return np.maximum.accumulate(s)


def abreast(curve: Spline, distances_m: Floats, points: Points, points_s_m: Floats) -> Floats:
    """Parameters of the places on `curve` nearest to points at known distances along the track.

    `distances_m` are the curve's `track_distances`.
    """
    if curve.closed:
        laps, within = np.divmod(points_s_m - distances_m[0], distances_m[-1] - distances_m[0])
        t = np.interp(within + distances_m[0], distances_m, curve.knots) + laps * curve.spans
    else:
        t = np.interp(points_s_m, distances_m, curve.knots)
    for _ in range(PROJECTION_STEPS):
        t = t + ((points - curve(t)) / curve(t, 1)).real.clip(-LONGEST_STEP, LONGEST_STEP)
    return np.asarray(t)


def left_of(curve: Spline, t: Floats, points: Points) -> Floats:
    """Metres by which points lie to the left of the curve at parameters `t`."""
    velocity = curve(t, 1)
    return np.asarray(((points - curve(t)) * np.abs(velocity) / velocity).imag)


def blurred(values: Floats, reach: int, closed: bool) -> Floats:
    """A smooth mean over `reach` values to each side, which keeps an open run's ends in place."""
    window = np.hanning(2 * reach + 3)[1:-1]
    if closed:
        around = np.pad(values, reach, mode="wrap")
    else:
        around = np.pad(values, reach, mode="reflect", reflect_type="odd")
    return np.convolve(around, window / window.sum(), mode="valid")
