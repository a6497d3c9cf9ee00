"""What every objective shares: derivatives by finite differences, and the limits on shape.

A span depends on four offsets, and for minimum time on the speeds at its two ends. A quantity is
held as [variant, span]: variant 0 is its value, and variant k is its value with entry k nudged.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outbrake.core.records import Floats
from outbrake.line.interior_point import Limits, Model
from outbrake.line.rails import NUDGE, Rails, Shape

# The variant of a knot that each variant of a span sees, at the span's start and at its end.
KNOT_VARIANTS = np.array([[0, 1, 2, 3, 0, 4, 0], [0, 0, 1, 2, 3, 0, 4]])
SHAPE_VARIANTS = np.array([0, 1, 2, 3, 0])  # a knot's fifth variant nudges its speed alone
OFFSET_REACH = 8.0  # m at full scale that a control point may slide in one step
LOCK_SHARE = 0.98  # of the steering lock, leaving room for curvature between knots
EDGE_GIVE = 1e-7
LOCK_GIVE = 1e-4  # the lock yields to the edges, where the road is too tight for the car
START_HEADING_RAD = 1e-3  # off the road's direction, which costs a stage's start as much as a span
FINISH_HEADING_RAD = 0.5  # likewise; a line that met the finish side-on could not slide along it
FINISH_STEEPNESS = 6  # power by which that cost grows, so that a slight angle is free


class Objective(ABC):
    """A problem for the interior-point solver whose unknowns are, or include, offsets on rails."""

    def __init__(self, rails: Rails) -> None:
        self.rails, self.car = rails, rails.edges.envelope
        self.closed = rails.reference.closed
        self.columns = rails.spans
        self.start = np.zeros(len(rails.slide))
        self.reach = np.full(len(rails.slide), OFFSET_REACH)

    @abstractmethod
    def model(self, x: Floats, multipliers: Floats | None) -> Model: ...

    def offsets(self, x: Floats) -> Floats:
        return x

    def renew(self, x: Floats) -> None:
        """Measure the track again from where the line now lies."""
        self._edge_jacobian, self._edge_bounds = self.rails.bounds(self.offsets(x))

    def shape_limits(self, x: Floats, shape: Shape) -> list[Limits]:
        """The edges, and the steering lock to the left and to the right."""
        moves = np.einsum("kes,es->ks", self._edge_jacobian, self.offsets(x)[self.rails.spans])
        limits = [Limits(moves - self._edge_bounds, self._edge_jacobian, EDGE_GIVE)]
        if np.isfinite(self.car.max_curvature):
            lock = at_ends(shape.curvature)[0] / (LOCK_SHARE * self.car.max_curvature)
            limits.append(limits_of(np.stack([lock - 1.0, -lock - 1.0]), LOCK_GIVE))
        return limits

    def end_headings(self, shape: Shape) -> Floats:
        """Residuals [0 or 1, variant, span] that point a stage's ends down the road."""
        first, last = SHAPE_VARIANTS[KNOT_VARIANTS[:, : len(self.columns) + 1]]
        residuals = np.zeros((0 if self.closed else 1, len(first), self.columns.shape[1]))
        gates = self.rails.slide[[1, -2]] / self.rails.scale
        start, finish = (shape.tangent[:, [0, -1]] * gates.conjugate()).real.T
        residuals[:, :, 0] = start[first] / START_HEADING_RAD
        residuals[:, :, -1] = (finish[last] / FINISH_HEADING_RAD) ** FINISH_STEEPNESS
        return residuals


def at_ends(knots: NDArray[Any]) -> NDArray[Any]:
    """From [variant, knot] to [end, variant, span]. Without a speed a knot has four variants."""
    starts_and_ends = np.lib.stride_tricks.sliding_window_view(knots, knots.shape[1] - 1, axis=1)
    return starts_and_ends[KNOT_VARIANTS[:, : 2 * len(knots) - 3], [[0], [1]]]


def derivatives(variants: Floats) -> Floats:
    """From [..., variant, span] to [..., entry, span]."""
    slopes = variants[..., 1:, :] - variants[..., :1, :]
    slopes *= 1 / NUDGE
    return slopes


def limits_of(variants: Floats, give: float) -> Limits:
    """The limits that [kind, variant, span] is at most zero."""
    return Limits(variants[:, 0], derivatives(variants), give)


def least_squares(residuals: Floats) -> tuple[Floats, Floats]:
    """The gradient and the Gauss-Newton bends of half the sum of [row, variant, span] squared."""
    bends = derivatives(residuals)
    return (residuals[:, :1] * bends).sum(axis=0), bends
