"""Finds the corners of a course and sorts them into the nine types."""

import itertools
from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats
from outbrake.track.course import Course
from outbrake.track.curves import runs_of
from outbrake.track.model import Corner
from outbrake.track.road import Road
from outbrake.track.sector import CornerType

# In road widths, so that a model of a circuit has the corners of the real one.
STRAIGHT_RADIUS = 90.0  # anything gentler is straight
HAIRPIN_RADIUS = 3.2
CHICANE_RADIUS = 4.5
ESSES_RADIUS = 16.0
SLOW_LINE_RADIUS = 5.5  # these two are for the widest arc that the road allows
FAST_LINE_RADIUS = 13.0
CHICANE_GAP = 2.5  # of straight between its halves
ESSES_GAP = 6.5

MIN_ANGLE_DEG = 10.0
KINK_ANGLE_DEG = 30.0
SPIRAL_ANGLE_DEG = 95.0  # the least over which a corner can be felt to tighten or open
HAIRPIN_ANGLE_DEG = 115.0
MAX_SWING_DEG = 135.0  # a longer corner stands alone, rather than in a chicane or esses
VALLEY = 0.25  # a bend that eases to this share of the peaks either side is two corners
SKIRT = 0.12  # a corner begins and ends at this share of its peak curvature
SPIRAL_RATIO = 1.3  # between the lengths over which a corner turns each half of its angle


@dataclass(frozen=True)
class _Bend:
    """Distances are in road widths, and run on past the lap when it spans the start line."""

    start: float
    apex: float
    end: float
    halfway: float  # where half of the angle has been turned
    radius: float
    angle_deg: float
    left: bool


def find_corners(course: Course, road: Road) -> tuple[Corner, ...]:
    bends = _bends(course)
    types = _types(bends, course.s[-1] / course.width_m if course.closed else np.inf)
    marks = np.array([(bend.start, bend.apex, bend.end) for bend in bends]).reshape(-1, 3)
    marks *= course.width_m
    marks = np.where(marks > course.s[-1] * (1 + 1e-9), marks - course.s[-1], marks)
    marks = np.interp(marks, road.outline_s, road.s)
    return tuple(
        Corner(
            number=number,
            type=types[index],
            direction="left" if bends[index].left else "right",
            start_m=float(marks[index, 0]),
            apex_m=float(marks[index, 1]),
            end_m=float(marks[index, 2]),
            radius_m=bends[index].radius * course.width_m,
            angle_deg=bends[index].angle_deg,
        )
        for number, index in enumerate(np.argsort(marks[:, 1]).tolist(), 1)
    )


def _bends(course: Course) -> list[_Bend]:
    step = course.step_m / course.width_m
    curvature, first = course.curvature * course.width_m, 0
    if course.closed:  # begin at the straightest place
        first = int(np.argmin(np.abs(curvature[:-1]).round(6)))
        curvature = np.append(np.roll(curvature[:-1], -first), curvature[first])
    hand = np.sign(curvature).astype(np.int64) * (np.abs(curvature) > 1 / STRAIGHT_RADIUS)
    bends = [
        _measured(curvature[start + low : start + high], (first + start + low) * step, step)
        for start, stop in runs_of(hand)
        for low, high in _parted(np.abs(curvature[start:stop]))
    ]
    return [bend for bend in bends if bend.angle_deg >= MIN_ANGLE_DEG]


def _parted(bend: Floats) -> list[tuple[int, int]]:
    """Cut a bend to one side wherever it all but straightens between two peaks."""
    peaks = np.minimum(np.maximum.accumulate(bend), np.maximum.accumulate(bend[::-1])[::-1])
    valleys = runs_of((bend < VALLEY * peaks).astype(np.int64))
    cuts = [start + int(np.argmin(bend[start:stop])) for start, stop in valleys]
    return list(itertools.pairwise([0, *cuts, len(bend)]))


def _measured(curvature: Floats, start: float, step: float) -> _Bend:
    bend = np.abs(curvature)
    first, last = np.flatnonzero(bend >= SKIRT * bend.max())[[0, -1]]
    turned = np.cumsum(bend) - (bend + bend[0]) / 2
    tightest = np.flatnonzero(bend >= 0.9 * bend.max())
    return _Bend(
        start=start + step * first,
        apex=start + step * tightest[len(tightest) // 2],
        end=start + step * last,
        halfway=start + step * float(np.searchsorted(turned, turned[-1] / 2)),
        radius=float(1 / bend.max()),
        angle_deg=float(np.degrees(turned[-1] * step)),
        left=bool(curvature[0] > 0),
    )


def _types(bends: list[_Bend], lap: float) -> list[CornerType]:
    """Each bend's own type, unless it is one of a run that swings from side to side."""
    types = [_type_alone(bend) for bend in bends]

    def swings(index: int, radius: float, gap: float) -> bool:
        first, second = bends[index], bends[(index + 1) % len(bends)]
        between = second.start - first.end + (lap if second is bends[0] else 0.0)
        return (
            first.left != second.left
            and between <= gap
            and max(first.radius, second.radius) <= radius
            and max(first.angle_deg, second.angle_deg) <= MAX_SWING_DEG
        )

    count = len(bends)
    chicanes = [index for index in range(count) if swings(index, CHICANE_RADIUS, CHICANE_GAP)]
    links = {index for index in range(count) if swings(index, ESSES_RADIUS, ESSES_GAP)}
    links -= {(index + step) % count for index in chicanes for step in (-1, 0, 1)}
    for index in links:
        if (index + 1) % count in links:
            for step in range(3):
                types[(index + step) % count] = CornerType.ESSES
    for index in chicanes:
        types[index] = types[(index + 1) % count] = CornerType.CHICANE
    return types


def _type_alone(bend: _Bend) -> CornerType:
    if bend.angle_deg < KINK_ANGLE_DEG:
        return CornerType.KINK
    if bend.angle_deg >= HAIRPIN_ANGLE_DEG and bend.radius <= HAIRPIN_RADIUS:
        return CornerType.HAIRPIN
    first_half, second_half = bend.halfway - bend.start, bend.end - bend.halfway
    if bend.angle_deg >= SPIRAL_ANGLE_DEG and first_half > SPIRAL_RATIO * second_half:
        return CornerType.TIGHTENING
    if bend.angle_deg >= SPIRAL_ANGLE_DEG and second_half > SPIRAL_RATIO * first_half:
        return CornerType.OPENING
    radius = line_radius(bend.radius, bend.angle_deg)
    if radius < SLOW_LINE_RADIUS:
        return CornerType.SLOW
    return CornerType.MEDIUM if radius < FAST_LINE_RADIUS else CornerType.FAST


def line_radius(radius: float, angle_deg: float) -> float:
    """Radius of the arc from outside to apex to outside; both radii are in road widths."""
    usable = 0.7  # of the road's width, once the car's is taken off
    half_angle = np.radians(min(angle_deg, 180.0)) / 2
    return float(radius - usable / 2 + usable / (1 - np.cos(half_angle)))
