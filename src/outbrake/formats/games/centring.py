"""Finds the middle of a road whose edges a game measures from a path that wanders across it."""

from dataclasses import dataclass, replace

import numpy as np

from outbrake.core.records import Floats, Integers
from outbrake.track import curves
from outbrake.track.curves import distances_along, dot, moving_average, norm
from outbrake.track.outline import Outline
from outbrake.track.points import checked_points

# In road widths.
SMOOTHING = 0.5  # reach of each of the two averages that steady the centre line
SAME_POINT = 1e-3


@dataclass(frozen=True, eq=False)
class Survey:
    """A game's path, checked and without repeated points. A loop repeats its first at the end."""

    outline: Outline
    rows: Integers  # of the outline's points
    closed: bool
    width_m: float

    def column(self, values: object) -> Floats:
        count = len(np.asarray(self.outline.xy))
        return np.asarray(np.broadcast_to(np.asarray(values, float), count)[self.rows])

    @property
    def xy(self) -> Floats:
        return np.asarray(np.asarray(self.outline.xy, float)[self.rows])

    @property
    def across(self) -> Floats:
        return unit_normals(self.xy, self.closed)


def surveyed(path: Outline) -> Survey:
    points = checked_points(path)
    xy = np.asarray(path.xy, float)
    rows = np.arange(len(xy) + points.closed) % len(xy)
    moves_on = norm(np.diff(xy[rows], axis=0)) > SAME_POINT * points.width_m
    rows = rows[np.append(moves_on, True)]
    rows[0] = rows[-1] if points.closed else rows[0]
    return Survey(path, rows, points.closed, points.width_m)


def unit_normals(xy: Floats, closed: bool) -> Floats:
    tangents = curves.spline_tangents(xy, closed)
    return np.asarray(curves.to_left(tangents) / norm(tangents)[:, None])


def centred(survey: Survey, across: Floats, left: Floats, right: Floats, bank: Floats) -> Outline:
    """The outline with a point for each of the survey's, whose edges lie along `across`."""
    xy, closed = survey.xy, survey.closed
    shift = (left - right) / 2
    for _ in range(2):
        shift = moving_average(distances_along(xy), shift, SMOOTHING * survey.width_m, closed)
    centre = xy + shift[:, None] * across
    normals, s = unit_normals(centre, closed), distances_along(centre)

    def width(offset: Floats) -> Floats:
        """Edge points lie ahead of or behind their centre points, where the path slants."""
        reach = xy + offset[:, None] * across - centre
        beside = np.maximum.accumulate(s + curves.cross(reach, normals))
        return np.interp(s, beside, np.abs(dot(reach, normals)), period=s[-1] if closed else None)

    return replace(
        survey.outline,
        xy=centre,
        width_left=width(left),
        width_right=width(-right),
        closed=closed,
        height=survey.column(survey.outline.height) - shift * np.tan(bank),
        banking=bank,
    )
