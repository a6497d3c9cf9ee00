"""Compares range finders' readings with a draft map, and sums up how to mend it.

The unknowns, at each knot, are a change of heading and a change of each half width. Turning the
road by d at a point between the car and a ray's end moves the edge there outwards by d times the
distance between the two, measured along the road at the ray's end.
"""

import math
from typing import NamedTuple

from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.records import Array, Double, Floats, Integers
from outbrake.pilot.mapping_glimpse import RAY_ANGLES, RAYS, Glimpse

HEADING, LEFT, RIGHT = range(3)
UNKNOWNS = 3  # at each knot
NODES_PER_KNOT = 8
STRIDE = 2  # nodes from one that is tried as a ray's end to the next
MOST_KNOTS = 18  # that a ray may span
BAND = UNKNOWNS * (MOST_KNOTS + 3)
GRAZING = 0.05  # sine of the least angle at which a ray is trusted to meet an edge
HAIRPIN_BLUR = 0.5  # knot spacings; an edge is vague where the road is as wide as its bend
OUTLIER = 3.0  # standard deviations at which a reading counts for half


class Node:
    """A cut across the draft."""

    left_x: Double  # m
    left_y: Double
    right_x: Double
    right_y: Double
    forward_x: Double
    forward_y: Double


class View:
    """Where a glimpse was taken, on the draft."""

    x: Double
    y: Double
    heading: Double
    knot: Double  # fractional


class Normal(NamedTuple):
    """The least-squares equations, with their lower bands by [column, distance from diagonal]."""

    bands: Floats
    pulls: Floats
    columns: Integers  # room for one reading's row
    values: Floats


class Trust(NamedTuple):
    spacing: float  # m between knots
    knots: float  # to look ahead
    noise: float  # of a reading, as a fraction
    blur: float  # m by which the draft's edges may be out


@entry_point
def weigh_rays(
    glimpses: Array[Glimpse], views: Array[View], nodes: Array[Node], trust: Trust, normal: Normal
) -> None:
    for row in range(len(glimpses)):
        for ray in range(RAYS):
            if glimpses[row].ranges[ray] > 0 and abs(glimpses[row].turned) < 0.25 * math.pi:
                _weigh_ray(glimpses[row], views[row], ray, nodes, trust, normal)


@double_kernel
def _edge(node: Node, side: int) -> tuple[float, float]:
    return (node.left_x, node.left_y) if side == LEFT else (node.right_x, node.right_y)


@double_kernel
def _leftness(node: Node, side: int, view: View, cos: float, sin: float) -> float:
    x, y = _edge(node, side)
    return (y - view.y) * cos - (x - view.x) * sin


@double_kernel
def _exit(view: View, cos: float, sin: float, nodes: Array[Node], knots: float) -> tuple[int, int]:
    """The first node past where a ray leaves the road, and on which side; node 0 for none."""
    first = max(int((view.knot - 1) * NODES_PER_KNOT), 0)
    for node in range(first, min(int((view.knot + knots) * NODES_PER_KNOT), len(nodes)), STRIDE):
        if _leftness(nodes[node], LEFT, view, cos, sin) < 0:
            return node * (node > first), LEFT
        if _leftness(nodes[node], RIGHT, view, cos, sin) > 0:
            return node * (node > first), RIGHT
    return 0, LEFT


@double_kernel
def _weigh_ray(
    glimpse: Glimpse, view: View, ray: int, nodes: Array[Node], trust: Trust, normal: Normal
) -> None:
    cos, sin = math.cos(view.heading + RAY_ANGLES[ray]), math.sin(view.heading + RAY_ANGLES[ray])
    node, side = _exit(view, cos, sin, nodes, trust.knots)
    if node == 0:
        return
    near, far = nodes[node - STRIDE], nodes[node]
    before, after = _leftness(near, side, view, cos, sin), _leftness(far, side, view, cos, sin)
    (near_x, near_y), (far_x, far_y) = _edge(near, side), _edge(far, side)
    share = before / (before - after)
    x, y = near_x + share * (far_x - near_x), near_y + share * (far_y - near_y)
    expected = (x - view.x) * cos + (y - view.y) * sin
    sine = (before - after) / math.hypot(far_x - near_x, far_y - near_y)
    onwards = (far_x - near_x) * far.forward_x + (far_y - near_y) * far.forward_y
    tightness = 1 - onwards / (trust.spacing * STRIDE / NODES_PER_KNOT)  # half width over radius
    if abs(sine) > GRAZING and expected > 0:
        miss = (glimpse.ranges[ray] - expected) * sine  # m by which the edge lies further left
        variance = (trust.noise * expected * sine) ** 2 + trust.blur**2
        variance += (HAIRPIN_BLUR * trust.spacing * tightness**3) ** 2
        end = (node - STRIDE * (1 - share)) / NODES_PER_KNOT
        count = _fill_row(view, nodes, far, side, end, trust.spacing, normal)
        _add_row(normal, count, miss, 1 / (variance + (miss / OUTLIER) ** 2))


@double_kernel
def _hat_area(place: float) -> float:
    """Under a knot's triangle of influence, up to this many knots past it."""
    reach = min(abs(place), 1.0)
    return 0.5 + math.copysign(reach - reach * reach / 2, place)


@double_kernel
def _fill_row(
    view: View,
    nodes: Array[Node],
    hit: Node,
    side: int,
    end: float,
    spacing: float,
    normal: Normal,
) -> int:
    """How far to the left each unknown moves the edge, as the car sees it. Gives their number."""
    columns, values, last = normal.columns, normal.values, (len(nodes) - 1) // NODES_PER_KNOT
    own, far = min(int(view.knot), last - 1), min(int(end), last - 1)
    first, count, lever = min(own, far), abs(far - own) + 2, 0.0
    for index in range(count):
        knot = first + index
        area = spacing * (_hat_area(end - knot) - _hat_area(view.knot - knot))
        columns[index] = UNKNOWNS * knot + HEADING
        values[index] = area * _alignment(nodes[knot * NODES_PER_KNOT], hit)
        lever += values[index]
    for step in range(2):
        own_share, far_share = 1 - abs(view.knot - own - step), 1 - abs(end - far - step)
        values[own + step - first] -= lever * own_share  # the car turns with the road under it
        columns[count] = UNKNOWNS * (far + step) + side
        values[count] = far_share if side == LEFT else -far_share
        count += 1
    return count


@double_kernel
def _alignment(first: Node, second: Node) -> float:
    return first.forward_x * second.forward_x + first.forward_y * second.forward_y


@double_kernel
def _add_row(normal: Normal, count: int, miss: float, weight: float) -> None:
    columns, values = normal.columns, normal.values
    for one in range(count):
        weighted = weight * values[one]
        normal.pulls[columns[one]] += weighted * miss
        for other in range(count):
            if columns[other] >= columns[one]:
                normal.bands[columns[one], columns[other] - columns[one]] += (
                    weighted * values[other]
                )
