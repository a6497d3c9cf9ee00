"""Angles without library calls, which are slow and stop a loop from vectorising."""

import math

from outbrake.core.kernels import kernel


@kernel
def small_rotation(angle: float) -> tuple[float, float]:
    """Cosine and sine, within 0.001 up to 0.9 rad."""
    squared = angle * angle
    return (
        1.0 - squared * (0.5 - squared * 0.0416667),
        angle * (1.0 - squared * (0.1666667 - squared * 0.0083333)),
    )


@kernel
def arctan(ratio: float) -> float:
    """Within 0.005 rad up to 45 degrees, and 0.07 rad beyond."""
    return 3.0 * ratio / (1.0 + 2.0 * math.sqrt(1.0 + ratio * ratio))
