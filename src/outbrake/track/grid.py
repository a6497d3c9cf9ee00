"""The starting grid, laid out for the car that will race."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import shapely

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.track.model import Pose, Track, points_across
from outbrake.track.outline import Hand

# In car lengths.
SPACINGS = (1.8, 1.5, 1.25, 0.9, 0.65)  # from slot to slot; the first that fits the field is used
POLE_SETBACK = 0.75  # from the start line to the centre of the first car
SEARCH_STEP = 0.125  # back from a slot that is blocked
END_GAP = 0.1  # kept clear ahead of and behind each car
# In car widths.
SIDE_GAP = 0.1
TWO_ABREAST = 2.8  # the narrowest road that takes two columns
MAX_COLUMN_OFFSET = 1.5  # from the middle of the road


def grid_slots(track: Track, count: int, length_m: float, width_m: float) -> tuple[Pose, ...]:
    """Starting places for `count` cars of one size, pole first."""
    approach = _Approach(track, length_m, width_m)
    spacings = [spacing * length_m for spacing in SPACINGS]
    most = 0
    for spacing in [track.grid.spacing_m] if track.grid.spacing_m else spacings:
        slots = tuple(itertools.islice(approach.slots(spacing), count))
        if len(slots) == count:
            return slots
        most = max(most, len(slots))
    raise OutbrakeError(
        f"{track.name}: the grid has room for {most} cars of {length_m:.2f} by {width_m:.2f} m, "
        f"not {count}. Race fewer or smaller cars."
    )


def _pole_side(track: Track) -> Hand:
    return track.grid.pole_side or (track.corners[0].direction if track.corners else "left")


class _Approach:
    """The road that leads up to the start line: a loop's whole lap, or a stage's lead-in."""

    def __init__(self, track: Track, length_m: float, width_m: float) -> None:
        self.track, self.length_m, self.width_m = track, length_m, width_m
        route = 0 if track.closed else int(track.sectors[track.sectors[0].previous].route)
        gates = track.gates(route)
        self.first_sector = track.routes[route].first
        self.s = gates["s"] - gates["s"][-1]
        left, right = gates["edge_left"].astype(float), gates["edge_right"].astype(float)
        self.left, self.right = points_across(gates, left), points_across(gates, -right)
        self.centre = points_across(gates, 0.0)
        self.walls = shapely.multilinestrings(
            [points_across(gates, gates["wall_left"]), points_across(gates, -gates["wall_right"])]
        )
        shapely.prepare(self.walls)
        self.posts = shapely.points(track.obstacles["x"], track.obstacles["y"])

    def slots(self, spacing_m: float) -> Iterator[Pose]:
        side = 1 if _pole_side(self.track) == "left" else -1
        taken: list[shapely.Polygon] = []
        s = -POLE_SETBACK * self.length_m
        while s - self.length_m / 2 > self.s[0]:
            pose = self._pose(s, side)
            if pose and self._is_free(pose, taken):
                yield pose
                taken.append(self._body(pose, 2 * END_GAP, 2 * SIDE_GAP))
                side, s = -side, s - spacing_m
            else:
                s -= SEARCH_STEP * self.length_m

    def _at(self, points: Floats, s: float) -> Floats:
        index = self._sector(s)
        along = (s - self.s[index]) / (self.s[index + 1] - self.s[index])
        return np.asarray(points[index] + along * (points[index + 1] - points[index]))

    def _sector(self, s: float) -> int:
        return min(max(int(np.searchsorted(self.s, s)) - 1, 0), len(self.s) - 2)

    def _pose(self, s: float, side: int) -> Pose | None:
        left, right = self._at(self.left, s), self._at(self.right, s)
        road = math.dist(left, right)
        if road < self.width_m:
            return None
        abreast = self.track.grid.columns == 2 and road >= TWO_ABREAST * self.width_m
        offset = side * min(road / 4, MAX_COLUMN_OFFSET * self.width_m) if abreast else 0.0
        x, y = (left + right) / 2 + (left - right) * offset / road
        nose, tail = (self._at(self.centre, s + end * self.length_m / 2) for end in (1, -1))
        heading = math.atan2(nose[1] - tail[1], nose[0] - tail[0])
        return Pose(float(x), float(y), heading, self.first_sector + self._sector(s))

    def _body(self, pose: Pose, end_gap: float = 0.0, side_gap: float = 0.0) -> shapely.Polygon:
        cos, sin = math.cos(pose.heading_rad), math.sin(pose.heading_rad)
        half = self.length_m * (0.5 + end_gap), self.width_m * (0.5 + side_gap)
        corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * half
        return shapely.polygons(np.add(corners @ [[cos, sin], [-sin, cos]], (pose.x_m, pose.y_m)))

    def _is_free(self, pose: Pose, taken: list[shapely.Polygon]) -> bool:
        body = self._body(pose)
        # An obstacle must also leave room to drive off round it.
        keep_off = self.track.obstacles["radius"] + self.length_m / 2
        return not (
            self.walls.intersects(body)
            or shapely.intersects(body, taken).any()
            or (shapely.distance(body, self.posts) < keep_off).any()
        )
