"""The road as a row of gates from edge to edge, cut square to the spline through its points."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outbrake.core.records import Floats
from outbrake.track import curves
from outbrake.track.curves import cross, distances_along, divided, dot, norm, rows_at
from outbrake.track.points import ACROSS, LEFT, RIGHT, Points

# In road widths.
SPARSE_SAG = 0.1  # points whose spline leaves a chord by more than this are only a sketch
FINE_SAG = 0.005  # how closely gates follow a curve
MAX_SECTOR_LENGTH = 1.25  # keeps kerbs, surfaces and slopes in their places
SHARP_STEP = 0.25  # between gates beside a polygon's corner

SHARP_TURN = np.radians(25)
SIDES = {"left": 1.0, "right": -1.0}  # the sign of an offset


@dataclass(frozen=True, eq=False)
class Road:
    """One row for each gate. A loop repeats its first at the end."""

    closed: bool
    width_m: float
    centre: Floats
    left: Floats  # points on the edges, in line with the centre
    right: Floats
    outline_s: Floats  # m along the outline's own points, to which heights are tied

    @cached_property
    def s(self) -> Floats:
        return distances_along(self.centre)

    @property
    def length_m(self) -> float:
        return float(self.s[-1])

    @cached_property
    def across(self) -> Floats:
        return (self.left - self.right) / norm(self.left - self.right)[:, None]

    def edge_points(self, side: str) -> Floats:
        return self.left if side == "left" else self.right

    def edge(self, side: str) -> Floats:
        return norm(self.edge_points(side) - self.centre)

    def index_at(self, s: Floats) -> Floats:
        return np.interp(s, self.s, np.arange(len(self.s)))

    def crossing_distance(self, side: str) -> Floats:
        """How far each gate can run out to one side before it meets a neighbour."""
        behind, ahead = self.sector_reach(side)
        reach = np.minimum(np.append(behind, np.inf), np.insert(ahead, 0, np.inf))
        if self.closed:
            reach[[0, -1]] = reach[[0, -1]].min()
        return np.asarray(reach)

    def sector_reach(self, side: str) -> Floats:
        """Distances along each sector's entry and exit gate to where they meet on one side."""
        entry, exit = self.across[:-1], self.across[1:]
        chords, sine = np.diff(self.centre, axis=0), SIDES[side] * cross(entry, exit)
        reach = np.array([cross(chords, exit), cross(chords, entry)]) / np.maximum(sine, 1e-12)
        return np.asarray(reach)

    def with_gates(self, index: Floats) -> "Road":
        """The same edges, cut at fractional gate numbers."""
        left, right = rows_at(self.left, index), rows_at(self.right, index)
        # Slide the centre onto the gate, should the two widths change at different rates.
        span = left - right
        share = dot(rows_at(self.centre, index) - right, span) / dot(span, span)
        outline_s = np.interp(index, np.arange(len(self.s)), self.outline_s)
        centre = right + share.clip(0, 1)[:, None] * span
        return replace(self, centre=centre, left=left, right=right, outline_s=outline_s)


def lay_road(points: Points, smooth: bool | None) -> Road:
    """A gate on each point, and more where they are needed to follow the curve."""
    heading = points.rows[:, ACROSS]
    if np.isfinite(heading).all():
        index, centre = np.arange(len(heading), dtype=float), points.xy
        across = np.column_stack([np.cos(heading), np.sin(heading)])
    else:
        index, centre = _refined(points, smooth)
        tangents = curves.spline_tangents(centre, points.closed)
        across = curves.to_left(tangents) / norm(tangents)[:, None]
    left, right = rows_at(points.rows[:, [LEFT, RIGHT]], index).T[:, :, None]
    outline_s = np.interp(index, np.arange(len(points.rows)), distances_along(points.xy))
    return Road(
        points.closed,
        points.width_m,
        centre,
        centre + left * across,
        centre - right * across,
        outline_s,
    )


def split_long_sectors(road: Road) -> Road:
    return road.with_gates(divided(np.diff(road.s) / (MAX_SECTOR_LENGTH * road.width_m)))


def _refined(points: Points, smooth: bool | None) -> tuple[Floats, Floats]:
    """Fractional point numbers of the gates, and where they are."""
    xy, width = points.xy, points.width_m
    chords = np.diff(xy, axis=0)
    lengths = norm(chords)
    if smooth is False:
        sharp = np.abs(curves.turn(np.roll(chords, 1, axis=0), chords)) > SHARP_TURN
        sharp[0] &= points.closed
        step = np.where(sharp | np.roll(sharp, -1), SHARP_STEP, MAX_SECTOR_LENGTH) * width
        index = divided(lengths / step)
        return index, rows_at(xy, index)
    tangents = curves.spline_tangents(xy, points.closed)
    # At a fraction t of its chord, the spline lies t (1 - t) ((1 - t) start - t end) to the side.
    start, end = cross(chords, tangents[:-1]), cross(chords, tangents[1:])
    sag = np.maximum(np.abs(start - end) / 8, np.abs(start + end) / 20)
    if smooth is None and sag.max() <= SPARSE_SAG * width:
        return np.arange(len(xy), dtype=float), xy
    tightest_sag = np.maximum(np.abs(2 * start + end), np.abs(start + 2 * end)) / 4
    parts = np.sqrt(tightest_sag / (FINE_SAG * width))
    index = divided(np.maximum(parts, lengths / (MAX_SECTOR_LENGTH * width)))
    return index, curves.hermite(distances_along(xy), xy, tangents, index)
