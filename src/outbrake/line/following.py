"""A smooth line through given points: a smoothing spline that stays near the road.

It minimises the integral of curvature squared, plus that of (distance from the points / L²)².
Wiggles much shorter than 2 pi L are smoothed away, and L is chosen from the scatter of the points.
Between points that are far apart, the line is the least curved one that stays on the road.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats, Integers
from outbrake.line.edges import Edges
from outbrake.line.fit import ROUGH, solved
from outbrake.line.interior_point import Iterate, Model
from outbrake.line.matching import abreast, blurred, left_of, track_distances
from outbrake.line.min_curvature import TYPICAL_RADIUS_M, MinCurvature
from outbrake.line.nudge import onto_road
from outbrake.line.rails import Rails, smoothed_centre
from outbrake.line.spline import Points, Spline, weights

Offsets = tuple[Floats, Floats]  # parameters of a curve, at most one to a bin, and m to its left

TARGETS_PER_SPAN = 2
REACH_GAPS = 1.5  # of its usual gap between points: further from any, a lap has no say
# L, in metres at full scale.
APPROACH_M = (6.0, 3.0)  # for the first solves, which carry the line over from the road's middle
TIGHTEST_M, LOOSEST_M = 1.0, 20.0
NOISE_LENGTH_M = 22.0  # for 1 m of scatter; its 0.4th power keeps the noise in curvature constant
RADIUS_SHARE = 0.3  # of a bend's radius, the most that L is there; more would round the bend off
BEND_KNOTS = 8  # to each side, over which that radius is taken
SETTLED_GROWTH = 1.15  # of L from one round to the next
MAX_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Lap:
    """Points from at most one lap of a track, in any order."""

    points: Points
    s_m: Floats  # about how far along the track each one is


class Following(MinCurvature):
    def __init__(self, rails: Rails, laps: Sequence[Lap], length_m: float) -> None:
        super().__init__(rails)
        reference = rails.reference
        traces = _traces(rails, laps)
        t, offsets_m = _mean_of(traces, reference)
        # The mean of several laps is smooth between their points, which hides their own jitter.
        jitter_m = np.abs(np.concatenate([np.diff(offsets, 2) for _, offsets in traces] + [[0.0]]))
        self._jitter = float(np.median(jitter_m)) / (rails.scale * np.sqrt(6 * len(laps)))
        span, part = np.divmod(_bins(t, reference), TARGETS_PER_SPAN)
        each_m = np.abs(reference(t, 1)) / (rails.scale * TARGETS_PER_SPAN)
        curvature = blurred(rails.shape(self.start).curvature[0], BEND_KNOTS, self.closed)
        per_length = np.maximum(1 / length_m, np.abs(curvature[span]) * rails.scale / RADIUS_SHARE)
        self._weight = np.zeros((TARGETS_PER_SPAN, reference.spans))
        self._weight[part, span] = TYPICAL_RADIUS_M * np.sqrt(2 * each_m) * per_length**2
        self._wanted = np.zeros_like(self._weight)
        self._wanted[part, span] = offsets_m / rails.scale
        self._shares = np.zeros((TARGETS_PER_SPAN, 4, reference.spans))
        self._shares[part, :, span] = weights(t - span).T

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        smooth = super().model(x, multipliers)
        bends = self._weight[:, None] * self._shares
        pull = np.einsum("ks,kes->es", self._weight * self._misses(x), bends)
        return Model(smooth.gradient + pull, [*smooth.bends, bends], smooth.limits)

    def scatter_m(self, x: Floats) -> float:
        """The usual distance from the line to a target, at full scale."""
        return max(float(np.median(np.abs(self._misses(x)[self._weight > 0.0]))), self._jitter)

    def _misses(self, x: Floats) -> Floats:
        misses: Floats = np.einsum("kes,es->ks", self._shares, x[self.rails.spans]) - self._wanted
        return misses


def through(
    edges: Edges, laps: Sequence[Lap], leeway_m: float = 0.0, *, smoothing_m: float | None = None
) -> Spline:
    """The line through the mean of some laps. `smoothing_m` fixes L, for points without scatter.

    It first follows them as far as `leeway_m` over the edges, and is then eased back as a whole.
    Stopping it dead at an edge would leave a kink.
    """

    def closer(curve: Spline, length_m: float) -> tuple[Spline, float]:
        objective = Following(Rails(edges, curve), laps, length_m)
        objective.rails.keep_back(np.array([-leeway_m]))
        iterate, curve = solved(objective, Iterate(objective.start), ROUGH)
        return curve, objective.scatter_m(iterate.x)

    curve = smoothed_centre(edges)
    for length_m in APPROACH_M:
        curve, _ = closer(curve, length_m)
    length_m = smoothing_m or TIGHTEST_M
    for _ in range(MAX_ROUNDS):
        curve, scatter_m = closer(curve, length_m)
        wanted_m = min(NOISE_LENGTH_M * scatter_m**0.4, LOOSEST_M)
        if smoothing_m or wanted_m < SETTLED_GROWTH * length_m:
            break
        length_m = wanted_m
    return onto_road(edges, curve)


def _traces(rails: Rails, laps: Sequence[Lap]) -> list[Offsets]:
    reference = rails.reference
    distances_m = track_distances(rails.edges, reference)
    traces = []
    for lap in laps:
        t = abreast(reference, distances_m, lap.points, lap.s_m)
        offsets_m = left_of(reference, t, lap.points)
        t = t % reference.spans if reference.closed else t.clip(0, reference.spans)
        traces.append((_binned(t, t, reference), _binned(t, offsets_m, reference)))
    return traces


def _mean_of(traces: list[Offsets], reference: Spline) -> Offsets:
    period = reference.spans if reference.closed else None
    pooled = np.concatenate([t for t, _ in traces])
    places = _binned(pooled, pooled, reference)
    sums, counts = np.zeros((2, len(places)))
    for t, offsets_m in traces:
        around = np.concatenate([[t[-1] - (period or np.inf)], t, [t[0] + (period or np.inf)]])
        following = np.searchsorted(around, places)
        away = np.minimum(around[following] - places, places - around[following - 1])
        near = away <= REACH_GAPS * np.median(np.diff(t, append=t[-1] + 1.0))
        sums += near * np.interp(places, t, offsets_m, period=period)
        counts += near
    return places, sums / np.maximum(counts, 1.0)


def _bins(t: Floats, reference: Spline) -> Integers:
    return np.minimum(t * TARGETS_PER_SPAN, reference.spans * TARGETS_PER_SPAN - 1).astype(np.int64)


def _binned(t: Floats, values: Floats, reference: Spline) -> Floats:
    """The mean of the values in each bin that has any, in order along the reference."""
    bins = _bins(t, reference)
    counts = np.bincount(bins)
    return np.asarray(np.bincount(bins, values)[counts > 0] / counts[counts > 0])
