"""Heights and slopes at the gates, from a smooth height profile and the banking."""

import numpy as np

from outbrake.core.records import Array, Floats
from outbrake.track.course import Course
from outbrake.track.curves import distances_along, hermite
from outbrake.track.points import BANKING, HEIGHT, Points
from outbrake.track.road import SIDES, Road
from outbrake.track.sector import Gate

SMOOTHING = 0.8  # road widths; rounding in a file's heights must not be felt as crests
EXACT_SMOOTHING = 0.3
MIN_EDGE_STRETCH = 0.3  # caps the gradient of an inner edge that has next to no length


def set_relief(gates: Array[Gate], points: Points, course: Course, road: Road, exact: bool) -> None:
    def at_gates(values: Floats) -> Floats:
        return np.interp(road.outline_s, course.s, values)

    smoothing = EXACT_SMOOTHING if exact else SMOOTHING
    point_s = distances_along(points.xy)
    height = course.smoothed(_heights(point_s, points.rows[:, HEIGHT], course), smoothing)
    tilt = -np.tan(np.interp(course.s, point_s, points.rows[:, BANKING]))  # rise per m to the left
    tilt = course.smoothed(tilt, smoothing)
    climb, twist = at_gates(course.rate(height)), at_gates(course.rate(tilt))
    heading, curvature, tilt = at_gates(course.heading), at_gates(course.curvature), at_gates(tilt)
    gates["z"] = at_gates(height)
    for side, sign in SIDES.items():
        # The surface is z = height(s) + tilt(s) * offset; a metre of s is shorter inside a bend.
        offset = sign * road.edge(side)
        ahead = (climb + twist * offset) / np.maximum(1 - curvature * offset, MIN_EDGE_STRETCH)
        gates[f"slope_x_{side}"] = ahead * np.cos(heading) - tilt * np.sin(heading)
        gates[f"slope_y_{side}"] = ahead * np.sin(heading) + tilt * np.cos(heading)


def _heights(s: Floats, heights: Floats, course: Course) -> Floats:
    """The monotone cubic through the known heights, which adds no hill of its own."""
    known = np.isfinite(heights)
    known[-1] &= not course.closed
    s, heights = s[known], heights[known]
    if len(s) < 2:
        return np.full(len(course.s), heights.sum())
    if course.closed:
        lap = course.s[-1]
        s = np.concatenate([s[-2:] - lap, s, s[:2] + lap])
        heights = np.concatenate([heights[-2:], heights, heights[:2]])
    grades = np.diff(heights) / np.diff(s)
    # A stage is level beyond its outermost known heights.
    before = np.insert(grades, 0, grades[0] * (s[0] == 0))
    after = np.append(grades, grades[-1] * (s[-1] == course.s[-1]))
    slopes = np.zeros(len(s))
    np.divide(2 * before * after, before + after, out=slopes, where=before * after > 0)
    index = np.interp(course.s, s, np.arange(len(s)))
    return hermite(s, heights[:, None], slopes[:, None], index)[:, 0]
