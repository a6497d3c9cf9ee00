"""A smooth curve through a trace that may be sparse or dense, and exact or noisy.

Rows are x, y and height. The noise is measured from the trace, so there is nothing to set.
"""

import itertools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from outbrake.core.records import Floats
from outbrake.track import curves
from outbrake.track.curves import blurred, blurred_rows, distances_along, dot, norm, rows_at

# In road widths.
STEP = 0.2  # between the points of a smooth curve
CLUSTER = 0.15  # the least radius within which successive points are merged
LEAST_SMOOTHING = 0.35
HEIGHT_SMOOTHING = 4.0  # satellites measure height badly
NOISE_RADIUS = 60.0  # of the false bends that the noise may leave

# In standard deviations of the noise.
NOISE_CLUSTER = 4.5
NOISE_SPIKE = 6.0
NOISE_DETAIL = 3.0  # a finer fit that differs by more than this has found a real bend

SPIKE_WINDOW = 9  # points
SPIKE_DETOUR = 3.0  # times the direct distance between a point's neighbours
CHORD_GROWTH = 1.5  # from one chord to the next, along a straight that is drawn as one
MEDIAN_TO_DEVIATION = 1.48
PLACED_RATIO = 2.0
FINER_FITS = 2
FIT_ROUNDS = 2


def noise_of(rows: Floats) -> float:
    """The scatter across the road, in metres: of each point from the cubic through four others."""
    if len(rows) < 4 * SPIKE_WINDOW:
        return 0.0
    points = sliding_window_view(rows[:, :2], 5, axis=0).transpose(2, 0, 1)
    ahead = points[3] + points[4] - points[0] - points[1]
    across = curves.to_left(ahead) / np.maximum(norm(ahead), 1e-12)[:, None]
    offsets = dot(points - points[2], across)
    # Points may be even in time, or placed by hand. Then only distance explains where they are.
    by_time = np.array([1, -4, 6, -4, 1]) @ offsets / np.sqrt(70)
    s = sliding_window_view(distances_along(rows), 5).T
    weights = 1 / np.prod(s[:, None] - s[None] + np.eye(5)[..., None], axis=1)
    by_distance = (weights * offsets).sum(axis=0) / np.linalg.norm(weights, axis=0)
    timed, placed = MEDIAN_TO_DEVIATION * np.median(np.abs([by_time, by_distance]), axis=1)
    return float(timed if timed < PLACED_RATIO * placed else placed)


def without_spikes(rows: Floats, width: float, noise: float) -> Floats:
    """Drop fixes that jump away from the road and back."""
    if len(rows) < 4 * SPIKE_WINDOW:
        return rows
    allowed = max(width / 2, NOISE_SPIKE * noise)
    steps = norm(np.diff(rows, axis=0, append=rows[-2:-1]))
    median = _running_median(np.column_stack([rows[:, :2], steps]))
    away, step = rows[:, :2] - median[:, :2], median[:, 2]
    half = SPIKE_WINDOW // 2
    across_window = np.pad(rows[2 * half :] - rows[: -2 * half], ((half, half), (0, 0)))
    # Beyond the outermost medians a point may lie any way along the road, but not beside it.
    for end, inward in (slice(half), median[2 * half]), (slice(-half, None), median[-2 * half - 1]):
        outward = median[end, :2] - inward[:2]
        outward /= np.maximum(norm(outward), 1e-12)[:, None]
        away[end] -= 0.9 * dot(away[end], outward).clip(0)[:, None] * outward
    # A corner drawn by hand is far from its neighbours too, but they are far from each other.
    carries_on = norm(across_window) < allowed + 2 * SPIKE_WINDOW * step
    stray = carries_on & (norm(away) > allowed + (half + 1) * step)
    stray[[0, -1]] &= norm(rows[0] - rows[-1]) > allowed
    rows = rows[~stray]
    steps, direct = norm(np.diff(rows, axis=0)), norm(rows[2:] - rows[:-2])
    detour = steps[1:] + steps[:-1] > SPIKE_DETOUR * direct + 2 * allowed
    return np.asarray(rows[~np.pad(detour, 1)])


def _running_median(rows: Floats) -> Floats:
    medians = np.median(sliding_window_view(rows, SPIKE_WINDOW, axis=0), axis=-1)
    return np.pad(medians, ((SPIKE_WINDOW // 2,) * 2, (0, 0)), mode="edge")


def clusters(rows: Floats, width: float, noise: float) -> tuple[Floats, Floats]:
    """The means of runs of nearby points, which rids a trace of stops, and each point's run."""
    radius = max(CLUSTER * width, NOISE_CLUSTER * noise)
    points: list[complex] = (rows[:, :2] @ [1, 1j]).tolist()
    starts, mean = [0], points[0]
    for index, (point, after) in enumerate(itertools.pairwise([*points, points[-1]])):
        if abs(point - mean) > radius and abs(after - mean) > radius:  # not just one wide fix
            starts.append(index)
        mean += (point - mean) / (index - starts[-1] + 1)
    counts = np.diff(starts, append=len(rows))
    runs = np.interp(np.arange(len(rows)), starts + (counts - 1) / 2, np.arange(len(starts)))
    return np.add.reduceat(rows, starts) / counts[:, None], runs


def smooth_curve(rows: Floats, width: float, noise: float, closed: bool) -> Floats:
    """Evenly spaced points near the trace. A loop repeats its first."""
    means, runs = clusters(rows, width, noise)
    ends = (means, means[:1]) if closed else (rows[:1], means[1:-1], rows[-1:])
    knots = np.vstack(ends)
    if closed and norm(knots[-1] - knots[-2]) < CLUSTER * width:
        knots = np.delete(knots, -2, axis=0)
    curve, s = _spline_through(knots, STEP * width, closed), distances_along(knots)
    step = s[-1] / (len(curve) - 1)
    index = np.interp(runs, np.arange(len(s)), s) / step
    # The curvature of white noise, smoothed over b, is about noise * sqrt(spacing) / b^2.5.
    spacing = s[-1] / len(rows)
    reach = (noise * np.sqrt(spacing) * NOISE_RADIUS * width) ** 0.4
    reach = min(max(reach, LEAST_SMOOTHING * width), s[-1] / 20)
    smooth = _fitted(curve, rows, index, reach / step, closed)
    for _ in range(FINER_FITS):
        if reach < 2 * LEAST_SMOOTHING * width:
            break
        fine = _fitted(curve, rows, index, reach / step / 2, closed)
        limit = NOISE_DETAIL * noise * np.sqrt(min(spacing / reach, 1.0) / 2)
        smooth = _mixed(smooth, fine, _apart(smooth, fine) > limit, reach / step, closed)
        reach /= 2
    smooth[:, 2] = blurred(smooth[:, 2], HEIGHT_SMOOTHING * width / step, closed)
    return curves.resampled(smooth, STEP * width)


def _spline_through(knots: Floats, step: float, closed: bool) -> Floats:
    """Even steps along a spline that is held to any chord much longer than its neighbours."""
    s = distances_along(knots)
    chords = np.diff(s)
    ends = chords[[-1, 0]] if closed else chords[[0, -1]]
    shortest = np.minimum(np.insert(chords, 0, ends[0]), np.append(chords, ends[1]))
    pins = [s]
    for sign, starts, first in (1, s[:-1], shortest[:-1]), (-1, s[1:], shortest[1:]):
        away = CHORD_GROWTH * first
        while (fits := away < 0.4 * chords).any():
            pins.append((starts + sign * away)[fits])
            away = (1 + CHORD_GROWTH) * away
    held_s = np.unique(np.concatenate(pins))
    held = rows_at(knots, np.interp(held_s, s, np.arange(len(s))))
    even = np.linspace(0.0, s[-1], int(s[-1] / step) + 8)
    index = np.interp(even, held_s, np.arange(len(held)))
    xy = curves.hermite(held_s, held[:, :2], curves.spline_tangents(held[:, :2], closed), index)
    return np.column_stack([xy, rows_at(held, index)[:, 2]])


def _fitted(curve: Floats, rows: Floats, index: Floats, sigma: float, closed: bool) -> Floats:
    """Smooth the curve, then move it back by the smoothed misses, so that bends do not shrink."""
    smooth = blurred_rows(curve, sigma, closed)
    last = len(curve) - 1
    for _ in range(FIT_ROUNDS):
        slopes = rows_at(np.gradient(smooth, axis=0), index)
        misses = rows - rows_at(smooth, index)
        slide = (dot(misses, slopes) / np.maximum(dot(slopes, slopes), 1e-12)).clip(-sigma, sigma)
        index = (index + slide) % last if closed else (index + slide).clip(0, last)
        misses = rows - rows_at(smooth, index)
        cells = np.rint(index).astype(int) % (last if closed else last + 1)
        sums = np.zeros((len(curve), 4))
        np.add.at(sums, cells, np.column_stack([misses, np.ones(len(rows))]))
        # Between sparse points the spline stands in for them.
        gaps = blurred(np.minimum(sums[:, 3], 1), sigma, False).clip(0) * sigma < 1
        sums[gaps] += np.column_stack([curve - smooth, np.ones(len(curve))])[gaps]
        sums[-1] = sums[0] if closed else sums[-1]
        means = _local_sums(sums, sigma, closed)
        smooth = smooth + means[:, :3] / np.maximum(means[:, 3:], 1e-9)
    return smooth


def _local_sums(rows: Floats, sigma: float, closed: bool) -> Floats:
    """As `blurred_rows`, but with nothing beyond the ends of a stage."""
    if closed:
        return blurred_rows(rows, sigma, closed)
    reach = int(4 * sigma) + 2
    return blurred_rows(np.pad(rows, ((reach, reach), (0, 0))), sigma, closed)[reach:-reach]


def _apart(first: Floats, second: Floats) -> Floats:
    ahead = np.gradient(first, axis=0)
    return np.abs(curves.cross(ahead, second - first)) / np.maximum(norm(ahead), 1e-12)


def _mixed(
    usual: Floats, other: Floats, where: NDArray[np.bool_], sigma: float, closed: bool
) -> Floats:
    marks = where.astype(float)
    marks[-1] = marks[0] if closed else marks[-1]
    share = np.tanh(4 * blurred(marks, sigma, closed).clip(0))
    return np.asarray(usual + share[:, None] * (other - usual))
