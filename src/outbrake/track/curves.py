"""Array helpers for plane curves, and for profiles along them."""

import itertools

import numpy as np
import shapely

from outbrake.core.records import Floats, Integers

SPLINE_SWEEPS = 40  # each at least halves the error


def cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def dot(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]


def norm(vectors: Floats) -> Floats:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def turn(before: Floats, after: Floats) -> Floats:
    """The angle from one vector to another, positive to the left."""
    return np.arctan2(cross(before, after), dot(before, after))


def to_left(vectors: Floats) -> Floats:
    return np.stack([-vectors[..., 1], vectors[..., 0]], axis=-1)


def distances_along(points: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(norm(np.diff(points, axis=0)))])


def rows_at(rows: Floats, index: Floats) -> Floats:
    """Linear interpolation of a table at fractional row numbers."""
    whole = np.clip(index.astype(np.int64), 0, len(rows) - 2)
    return np.asarray(rows[whole] + (index - whole)[:, None] * (rows[whole + 1] - rows[whole]))


def divided(parts: Floats) -> Floats:
    """Fractional row numbers that cut each interval into at least that many equal parts."""
    counts = np.maximum(np.ceil(parts - 1e-6), 1).astype(np.int64)
    ends = np.concatenate([[0], np.cumsum(counts)])
    return np.interp(np.arange(ends[-1] + 1), ends, np.arange(len(ends)))


def spline_tangents(points: Floats, closed: bool) -> Floats:
    """Derivatives at the knots of the chord-length cubic spline: periodic, or with natural ends.

    A loop repeats its first point at the end. The system is diagonally dominant, so Jacobi sweeps
    solve it to rounding error in less time than SciPy takes to import.
    """
    chords = np.diff(points, axis=0)
    lengths = norm(chords)
    slopes = (chords[:, 0] + 1j * chords[:, 1]) / lengths
    share = np.append(lengths, lengths[0])
    share /= share + np.insert(lengths, 0, lengths[-1])
    if not closed:
        share[[0, -1]] = 0.0, 1.0
    mean = share * np.insert(slopes, 0, slopes[-1]) + (1 - share) * np.append(slopes, slopes[0])
    before = np.insert(np.arange(len(chords)), 0, len(chords) - 1)
    after = np.append(np.arange(1, len(points)), 1)
    tangents = mean
    for _ in range(SPLINE_SWEEPS):
        tangents = 1.5 * mean - 0.5 * (share * tangents[before] + (1 - share) * tangents[after])
    return np.column_stack([tangents.real, tangents.imag])


def hermite(knots: Floats, values: Floats, slopes: Floats, index: Floats) -> Floats:
    """The cubic through rows of values and slopes, at fractional row numbers."""
    whole = np.clip(index.astype(np.int64), 0, len(knots) - 2)
    t = (index - whole)[:, None]
    step, rise = np.diff(knots)[whole, None], values[whole + 1] - values[whole]
    bow = (1 - t) * (step * slopes[whole] - rise) - t * (step * slopes[whole + 1] - rise)
    return np.asarray(values[whole] + t * rise + t * (1 - t) * bow)


def self_crossings(points: Floats) -> tuple[Floats, Floats]:
    """Fractional row numbers of the earlier and the later pass, wherever a polyline crosses."""
    segments = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
    pairs: Integers = shapely.STRtree(segments).query(segments)
    first, second = pairs[:, pairs[1] > pairs[0] + 1]
    chords, apart = np.diff(points, axis=0), points[second] - points[first]
    with np.errstate(divide="ignore", invalid="ignore"):
        sine = cross(chords[first], chords[second])
        along = np.array([cross(apart, chords[second]), cross(apart, chords[first])]) / sine
    hit = ((along >= -1e-9) & (along <= 1 + 1e-9)).all(axis=0)
    return (first + along[0])[hit], (second + along[1])[hit]


def tapered(s: Floats, values: Floats, slope: float, closed: bool) -> Floats:
    """The highest profile that stays under `values` and is nowhere steeper than `slope`."""
    ramp = slope * (s - s[0])
    if closed:
        values = values.copy()
        values[[0, -1]] = min((values + ramp).min(), (values + ramp[-1] - ramp).min())
    rising = np.minimum.accumulate(values - ramp) + ramp
    falling = np.minimum.accumulate((values + ramp)[::-1])[::-1] - ramp
    return np.asarray(np.minimum(rising, falling))


def moving_average(s: Floats, values: Floats, reach: float, closed: bool) -> Floats:
    """The mean of an unevenly sampled profile over `reach` either side. `s` starts at zero."""
    area = np.concatenate([[0.0], np.cumsum(np.diff(s) * (values[1:] + values[:-1]) / 2)])
    window = np.array([s - reach, s + reach])
    laps, window = np.divmod(window, s[-1]) if closed else (0 * window, window.clip(0, s[-1]))
    total = np.interp(window, s, area) + laps * area[-1]
    return np.asarray((total[1] - total[0]) / np.diff(window + laps * s[-1], axis=0)[0])


def blurred(values: Floats, sigma: float, closed: bool) -> Floats:
    """Gaussian smoothing of evenly spaced values; `sigma` counts samples.

    A loop's last value stands for its first, a lap later. A stage keeps its ends and their slopes.
    """
    reach = int(np.ceil(4 * sigma))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    if closed:
        laps, index = np.divmod(np.arange(-reach, len(values) + reach), len(values) - 1)
        padded = values[index] + laps * (values[-1] - values[0])
    else:
        padded = np.pad(values, reach, mode="reflect", reflect_type="odd")
    return np.convolve(padded, weights / weights.sum(), mode="valid")


def derivative(values: Floats, step: float, closed: bool) -> Floats:
    """The slope of evenly spaced values, laid out as for `blurred`."""
    slopes = np.asarray(np.gradient(values, step))
    if closed:
        slopes[[0, -1]] = slopes[[0, -1]].mean()
    return slopes


def runs_of(labels: Integers) -> list[tuple[int, int]]:
    """Start and stop of each run of equal labels other than zero."""
    bounds = np.flatnonzero(np.diff(labels, prepend=0, append=0)).tolist()
    return [(start, stop) for start, stop in itertools.pairwise(bounds) if labels[start]]


def resampled(rows: Floats, step: float) -> Floats:
    """Rows that begin with x and y, at even steps of at most `step` along their polyline."""
    s = distances_along(rows[:, :2])
    even = np.linspace(0.0, s[-1], max(int(np.ceil(s[-1] / step)), 4) + 1)
    return rows_at(rows, np.interp(even, s, np.arange(len(s))))


def blurred_rows(rows: Floats, sigma: float, closed: bool) -> Floats:
    return np.column_stack([blurred(column, sigma, closed) for column in rows.T])


def started_at(loop: Floats, distance: float) -> Floats:
    """A loop that repeats its first row, begun that far along itself."""
    s = distances_along(loop)
    start = rows_at(loop, np.interp([distance], s, np.arange(len(s))))
    return np.vstack([start, loop[s > distance][:-1], loop[s < distance], start])
