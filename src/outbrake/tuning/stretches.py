"""Cuts a line into the stretches that genes stand for. Each is a label for every knot."""

import numpy as np

from outbrake.core.records import Floats, Integers
from outbrake.line.blend import Blender
from outbrake.line.matching import blurred
from outbrake.line.speed import speed_profile

MAX_SEGMENTS = 40
TOUCHING = 0.15  # car widths apart, within which two lines are taken to meet
LONG_SEGMENT_KNOTS = 32
SHORTEST_ZONE_S, LONGEST_ZONE_S = 3.0, 12.0
EASING_KNOTS = 24  # to each side of a cut, over which one gene gives way to the next
FELT_SHARE = 0.02  # of a gene's effect, where it is taken to end
LONGEST_WAKE_KNOTS = 150  # beyond that, for which a change of speed is followed


class Pace:
    """The planned lap on a blender's base line, by knot."""

    def __init__(self, blender: Blender) -> None:
        path = blender.edges.path(blender.base)
        speeds = speed_profile(path, blender.edges.envelope)
        s_m = blender.s_m[: blender.base.spans + (not path.closed)]
        along_m = np.maximum.accumulate(path.track_s_m)
        times_s = np.append(0.0, (2 * path.step_m / (speeds[1:] + speeds[:-1])).cumsum())
        self.closed = path.closed
        self.times_s = np.interp(s_m, along_m, times_s)
        self.turning = np.interp(s_m, along_m, speeds**2 * np.abs(path.curvature))  # m/s²
        at_knots = np.interp(s_m, along_m, speeds)
        self.slowing = np.roll(at_knots, -1) < at_knots


def eased(values: Floats, closed: bool) -> Floats:
    """Values by knot, without the steps from one stretch to the next."""
    return blurred(values, EASING_KNOTS, closed)


def felt_at(stretch: Integers, pace: Pace) -> Floats:
    """[stretch, knot]: 1 from where the car brakes for a stretch to where it next has to brake."""
    inside = stretch == np.arange(stretch.max() + 1)[:, None]
    felt = np.array([eased(1.0 * row, pace.closed) for row in inside]) > FELT_SHARE
    onwards, back = ~pace.slowing, pace.slowing.copy()
    if not pace.closed:
        onwards[-1] = back[-1] = False
    for _ in range(LONGEST_WAKE_KNOTS):
        felt |= np.roll(felt & onwards, 1, axis=1) | (np.roll(felt, -1, axis=1) & back)
    return np.asarray(felt, float)


def zones_of(pace: Pace) -> Integers:
    """A zone begins where the car brakes, as it then forgets how it left the corner before."""
    brakes = pace.slowing & ~np.roll(pace.slowing, 1)
    cuts, began_s = [], 0.0
    for knot, time_s in enumerate(pace.times_s):
        if time_s - began_s > (SHORTEST_ZONE_S if brakes[knot] else LONGEST_ZONE_S):
            cuts.append(knot)
            began_s = time_s
    return _labels(np.array(cuts if pace.closed and cuts else [0, *cuts]), len(brakes))


def segments_of(blender: Blender) -> Integers:
    """Split where the blender's first and last lines meet.

    If that gives too many, the slightest are joined. If there are some to spare, long ones are
    halved, so that the way into a corner may differ from the way out.
    """
    closed, apart_m = blender.base.closed, blender.apart_m()
    count = len(apart_m)
    cuts = _meetings(apart_m, TOUCHING * blender.edges.envelope.width_m, closed)
    while len(cuts) > MAX_SEGMENTS:
        areas = np.bincount(_labels(cuts, count), np.abs(apart_m))
        joined = areas + np.roll(areas, 1)
        cuts = np.delete(cuts, joined.argmin() if closed else joined[1:].argmin() + 1)
    while len(cuts) < MAX_SEGMENTS:
        sizes = np.diff(cuts, append=cuts[0] + count)
        if sizes.max() < LONG_SEGMENT_KNOTS:
            break
        cuts = np.sort(np.append(cuts, (cuts[sizes.argmax()] + sizes.max() // 2) % count))
    return _labels(cuts, count)


def _meetings(apart_m: Floats, touching_m: float, closed: bool) -> Integers:
    """The knots midway through each crossing or touch, and a stage's first."""
    side = np.sign(apart_m) * (np.abs(apart_m) > touching_m)
    parted = np.flatnonzero(side)
    following = np.roll(parted, -1)
    between = (following - parted) % len(side)
    meets = (between != 1) | (side[parted] != side[following])
    meets[-1:] &= closed
    cuts = (parted + (between + 1) // 2)[meets] % len(side)
    return np.unique(cuts if closed and len(cuts) else np.append(0, cuts))


def _labels(cuts: Integers, count: int) -> Integers:
    """A loop's last stretch runs on past the start line."""
    return (np.searchsorted(cuts, np.arange(count), side="right") - 1) % len(cuts)
