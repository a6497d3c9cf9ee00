"""Range finders at any angles.

The rays that pass through a gate are neighbours when sorted by angle. So one walk along the gates
closes in on them from both sides, and the cost is rays plus gates rather than rays times gates.
"""

import math
from typing import NamedTuple

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.core.records import Array
from outbrake.sensing.pose import Pose, gap_ahead, wrapped
from outbrake.track.locate import edges_at
from outbrake.track.sector import NO_SECTOR, Gate, Obstacle, Sector


class Ray:
    """Rays are sorted anticlockwise."""

    ahead: float  # unit vector in the car's axes
    aside: float


class _Point(NamedTuple):
    ahead: float
    aside: float


@kernel
def _seen_from(pose: Pose, x: float, y: float) -> _Point:
    return _Point(x * pose.forward_x + y * pose.forward_y, y * pose.forward_x - x * pose.forward_y)


@kernel
def _posts(pose: Pose, gate: Gate, forwards: bool) -> tuple[_Point, _Point]:
    """A gate's two ends, on the left and the right of someone passing through it."""
    x, y = single(gate.x - pose.x), single(gate.y - pose.y)
    left = _seen_from(pose, x + gate.across_x * gate.edge_left, y + gate.across_y * gate.edge_left)
    right = _seen_from(
        pose, x - gate.across_x * gate.edge_right, y - gate.across_y * gate.edge_right
    )
    return (left, right) if forwards else (right, left)


@kernel
def _leftness(ray: Ray, point: _Point) -> float:
    return ray.ahead * point.aside - ray.aside * point.ahead


@kernel
def _distance_to(ray: Ray, first: _Point, second: _Point, reach: float) -> float:
    """Along the ray to the line through two points, or `reach` if that is nearer."""
    area = first.ahead * second.aside - first.aside * second.ahead
    distance = area / (_leftness(ray, second) - _leftness(ray, first))
    return distance if 0.0 <= distance < reach else reach


@kernel
def _passes(ray: Ray, posts: tuple[_Point, _Point]) -> bool:
    return _leftness(ray, posts[0]) >= 0.0 and _leftness(ray, posts[1]) <= 0.0


@kernel
def range_edges(
    pose: Pose, sectors: Array[Sector], rays: Array[Ray], reach: float, ranges: Array[float]
) -> None:
    """Metres from the car's centre to the edge of the road; 0 when the car is off the road."""
    sector = sectors[pose.place.sector]
    left, right = edges_at(sector, pose.place.along)
    on_road = -right <= pose.place.offset <= left
    entry, exit = _posts(pose, sector.entry, True), _posts(pose, sector.exit, True)
    for index in range(len(rays)):
        to_left = _distance_to(rays[index], entry[0], exit[0], reach)
        ranges[index] = _distance_to(rays[index], entry[1], exit[1], to_left) if on_road else 0.0
    if on_road:
        for direction in range(2):
            _walk_gates(pose, sectors, direction == 0, rays, reach, ranges)


@kernel
def _walk_gates(
    pose: Pose,
    sectors: Array[Sector],
    forwards: bool,
    rays: Array[Ray],
    reach: float,
    ranges: Array[float],
) -> None:
    sector = sectors[pose.place.sector]
    near = _posts(pose, sector.exit if forwards else sector.entry, forwards)
    rightmost, alive = 0, 0
    for index in range(len(rays)):
        if _passes(rays[index], near):
            ranges[index] = reach
            if (
                alive == 0
                or _leftness(rays[rightmost], _Point(rays[index].ahead, rays[index].aside)) < 0.0
            ):
                rightmost = index
            alive += 1
    for _ in range(len(sectors)):
        following = sector.next if forwards else sector.previous
        if alive == 0 or following == NO_SECTOR:
            break
        sector = sectors[following]
        far = _posts(pose, sector.exit if forwards else sector.entry, forwards)
        while alive > 0 and _leftness(rays[rightmost], far[1]) > 0.0:
            ranges[rightmost] = _distance_to(rays[rightmost], near[1], far[1], reach)
            rightmost, alive = wrapped(rightmost + 1, len(rays)), alive - 1
        while alive > 0:
            leftmost = wrapped(rightmost + alive - 1, len(rays))
            if _leftness(rays[leftmost], far[0]) >= 0.0:
                break
            ranges[leftmost] = _distance_to(rays[leftmost], near[0], far[0], reach)
            alive -= 1
        near = far
        beyond = reach + sector.exit.edge_left + sector.exit.edge_right
        if far[0].ahead * far[0].ahead + far[0].aside * far[0].aside > beyond * beyond:
            break


@kernel
def range_obstacles(
    pose: Pose, obstacles: Array[Obstacle], rays: Array[Ray], ranges: Array[float]
) -> None:
    """Shorten the rays that meet an obstacle."""
    for index in range(len(obstacles)):
        obstacle = obstacles[index]
        centre = _seen_from(pose, single(obstacle.x - pose.x), single(obstacle.y - pose.y))
        for ray in range(len(rays)):
            miss = _leftness(rays[ray], centre)
            along = rays[ray].ahead * centre.ahead + rays[ray].aside * centre.aside
            if abs(miss) < obstacle.radius and along > 0.0:
                depth = math.sqrt(obstacle.radius * obstacle.radius - miss * miss)
                ranges[ray] = clamp(along - depth, 0.0, ranges[ray])


@kernel
def range_cars(
    poses: Array[Pose],
    car: int,
    lap_length: float,
    rays: Array[Ray],
    reach: float,
    ranges: Array[float],
) -> None:
    """Shorten the rays that meet another car."""
    own = poses[car]
    for index in range(len(poses)):
        other = poses[index]
        gap = lesser(gap_ahead(own, other, lap_length), gap_ahead(other, own, lap_length))
        if index == car or other.ghost or gap > 2.0 * reach:
            continue
        eye = _seen_from(other, single(own.x - other.x), single(own.y - other.y))
        turn = _seen_from(other, own.forward_x, own.forward_y)
        for ray in range(len(rays)):
            ahead = rays[ray].ahead * turn.ahead - rays[ray].aside * turn.aside
            aside = rays[ray].ahead * turn.aside + rays[ray].aside * turn.ahead
            enters_length, leaves_length = _crossing(eye.ahead, ahead, other.half_length)
            enters_width, leaves_width = _crossing(eye.aside, aside, other.half_width)
            enters = greater(greater(enters_length, enters_width), 0.0)
            if enters <= lesser(leaves_length, leaves_width):
                ranges[ray] = lesser(ranges[ray], enters)


@kernel
def _crossing(start: float, rate: float, half_size: float) -> tuple[float, float]:
    """Distances at which a ray enters and leaves a band about zero."""
    per_rate = 1.0 / math.copysign(greater(abs(rate), 1e-9), rate)
    middle, half = -start * per_rate, half_size * abs(per_rate)
    return middle - half, middle + half
