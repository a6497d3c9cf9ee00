"""Turns a recorded or hand-traced path, perhaps of several laps, into one smooth centre line."""

import itertools
from dataclasses import replace

import numpy as np
import shapely

from outbrake.core.records import Floats
from outbrake.track import denoise
from outbrake.track.curves import (
    blurred_rows,
    distances_along,
    dot,
    norm,
    resampled,
    rows_at,
    runs_of,
)
from outbrake.track.outline import Outline
from outbrake.track.pairing import paired
from outbrake.track.points import HEIGHT, LEFT, MAX_LENGTH, RIGHT, checked_rows, is_loop, refuse

# In road widths.
STEP = 0.4  # between the points of the result
PASS_REACH = 1.0  # within which the trace passes a place again
MIN_LAP = 6.0
OVERLAP = 5.0  # the most by which a single lap runs past its start
LAP_SMOOTHING = 0.35
CLIFF = 2.0  # a jump in height, beyond a slope of 45°, that only a faulty fix makes

SAME_WAY = 0.7  # cosine of the angle between two passes
ANCHORS = 12  # places along the trace at which laps are counted
MIN_LAP_SHARE = 0.3  # of the trace that whole laps must cover; a stage may loop over itself
LAP_SPREAD = 0.1  # of the usual lap's length; others took a different way
MAX_MISSING = 0.04  # of a lap that was not recorded to its end
MAX_LAPS = 15  # that are averaged


def tidied(outline: Outline) -> Outline:
    """One smooth lap, or a stage. The outline must have one width all the way."""
    table = checked_rows(outline)
    width = float(np.median(table[:, LEFT] + table[:, RIGHT]))
    rows = np.column_stack([table[:, :2], _heights(table[:, :2], table[:, HEIGHT], width)])
    rows = rows[np.insert(norm(np.diff(rows, axis=0)) > 1e-6 * width, 0, True)]
    noise = denoise.noise_of(rows)
    rows = denoise.without_spikes(rows, width, noise)
    means, runs = denoise.clusters(rows, width, noise)
    length = distances_along(means)[-1]
    if length < width:
        refuse(
            outline,
            f"covers less than the road's width of {width:g} m. Give x and y in metres, "
            "or head the columns latitude and longitude.",
        )
    if length > MAX_LENGTH * width:
        refuse(outline, f"is over the limit of {MAX_LENGTH:,} road widths long. Shorten it.")
    reach = PASS_REACH * width + 2 * noise
    curve, closed = denoise.smooth_curve(rows, width, noise, closed=False), outline.closed
    laps = _laps(curve, width, reach) if closed is not False else []
    if laps:
        curve, closed = _started_near(_averaged(laps, width), rows[0]), True
    elif closed is not False:
        kept = _before_overlap(means, width, reach)
        closed = closed or _closes(means[:kept], curve, width)
        if closed:
            curve = denoise.smooth_curve(rows[runs < kept - 0.5], width, noise, closed)
    curve = resampled(curve, STEP * width)
    xy, height = curve[:, :2], curve[:, 2]
    return replace(outline, xy=xy, height=height, closed=closed, recorded=False, lines=None)


def _heights(xy: Floats, heights: Floats, width: float) -> Floats:
    """Fills in missing heights, and wild ones such as a receiver's zeros before it has a fix."""
    known = np.flatnonzero(np.isfinite(heights))
    if len(known) == 0:
        return np.zeros(len(heights))
    rises = np.diff(heights[known])
    cliffs = np.abs(rises) > np.diff(distances_along(xy)[known]) + CLIFF * width
    levels = np.insert(np.cumsum(rises * cliffs), 0, 0.0)
    sound = np.abs(levels - np.median(levels)) < CLIFF * width
    known = known[sound] if sound.mean() > 0.5 else known  # else all are amiss, as in wrong units
    return np.asarray(np.interp(np.arange(len(heights)), known, heights[known]))


def _laps(curve: Floats, width: float, reach: float) -> list[Floats]:
    """The whole laps, cut at whichever place the trace passes most often."""
    ahead = np.gradient(curve[:, :2], axis=0)
    ahead /= np.maximum(norm(ahead), 1e-12)[:, None]
    first = min(OVERLAP / 2 / denoise.STEP, len(curve) / 4)
    anchors = np.linspace(first, len(curve) / 2, ANCHORS).astype(int)
    passes = max((_passes(curve, ahead, anchor, reach) for anchor in anchors), key=len)
    lengths = np.diff(passes)
    if lengths.sum() < MIN_LAP_SHARE * len(curve):
        return []
    usual = np.sort(lengths)[(len(lengths) - 1) // 2]
    laps = [
        rows_at(curve, np.linspace(start, end, round(end - start) + 2))
        for start, end in itertools.pairwise(passes)
        if abs(end - start - usual) <= LAP_SPREAD * usual
    ]
    return laps[:MAX_LAPS] if usual * denoise.STEP > MIN_LAP else []


def _passes(curve: Floats, ahead: Floats, anchor: int, reach: float) -> Floats:
    """Fractional row numbers at which the curve passes one of its points, going the same way."""
    apart = curve - curve[anchor]
    past = dot(apart, ahead[anchor])
    near = (norm(apart) < reach) & (dot(ahead, ahead[anchor]) > SAME_WAY)
    return np.array(
        [
            np.interp(0.0, past[start:stop], np.arange(start, stop))
            for start, stop in runs_of(near.astype(np.int64))
            if past[start] <= 0 <= past[stop - 1]
        ]
    )


def _averaged(laps: list[Floats], width: float) -> Floats:
    """The middle of the laps, unmoved by one that strays, as through the pits."""
    loops = [lap - np.linspace(0, 1, len(lap))[:, None] * (lap[-1] - lap[0]) for lap in laps]
    guide, beside = loops[0], [loops[0]]
    for loop in loops[1:]:
        own, other = paired(guide, loop, width / 2).T
        index = np.bincount(own, other) / np.bincount(own)
        beside.append(rows_at(loop, blurred_rows(index[:, None], 1 / denoise.STEP, False)[:, 0]))
    middle = np.sort(beside, axis=0)[len(laps) // 3 : len(laps) - len(laps) // 3].mean(axis=0)
    middle[-1] = middle[0]
    sigma = LAP_SMOOTHING / denoise.STEP
    smooth = blurred_rows(middle, sigma, True)
    return smooth + blurred_rows(middle - smooth, sigma, True)  # so that bends do not shrink


def _started_near(loop: Floats, point: Floats) -> Floats:
    start = int(np.argmin(norm(loop[:-1] - point)))
    return np.vstack([loop[start:-1], loop[: start + 1]])


def _before_overlap(means: Floats, width: float, reach: float) -> int:
    """How many points come before the trace runs past its own start."""
    s = distances_along(means)
    head = shapely.linestrings(means[: np.searchsorted(s, OVERLAP * width) + 1, :2])
    tail = np.flatnonzero(s > max(s[-1] - OVERLAP * width, s[-1] / 2))
    ends = shapely.points(means[tail, :2])
    beyond = (shapely.line_locate_point(head, ends) > 0) & (shapely.distance(head, ends) < reach)
    beyond &= dot(means[tail] - means[tail - 1], means[1] - means[0]) > 0
    return int(tail[np.argmax(beyond)]) if beyond[-1] else len(means)


def _closes(means: Floats, curve: Floats, width: float) -> bool:
    """Whether the ends meet, or point at each other across a short gap."""
    gap = curve[0] - curve[-1]
    ends = np.diff(curve, axis=0)[[0, -1]]
    facing = (dot(ends, gap) > SAME_WAY * norm(ends) * norm(gap)).all()
    short = norm(gap) < MAX_MISSING * distances_along(curve)[-1]
    return bool(norm(gap) < width or (facing and short) or is_loop(means[:, :2], width))
