"""The outline of the road between two given edges, which it keeps as they are."""

from pathlib import Path
from typing import NoReturn

import numpy as np
import shapely
from numpy.typing import ArrayLike

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats, Integers
from outbrake.track.curves import (
    blurred_rows,
    cross,
    distances_along,
    divided,
    dot,
    norm,
    resampled,
    rows_at,
    started_at,
)
from outbrake.track.outline import Outline
from outbrake.track.pairing import paired
from outbrake.track.points import MAX_COORDINATE_M, MAX_LENGTH, MAX_POINTS, is_loop

# In road widths.
STEP = 0.25  # between the points that are paired
GATE_SMOOTHING = 0.6  # of the distance along both edges together
WIDE_SMOOTHING = 3.0  # a little of this keeps gates from sharing a point on a sharp inner corner
CENTRE_SMOOTHING = 0.7
MAX_GATE_SPACING = 0.6
MIN_GATE_SPACING = 0.02
TOLERANCE = 5e-4  # by which an edge may move to spare a gate
MAX_GAP = 8.0  # in one edge of a loop
MAX_SPAN = 8.0  # of a gate; any more and the edges have parted

WIDE_SHARE = 0.1
CENTRE_SHARES = (0.2, 0.8)  # of the way across, between which the centre line stays
PROBES = 200  # points of one edge from which the other is looked at
START_WINDOW = 12  # steps to each side that are compared to find where a loop's edges start


def outline_between(
    left: ArrayLike, right: ArrayLike, source: str = "track", closed: bool | None = None
) -> Outline:
    """Edges are rows of x, y and perhaps z, of any counts, and from any starts on a loop.

    The road is driven in the order of the points or, if the edges run opposite ways, with `left` on
    the left. A loop starts beside the first point of `left`.
    """
    edges = [_checked(left, "left", source), _checked(right, "right", source)]
    width = _width(edges[0], edges[1], source)
    closed = _are_loops(edges, width, source) if closed is None else closed
    first, second = (_simplified(edge, width, closed) for edge in edges)
    opposed, on_left = _relation(first, second, width)
    if opposed and not on_left:
        first, on_left = first[::-1], True
    elif opposed:
        second = second[::-1]
    if closed:
        second = _started_beside(first, second, width)
    along, ends = _gates(first, second, width, closed)
    left_ends, right_ends = ends if on_left else ends[::-1]
    centre = _centre(along, left_ends, right_ends, width, closed)
    _require_road(centre, left_ends, right_ends, width, source)
    return _outline(centre, left_ends, right_ends, closed, source)


def _refuse(source: str, problem: str) -> NoReturn:
    raise OutbrakeError(f"{source}: {problem}")


def _checked(edge: ArrayLike, side: str, source: str) -> Floats:
    rows = np.asarray(edge, float)
    if rows.ndim != 2 or rows.shape[1] not in (2, 3) or not 2 <= len(rows) <= MAX_POINTS:
        _refuse(source, f"the {side} edge needs x and y for 2 to {MAX_POINTS:,} points.")
    if not (np.abs(rows) <= MAX_COORDINATE_M).all():
        _refuse(source, f"the {side} edge needs numbers within {MAX_COORDINATE_M:,.0f} m of zero.")
    rows = rows[np.insert(norm(np.diff(rows, axis=0)) > 0, 0, True)]
    if len(rows) < 2:
        _refuse(source, f"all of the {side} edge is in one spot. Check the x and y values.")
    return np.pad(rows, ((0, 0), (0, 3 - rows.shape[1])))


def _probes(edge: Floats) -> Floats:
    return resampled(edge, distances_along(edge)[-1] / PROBES)


def _width(left: Floats, right: Floats, source: str) -> float:
    apart = shapely.distance(shapely.points(_probes(left)[:, :2]), shapely.linestrings(right))
    width = float(np.median(apart))
    if max(distances_along(edge)[-1] for edge in (left, right)) > MAX_LENGTH * width:
        _refuse(
            source,
            f"the edges are {width:.3g} m apart, and over the limit of {MAX_LENGTH:,} times as "
            "long. Check that they are different edges, with no stray point.",
        )
    return width


def _are_loops(edges: list[Floats], width: float, source: str) -> bool:
    loops = [is_loop(edge[:, :2], width) for edge in edges]
    if any(loops) and not all(loops):
        gap = norm(np.diff(edges[loops.index(False)][[0, -1]], axis=0))[0]
        if gap > MAX_GAP * width:
            problem = f"one edge is a loop, but the other's ends are {gap:.3g} m apart."
            _refuse(source, f"{problem} Complete it, or check that both are of one track.")
    return any(loops)


def _simplified(edge: Floats, width: float, closed: bool) -> Floats:
    """Without needless points, unless they carry heights. A loop repeats its first."""
    if closed and norm(edge[0] - edge[-1]) > 0:
        edge = np.vstack([edge, edge[:1]])
    if np.ptp(edge[:, 2]) > 0:
        return edge
    numbered = shapely.linestrings(*edge[:, :2].T, np.arange(len(edge)))
    simple = shapely.simplify(numbered, TOLERANCE * width, preserve_topology=False)
    kept = shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int)
    # A loop's first point may have been simplified away too.
    return np.asarray(edge[np.union1d(kept, [0, len(edge) - 1])])


def _relation(first: Floats, second: Floats, width: float) -> tuple[bool, bool]:
    """Whether the edges run opposite ways, and whether the first is on the left going its way."""
    own, other = resampled(first, STEP * width), resampled(second, STEP * width)
    probes = np.linspace(0, len(own) - 2, PROBES).astype(int)
    tree = shapely.STRtree(shapely.points(other[:-1, :2]))
    nearest = tree.nearest(shapely.points(own[probes, :2]))
    ahead = np.diff(own, axis=0)[probes]
    agree = np.sign(dot(ahead, np.diff(other, axis=0)[nearest]))
    return bool(agree.sum() < 0), bool(
        np.sign(cross(ahead, other[nearest] - own[probes])).sum() < 0
    )


def _started_beside(first: Floats, second: Floats, width: float) -> Floats:
    """The second loop, begun across the road from the first one's start."""
    own, other = (resampled(edge, STEP * width)[:-1] for edge in (first, second))
    steps = np.arange(-START_WINDOW, START_WINDOW + 1)
    # A length of each edge is compared, as at a crossover the nearest point is on the other road.
    apart = sum(norm(np.roll(other, -step, axis=0) - own[step % len(own)]) for step in steps)
    near = (np.argmin(apart) + steps) % len(other)
    share = near[np.argmin(norm(other[near] - own[0]))] / len(other)
    return started_at(second, share * distances_along(second)[-1])


def _gates(
    first: Floats, second: Floats, width: float, closed: bool
) -> tuple[Floats, list[Floats]]:
    """Distance along both edges together, and each gate's two ends. Every vertex gets a gate."""
    samples = [resampled(edge, STEP * width) for edge in (first, second)]
    pairs = paired(samples[0], samples[1], width)
    pairs = pairs if closed else _without_overhangs(pairs, *samples)
    reached = (1 - WIDE_SHARE) * blurred_rows(pairs.astype(float), GATE_SMOOTHING / STEP, closed)
    reached += WIDE_SHARE * blurred_rows(pairs.astype(float), WIDE_SMOOTHING / STEP, closed)
    lengths = [distances_along(edge) for edge in (first, second)]
    reached *= [s[-1] / (len(rows) - 1) for s, rows in zip(lengths, samples, strict=True)]
    if closed:  # smoothing moves the start a little, so a lap either side is needed
        lap = reached[-1] - reached[0]
        reached = np.vstack([reached[:-1] - lap, reached[:-1], reached + lap])
    along = reached.sum(axis=1)
    vertices = [np.interp(s, own, along) for s, own in zip(lengths, reached.T, strict=True)]
    start, end = vertices[0][[0, -1]]
    if closed:
        vertices[1] = (vertices[1] - start) % (end - start) + start
    gates = _spaced(np.concatenate(vertices).clip(start, end), width)
    ends = []
    for edge, s, own in zip((first, second), lengths, reached.T, strict=True):
        at_m = np.interp(gates, along, own)
        ends.append(rows_at(edge, np.interp(at_m % s[-1] if closed else at_m, s, range(len(s)))))
    return gates - start, ends


def _without_overhangs(pairs: Integers, first: Floats, second: Floats) -> Integers:
    """Leave out the part of a stage's edge that starts sooner, or ends later, than the other."""
    apart = norm(first[pairs[:, 0]] - second[pairs[:, 1]])
    leading, trailing = ((pairs == end).any(axis=1) for end in (pairs[0], pairs[-1]))
    start, end = (int(np.argmin(np.where(part, apart, np.inf))) for part in (leading, trailing))
    return pairs[start : end + 1] if end > start else pairs


def _spaced(places: Floats, width: float) -> Floats:
    """Sorted, without any that crowd the one before, and with more in the long gaps."""
    kept, end = [places.min()], places.max()
    for place in np.sort(places).tolist():
        if min(place - kept[-1], end - place) > MIN_GATE_SPACING * width:
            kept.append(place)
    kept.append(end)
    index = divided(np.diff(kept) / (MAX_GATE_SPACING * width))
    return np.asarray(np.interp(index, range(len(kept)), kept))


def _centre(along: Floats, left: Floats, right: Floats, width: float, closed: bool) -> Floats:
    """Where a smooth line down the middle crosses each gate."""
    even = np.linspace(0.0, along[-1], int(2 * along[-1] / (STEP * width)) + 2)
    middle = rows_at((left + right) / 2, np.interp(even, along, range(len(along))))
    middle = blurred_rows(middle, CENTRE_SMOOTHING * width / even[1], closed)
    span, index = left - right, along / even[1]
    ahead = rows_at(np.gradient(middle, axis=0), index)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = cross(ahead, rows_at(middle, index) - right) / cross(ahead, span)
    return np.asarray(right + np.nan_to_num(share).clip(*CENTRE_SHARES)[:, None] * span)


def _require_road(centre: Floats, left: Floats, right: Floats, width: float, source: str) -> None:
    faults = {
        "the edges part": norm(left - right) > MAX_SPAN * width,
        "the edges cross": cross(np.gradient(centre, axis=0), left - right) <= 0,
    }
    for fault, gates in faults.items():
        for x, y, _ in centre[gates][:1]:
            cure = "Put each edge's points in order, and remove any stray one."
            _refuse(source, f"{fault} near x = {x:.1f}, y = {y:.1f}. {cure}")


def _outline(centre: Floats, left: Floats, right: Floats, closed: bool, source: str) -> Outline:
    centre, left, right = (rows[: len(rows) - closed] for rows in (centre, left, right))
    span = left - right
    return Outline(
        xy=centre[:, :2],
        width_left=norm(left - centre),
        width_right=norm(right - centre),
        closed=closed,
        name=Path(source).stem,
        height=centre[:, 2],
        banking=np.arctan2(-span[:, 2], norm(span)),
        across=np.arctan2(span[:, 1], span[:, 0]),
        source=source,
    )
