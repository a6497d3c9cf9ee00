"""The driving school's line: enter from the outside, touch the apex, and run wide again."""

import itertools

import numpy as np

from outbrake.line.edges import Edges
from outbrake.line.following import Lap, through
from outbrake.line.spline import Spline
from outbrake.track.model import Corner

Waypoint = tuple[float, float]  # m along the track; side from -1 (right edge) to 1 (left edge)

SMOOTHING_M = 7.0  # at full scale; the rules are rough, and obeying them exactly leaves kinks
LONG_CORNER_DEG = 180.0  # beyond this, the car holds the inside for a while
CROSSING_ROOM = 0.6  # of the two corners' leads, needed between them to change sides of the road
SOFTEST_LEAD = 12.0  # road widths; a kink is not worth setting up for from further away


def outside_apex_outside(edges: Edges) -> Spline:
    track = edges.track
    corners = sorted(track.corners, key=lambda corner: corner.apex_m)
    waypoints = [point for corner in corners for point in _apexes(corner, track.length_m)]
    for before, after in itertools.pairwise(corners + corners[:1] if track.closed else corners):
        waypoints += _between(before, after, edges)
    if corners and not track.closed:
        waypoints.append((corners[0].start_m - _lead_m(corners[0], edges), -_inside(corners[0])))
        waypoints.append((corners[-1].end_m + _lead_m(corners[-1], edges), -_inside(corners[-1])))
    s_m, side = np.array(waypoints or [(0.0, 0.0), (track.length_m / 2, 0.0)]).T
    s_m = s_m % track.length_m if track.closed else s_m.clip(0.0, track.length_m)
    left, right = np.interp(s_m, edges.s, edges.left), np.interp(s_m, edges.s, edges.right)
    usable = 1.0 - (edges.envelope.width_m + 2 * edges.margin_m) / np.abs(left - right)
    points = (left + right + (left - right) * side * usable.clip(0.0)) / 2
    return through(edges, [Lap(points, s_m)], smoothing_m=SMOOTHING_M)


def _inside(corner: Corner) -> float:
    return 1.0 if corner.direction == "left" else -1.0


def _apexes(corner: Corner, lap_m: float) -> list[Waypoint]:
    """One between the corner's middle and its tightest place, or several round a long corner."""
    length_m = (corner.end_m - corner.start_m) % lap_m or lap_m
    if corner.angle_deg <= LONG_CORNER_DEG:
        tightest_m = (corner.apex_m - corner.start_m) % lap_m
        return [(corner.start_m + (tightest_m + length_m / 2) / 2, _inside(corner))]
    turning_in = 0.5 * LONG_CORNER_DEG / corner.angle_deg
    shares = np.linspace(turning_in, 1.0 - turning_in, round(corner.angle_deg / 90))
    return [(corner.start_m + share * length_m, _inside(corner)) for share in shares]


def _lead_m(corner: Corner, edges: Edges) -> float:
    """How far before a corner the widest arc through it leaves the outer edge."""
    usable_m = max(edges.track.width_m - edges.envelope.width_m, 0.0)
    angle = np.radians(min(corner.angle_deg, LONG_CORNER_DEG))
    return float(min(usable_m / np.tan(angle / 4), SOFTEST_LEAD * edges.track.width_m))


def _between(before: Corner, after: Corner, edges: Edges) -> list[Waypoint]:
    """One corner's exit and the next one's entry, as far as there is room for them."""
    lap_m = edges.track.length_m
    apart_m = (after.apex_m - before.apex_m) % lap_m or lap_m
    gap_m = (
        apart_m - (before.end_m - before.apex_m) % lap_m - (after.apex_m - after.start_m) % lap_m
    )
    out_m, in_m = _lead_m(before, edges), _lead_m(after, edges)
    same_way = before.direction == after.direction
    if gap_m > (out_m + in_m) * (1.0 if same_way else 1.0 + CROSSING_ROOM):
        return [(before.end_m + out_m, -_inside(before)), (after.start_m - in_m, -_inside(after))]
    if not same_way or before is after:
        return []  # straight from one apex to the next
    share = max(gap_m, 0.0) / (out_m + in_m)
    return [(before.end_m + share * out_m, -_inside(before) * share)]
