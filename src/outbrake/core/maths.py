"""Small numerical kernels."""

from outbrake.core.kernels import kernel, single

GRAVITY = single(9.81)  # m/s²


@kernel
def clamp(value: float, low: float, high: float) -> float:
    raised = value if value > low else low  # NaN becomes `low`
    return raised if raised < high else high


@kernel
def lesser(first: float, second: float) -> float:
    """`min` as a single instruction, which vectorises."""
    return first if first < second else second


@kernel
def greater(first: float, second: float) -> float:
    """`max` as a single instruction, which vectorises."""
    return first if first > second else second


@kernel
def lerp(start: float, end: float, fraction: float) -> float:
    return start + (end - start) * fraction
