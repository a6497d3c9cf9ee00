"""Lines from users' own points: one that was drawn, or the average of laps that were driven."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.following import LOOSEST_M, Lap, through
from outbrake.line.matching import abreast, left_of, track_distances
from outbrake.line.model import Path, Trace
from outbrake.line.spline import Points, Spline
from outbrake.track.points import MAX_COORDINATE_M

MAX_POINTS = 1_000_000  # in all traces together
FEWEST_POINTS = 3
SAMPLES_PER_WIDTH = 4  # of the road's middle, among which each point looks for its place
CANDIDATES = 16  # enough to take in both roads at a crossover
STRAY_WIDTHS = 0.5  # road widths past an edge, beyond which a point is not on this track
MOST_STRAYS = 0.3  # share of a recording, as for a pit stop or a spin
LONGEST_GAP = 0.1  # share of the track that the recorded laps may all have missed
OVERRUN = 0.05  # of a lap; a trace that runs on for less has not begun another
WAYPOINT_GAP = 1.0  # road widths; points drawn further apart were each placed on purpose
WAYPOINT_SMOOTHING_M = 3.0  # at full scale
SPARE_LEEWAY = 0.15  # car widths, as a point's distance from the edge is only estimated
RUN_UP = 0.2  # of a lap; less than this before a trace's whole laps is its way off the grid
CELLS_PER_WIDTH = 8  # along the road, in which laps are averaged
BREAK_GAPS = 5.0  # of a lap's usual gap between points; a longer one ends a run
FADE_WIDTHS = 2.0  # at each end of a run, over which its bending comes to count
SEAM_WIDTHS = 3.0  # a step in the mean is spread over a few times this


@dataclass(frozen=True, eq=False)
class _Located:
    points: Points
    s_m: Floats
    over_m: Floats  # past the last place for the middle of the car; negative on the road
    stray: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class _Run:
    """An unbroken part of a lap."""

    at: Floats  # cells along a reference line, rising, and not wrapped at the start line
    offsets_m: Floats  # to the left of that line
    reach: float  # cells past each end that it still stands for


def drawn(edges: Edges, traces: Sequence[Trace]) -> Spline:
    """A line through waypoints or along a freehand stroke."""
    located = _located(edges, traces)
    for trace, found in zip(traces, located, strict=True):
        if found.stray.any():
            x, y = trace.xy_m[found.stray.argmax()]
            raise OutbrakeError(
                f"{trace.source}: the point ({x:.1f}, {y:.1f}) is far from the road of "
                f"{edges.track.name}. Give x and y in metres, in the track's own coordinates."
            )
    gaps_m = np.abs(np.diff(np.concatenate([found.points for found in located])))
    waypoints = np.median(gaps_m) > WAYPOINT_GAP * edges.track.width_m
    return _followed(edges, located, WAYPOINT_SMOOTHING_M if waypoints else None)


def averaged(edges: Edges, traces: Sequence[Trace]) -> Spline:
    """The mean of laps, each counting equally at each place, however fast it was sampled."""
    located, track = _located(edges, traces), edges.track
    source = ", ".join(dict.fromkeys(trace.source for trace in traces))
    strays = np.concatenate([found.stray for found in located]).mean()
    if strays > MOST_STRAYS:
        raise OutbrakeError(
            f"{source}: {strays:.0%} of the points are far from the road of {track.name}. "
            "Give laps of this track, in metres and in its own coordinates."
        )
    s_m = np.sort(np.concatenate([found.s_m[~found.stray] for found in located]))
    marks = np.append(s_m, s_m[0] + track.length_m) if track.closed else np.r_[0, s_m, edges.s[-1]]
    gap = int(np.diff(marks).argmax())
    if marks[gap + 1] - marks[gap] > LONGEST_GAP * track.length_m:
        raise OutbrakeError(
            f"{source}: has no points for {marks[gap + 1] - marks[gap]:,.0f} m of {track.name}, "
            f"from {marks[gap]:,.0f} m on. Record a whole lap, or use the method drawn."
        )
    laps = [lap for found in located for lap in _laps(edges, _without_run_up(edges, found))]
    mean = _mean(edges, through(edges, laps, smoothing_m=LOOSEST_M), laps)
    return _followed(edges, _located(edges, [Trace(mean, source)]))


def trust_along(edges: Edges, traces: Sequence[Trace], path: Path) -> Floats | None:
    """The trust that a lone trace carries, at the stations of the line that follows it."""
    if len(traces) != 1 or traces[0].trust is None:
        return None
    (found,) = _located(edges, traces)
    s_m, first = np.unique(found.s_m, return_inverse=True)
    trust = np.bincount(first, traces[0].trust) / np.bincount(first)
    return np.asarray(np.interp(path.track_s_m, s_m, trust))


def _without_run_up(edges: Edges, found: _Located) -> _Located:
    """A start from the grid covers the end of the lap twice, and the first time is off the line."""
    if not edges.track.closed or found.stray.all():
        return found
    s_m, lap_m = found.s_m[~found.stray], edges.track.length_m
    travelled = np.unwrap(s_m, period=lap_m)
    to_go = np.abs(travelled[-1] - travelled) / lap_m
    whole, part = divmod(to_go[0], 1.0)
    stray = found.stray.copy()
    stray[~found.stray] = (to_go > whole) & (whole > 0 and part < RUN_UP)
    return replace(found, stray=stray)


def _mean(edges: Edges, reference: Spline, laps: list[Lap]) -> Floats:
    """Rows of x, y on the mean of the laps' offsets from a smooth line near them."""
    t = np.linspace(0.0, reference.spans, reference.spans * CELLS_PER_WIDTH + 1)
    along_m = np.r_[0.0, np.abs(np.diff(reference(t))).cumsum()]
    count = max(round(CELLS_PER_WIDTH * along_m[-1] / edges.track.width_m), FEWEST_POINTS)
    cells = along_m * (count if reference.closed else count - 1) / along_m[-1]
    distances_m = track_distances(edges, reference)
    runs = []
    for lap in laps:
        own = abreast(reference, distances_m, lap.points, lap.s_m)
        at = np.interp(own % reference.spans if reference.closed else own, t, cells)
        at = np.unwrap(at, period=count) if reference.closed else at
        runs += _runs(at, left_of(reference, own, lap.points))
    offsets_m, cover = _seamless_mean(runs, count, reference.closed)
    # As many points as one lap has, since more would hide their scatter from the smoothing.
    pooled = np.sort(np.concatenate([np.rint(run.at).astype(int) % count for run in runs]))
    kept = np.unique(pooled[np.diff(np.cumsum(1 / cover[pooled]).round(), prepend=-1.0) > 0])
    places = np.interp(kept, cells, t)
    points = reference(places) + 1j * offsets_m[kept] * np.exp(1j * np.angle(reference(places, 1)))
    return np.column_stack([points.real, points.imag])


def _runs(at: Floats, offsets_m: Floats) -> list[_Run]:
    """A lap, with at most one point to a cell, cut wherever points are missing."""
    _, cell, counts = np.unique(np.rint(at), return_inverse=True, return_counts=True)
    at, offsets_m = np.bincount(cell, at) / counts, np.bincount(cell, offsets_m) / counts
    gap = float(np.median(np.diff(at, append=at[-1] + 1.0)))
    breaks = np.flatnonzero(np.diff(at) > max(BREAK_GAPS * gap, FADE_WIDTHS * CELLS_PER_WIDTH)) + 1
    parts = zip(np.split(at, breaks), np.split(offsets_m, breaks), strict=True)
    return [_Run(*part, reach=gap / 2) for part in parts]


def _seamless_mean(runs: list[_Run], count: int, closed: bool) -> tuple[Floats, Floats]:
    """Each cell's offset, and how many runs cover it.

    A plain mean has a step wherever a run starts or ends, but the mean of the runs' bending has
    none. This is fitted to the first over long distances and to the second over short ones, so it
    is the plain mean away from the ends.
    """
    from scipy import sparse  # slow to import
    from scipy.sparse.linalg import spsolve

    sums, cover, bends, says = np.zeros((4, count))
    for run in runs:
        cells = np.arange(round(run.at[0] - run.reach), round(run.at[-1] + run.reach) + 1)
        cells = cells if closed else cells[(cells >= 0) & (cells < count)]
        before, here, after = (np.interp(cells + by, run.at, run.offsets_m) for by in (-1, 0, 1))
        inside = np.minimum(cells - run.at[0], run.at[-1] - cells) - 2 * run.reach
        say = np.sin(np.pi / 2 * np.clip(inside / (FADE_WIDTHS * CELLS_PER_WIDTH), 0, 1)) ** 2
        np.add.at(sums, cells % count, here)
        np.add.at(cover, cells % count, 1.0)
        np.add.at(bends, cells % count, say * (before - 2 * here + after))
        np.add.at(says, cells % count, say)
    rows = np.arange(count) if closed else np.arange(1, count - 1)
    same = sparse.eye_array(count, format="csr")
    bending = same[rows - 1] - 2 * same[rows] + same[(rows + 1) % count]
    stiff = (SEAM_WIDTHS * CELLS_PER_WIDTH) ** 4 * bending.T
    wanted = sums / np.maximum(cover, 1.0) + stiff @ (bends / np.maximum(says, 1.0))[rows]
    return spsolve(sparse.diags_array(np.minimum(cover, 1.0)) + stiff @ bending, wanted), cover


def _laps(edges: Edges, found: _Located) -> list[Lap]:
    points, s_m = found.points[~found.stray], found.s_m[~found.stray]
    numbers = np.zeros(len(s_m))
    if edges.track.closed:
        lap_m = edges.track.length_m
        travelled = np.abs(np.unwrap(s_m, period=lap_m) - s_m[:1]) / lap_m
        last = max(travelled.max(initial=0.0) - OVERRUN, 0.0)
        numbers = np.floor(np.minimum(travelled, last))
    return [Lap(points[numbers == lap], s_m[numbers == lap]) for lap in np.unique(numbers)]


def _followed(edges: Edges, located: list[_Located], smoothing_m: float | None = None) -> Spline:
    laps = [lap for found in located for lap in _laps(edges, found)]
    over_m = max(found.over_m[~found.stray].max(initial=-np.inf) for found in located)
    # Between waypoints a line would use up all of its leeway, and then be moved off them.
    spare_m = 0.0 if smoothing_m else SPARE_LEEWAY * edges.envelope.width_m
    leeway_m = max(over_m + edges.margin_m + spare_m, 0.0)
    return through(edges, laps, leeway_m, smoothing_m=smoothing_m)


def _located(edges: Edges, traces: Sequence[Trace]) -> list[_Located]:
    """Each point's place. Where two roads are near, the one that runs its way is taken."""
    from scipy.spatial import KDTree  # slow to import

    _require_points(traces)
    width_m = edges.track.width_m
    s_m = np.linspace(0.0, edges.s[-1], round(SAMPLES_PER_WIDTH * edges.s[-1] / width_m) + 2)
    left, right = np.interp(s_m, edges.s, edges.left), np.interp(s_m, edges.s, edges.right)
    middle, across = (left + right) / 2, (left - right) / np.abs(left - right)
    free_m = (np.abs(left - right) - edges.envelope.width_m) / 2
    tree = KDTree(np.column_stack([middle.real, middle.imag]))
    located = []
    for trace in traces:
        points = trace.xy_m[:, 0] + 1j * trace.xy_m[:, 1]
        heading = np.exp(1j * np.angle(np.gradient(points) if len(points) > 1 else points))
        away_m, near = tree.query(trace.xy_m, min(CANDIDATES, len(s_m)))
        askew = (heading[:, None] / across[near]).real ** 2
        best = near[np.arange(len(near)), (away_m + width_m * askew).argmin(axis=1)]
        over_m = np.abs(((points - middle[best]) / across[best]).real) - free_m[best]
        past_edge_m = away_m[:, 0] - free_m[near[:, 0]] - edges.envelope.width_m / 2
        located.append(_Located(points, s_m[best], over_m, past_edge_m > STRAY_WIDTHS * width_m))
    return located


def _require_points(traces: Sequence[Trace]) -> None:
    count = sum(len(trace.xy_m) for trace in traces)
    if not FEWEST_POINTS <= count <= MAX_POINTS:
        raise OutbrakeError(
            f"{traces[0].source}: a line takes from {FEWEST_POINTS} to {MAX_POINTS:,} points, "
            f"not {count:,}."
        )
    for trace in traces:
        if not (np.abs(trace.xy_m) <= MAX_COORDINATE_M).all():
            raise OutbrakeError(f"{trace.source}: a coordinate is not a number of metres.")
