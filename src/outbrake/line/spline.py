"""Uniform cubic B-splines in the plane. Points are complex numbers, x + iy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outbrake.core.records import Floats, Integers

Points = NDArray[np.complex128]

# Row k holds the factors of t**k in the weights of a span's four control points.
BASIS = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
FITTING_ROUNDS = 12  # each leaves at most half of the distance from knots to points


@dataclass(frozen=True, eq=False)
class Spline:
    """Span j runs from t = j to j + 1, and is shaped by control points j to j + 3."""

    controls: Points  # a loop's wrap around; an open curve has one beyond each end
    closed: bool

    @property
    def spans(self) -> int:
        return len(self.controls) - (0 if self.closed else 3)

    @property
    def knots(self) -> Floats:
        """The parameters at which spans meet, with both ends."""
        return np.arange(self.spans + 1.0)

    def windows(self, size: int = 4) -> Integers:
        """Indices of control points, [size, n]: four for each span, or three for each knot."""
        return (np.arange(size)[:, None] + np.arange(self.spans + 4 - size)) % len(self.controls)

    def __call__(self, t: Floats, derivative: int = 0) -> Points:
        """A loop repeats, and an open curve carries on past its ends."""
        span = np.floor(t).astype(np.int64)
        if not self.closed:
            span = span.clip(0, self.spans - 1)
        first = self.controls.take(span, mode="wrap")
        point: Points = first if derivative == 0 else np.zeros_like(first)
        for index, weight in enumerate(weights(t - span, derivative)[1:], start=1):
            point = point + weight * (self.controls.take(span + index, mode="wrap") - first)
        return point


def weights(t: Floats, derivative: int = 0) -> Floats:
    """[4, ...]: how far a point at `t` within its span follows each control point."""
    factors = BASIS
    for _ in range(derivative):
        factors = factors[1:] * np.arange(1, len(factors))[:, None]
    result = np.zeros((4, *t.shape))
    for row in factors[::-1]:
        result *= t
        result += row.reshape(4, *[1] * t.ndim)
    return result


def padded(values: NDArray[Any], closed: bool) -> NDArray[Any]:
    """One more value at each end: round the loop, or straight on."""
    before = values[-1] if closed else 2 * values[0] - values[1]
    after = values[0] if closed else 2 * values[-1] - values[-2]
    return np.concatenate([[before], values, [after]])


def spline_near(points: Points, closed: bool) -> Spline:
    """The spline whose knots lie on smoothly spaced points, to within their roughness / 1000."""
    controls = points
    for _ in range(FITTING_ROUNDS):
        around = padded(controls, closed)
        controls = controls + 1.5 * (points - (around[:-2] + 4 * controls + around[2:]) / 6)
    return Spline(np.roll(controls, 1) if closed else padded(controls, closed), closed)


def curvature_of(velocity: Points, acceleration: Points) -> Floats:
    cross = velocity.real * acceleration.imag - velocity.imag * acceleration.real
    rate_squared = velocity.real**2 + velocity.imag**2
    curvature: Floats = cross / (rate_squared * np.sqrt(rate_squared))
    return curvature
