"""What the objectives share: derivatives by finite differences, and the limits on shape.

A span depends on four offsets, and for minimum time on the speeds at its two ends. A quantity is
held as [variant, span]: variant 0 is its value, and variant k is its value with entry k nudged.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from outbrake.core.records import Floats
from outbrake.line.interior_point import Limits, Problem
from outbrake.line.rails import NUDGE, Bounds, Rails

# The variant of a knot that each variant of a span sees, at the span's start and at its end.
KNOT_VARIANTS = np.array([[0, 1, 2, 3, 0, 4, 0], [0, 0, 1, 2, 3, 0, 4]])
OFFSET_REACH = 8.0  # m at full scale that a control point may slide in one step
LOCK_SHARE = 0.98  # of the steering lock, leaving room for curvature between knots
LOCK_GIVE = 1e-4  # the lock yields to the edges, where the road is too tight for the car


class Objective(Problem, Protocol):
    """A problem on rails, whose bounds are renewed as the line moves."""

    rails: Rails
    start: Floats

    def offsets(self, x: Floats) -> Floats: ...
    def renew(self, x: Floats, bounds: Bounds) -> None: ...


def at_ends(knots: NDArray[Any], entries: int) -> NDArray[Any]:
    """From [variant, knot] to [end, variant, span]."""
    starts, ends = KNOT_VARIANTS[:, : entries + 1]
    return np.stack([knots[starts, :-1], knots[ends, 1:]])


def derivatives(variants: Floats) -> Floats:
    """From [..., variant, span] to [..., entry, span]."""
    return (variants[..., 1:, :] - variants[..., :1, :]) * (1 / NUDGE)


def limits_of(variants: Floats, give: float) -> Limits:
    """The limits that [kind, variant, span] is at most zero."""
    return Limits(variants[:, 0], derivatives(variants), np.full((len(variants), 1), give))


def lock_limits(curvature: Floats, max_curvature: float) -> Limits:
    """The steering lock to the left and the right, from curvature as [variant, span]."""
    sides = np.array([1.0, -1.0] if np.isfinite(max_curvature) else [])[:, None, None]
    return limits_of(sides * curvature / (LOCK_SHARE * max_curvature) - 1.0, LOCK_GIVE)


def joined(parts: list[Limits], entries: int) -> Limits:
    """One set of limits. Those of a part with fewer entries depend on the first ones."""
    values = np.concatenate([part.values for part in parts])
    jacobian, kind = np.zeros((len(values), entries, values.shape[1])), 0
    for part in parts:
        kinds, used, _ = part.jacobian.shape
        jacobian[kind : kind + kinds, :used] = part.jacobian
        kind += kinds
    return Limits(values, jacobian, np.concatenate([part.give for part in parts]))
