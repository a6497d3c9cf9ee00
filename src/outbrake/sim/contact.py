"""Finds where a car touches another car, a wall or an obstacle. A depth of 0 is no touch."""

import math

from outbrake.core.clock import TICK
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.records import Array
from outbrake.sensing.pose import Pose, reach_along
from outbrake.sim.impulse import Touch
from outbrake.track.locate import distance_past, follow_route, position_in
from outbrake.track.sector import NO_SECTOR, Obstacle, Sector

FLAT_CONTACT = single(0.1)  # rad; within this, panels meet face to face and not at a corner


@kernel
def _deeper(first: Touch, second: Touch) -> Touch:
    return first if first.depth > second.depth else second


@kernel
def _nearest_in_body(pose: Pose, x: float, y: float) -> tuple[float, float]:
    """The point of the body nearest to (x, y), both measured from its centre."""
    ahead = clamp(x * pose.forward_x + y * pose.forward_y, -pose.half_length, pose.half_length)
    aside = clamp(y * pose.forward_x - x * pose.forward_y, -pose.half_width, pose.half_width)
    return _from_centre(pose, ahead, aside)


@kernel
def _from_centre(pose: Pose, ahead: float, aside: float) -> tuple[float, float]:
    return (
        ahead * pose.forward_x - aside * pose.forward_y,
        ahead * pose.forward_y + aside * pose.forward_x,
    )


@kernel
def car_touch(pose: Pose, other: Pose) -> Touch:
    """Two boxes meet along whichever of their four axes they were last apart on."""
    apart_x, apart_y = single(pose.x - other.x), single(pose.y - other.y)
    moved_x = (pose.velocity_x - other.velocity_x) * TICK
    moved_y = (pose.velocity_y - other.velocity_y) * TICK
    least_age, depth, normal_x, normal_y, my_face = 1e30, 0.0, 0.0, 0.0, False
    for axis in range(4):
        owner = pose if axis < 2 else other
        x, y = _from_centre(owner, single(axis & 1), single(~axis & 1))
        apart = apart_x * x + apart_y * y
        overlap = reach_along(pose, x, y) + reach_along(other, x, y) - abs(apart)
        if overlap <= 0.0:
            return Touch(0.0, 0.0, 0.0, 0.0, 0.0)
        side = math.copysign(1.0, apart)
        closed = greater(-side * (moved_x * x + moved_y * y), 0.0) + 0.05 * pose.half_width
        if overlap / closed < least_age:
            least_age = overlap / closed  # in ticks
            depth, normal_x, normal_y, my_face = overlap, x * side, y * side, axis < 2

    # The touch is at the other body's deepest corner, brought within the face that it meets.
    face, corner = (pose, other) if my_face else (other, pose)
    inwards = 1.0 if my_face else -1.0
    ahead = (normal_x * corner.forward_x + normal_y * corner.forward_y) * inwards / FLAT_CONTACT
    aside = (normal_y * corner.forward_x - normal_x * corner.forward_y) * inwards / FLAT_CONTACT
    x, y = _from_centre(
        corner,
        corner.half_length * clamp(ahead, -1.0, 1.0),
        corner.half_width * clamp(aside, -1.0, 1.0),
    )
    x, y = _nearest_in_body(face, x - apart_x * inwards, y - apart_y * inwards)
    return Touch(
        x + single(face.x - pose.x), y + single(face.y - pose.y), normal_x, normal_y, depth
    )


@kernel
def scenery_touch(pose: Pose, sectors: Array[Sector], obstacles: Array[Obstacle]) -> Touch:
    """The deepest touch with a wall or an obstacle."""
    sector = sectors[pose.place.sector]
    touch = Touch(0.0, 0.0, 0.0, 0.0, 0.0)
    for index in range(sector.first_obstacle, sector.first_obstacle + sector.obstacle_count):
        wrapped = index if index < len(obstacles) else index - len(obstacles)
        touch = _deeper(_obstacle_touch(pose, obstacles[wrapped]), touch)
    room = lesser(
        lesser(sector.entry.wall_left, sector.exit.wall_left) - pose.place.offset,
        lesser(sector.entry.wall_right, sector.exit.wall_right) + pose.place.offset,
    )
    at_an_end = sector.previous == NO_SECTOR or sector.next == NO_SECTOR
    if room < 1.5 * pose.half_length + pose.half_width or at_an_end:
        for probe in range(9):  # corners, the middle of each side, and the centre
            ahead, aside = single(probe // 3 - 1), single(probe % 3 - 1)
            x, y = _from_centre(pose, ahead * pose.half_length, aside * pose.half_width)
            touch = _deeper(wall_touch(pose, sectors, x, y), touch)
    return touch


@kernel
def wall_touch(pose: Pose, sectors: Array[Sector], x: float, y: float) -> Touch:
    """The touch of a point of the car, measured from its centre."""
    point_x, point_y = pose.x + x, pose.y + y
    sector = sectors[follow_route(sectors, pose.place.sector, point_x, point_y)]
    entry, exit = sector.entry, sector.exit
    touch = Touch(0.0, 0.0, 0.0, 0.0, 0.0)
    if sector.previous == NO_SECTOR:
        touch = Touch(
            x, y, entry.across_y, -entry.across_x, -distance_past(entry, point_x, point_y)
        )
    if sector.next == NO_SECTOR:
        depth = distance_past(exit, point_x, point_y)
        touch = _deeper(Touch(x, y, -exit.across_y, exit.across_x, depth), touch)
    along, offset = position_in(sector, point_x, point_y)
    on_left = offset > 0.5 * (entry.wall_left - entry.wall_right)
    first = entry.wall_left if on_left else -entry.wall_right
    last = exit.wall_left if on_left else -exit.wall_right
    inwards = 1.0 if on_left else -1.0
    outside = (offset - lerp(first, last, along)) * inwards
    if outside <= 0.0 or (sector.left if on_left else sector.right).beyond != NO_SECTOR:
        return touch
    # The last terms make a wall that has shrunk to a point face across its gates.
    across_x = lerp(entry.across_x, exit.across_x, along)
    across_y = lerp(entry.across_y, exit.across_y, along)
    run_x = single(exit.x - entry.x) + exit.across_x * last - entry.across_x * first
    run_y = single(exit.y - entry.y) + exit.across_y * last - entry.across_y * first
    run_x, run_y = (
        run_x + 0.01 * pose.half_width * across_y,
        run_y - 0.01 * pose.half_width * across_x,
    )
    inwards /= math.sqrt(run_x * run_x + run_y * run_y)
    normal_x, normal_y = run_y * inwards, -run_x * inwards
    depth = outside * abs(normal_x * across_x + normal_y * across_y)
    return _deeper(Touch(x, y, normal_x, normal_y, depth), touch)


@kernel
def _obstacle_touch(pose: Pose, obstacle: Obstacle) -> Touch:
    centre_x, centre_y = single(obstacle.x - pose.x), single(obstacle.y - pose.y)
    x, y = _nearest_in_body(pose, centre_x, centre_y)
    away_x, away_y = x - centre_x, y - centre_y
    distance = math.sqrt(away_x * away_x + away_y * away_y)
    if distance > 1e-4:
        return Touch(x, y, away_x / distance, away_y / distance, obstacle.radius - distance)
    # Its centre is inside the body: back out the way that the car came.
    speed = greater(math.sqrt(pose.velocity_x**2 + pose.velocity_y**2), 1e-9)
    return Touch(x, y, -pose.velocity_x / speed, -pose.velocity_y / speed, obstacle.radius)
