"""What damage and the shelter of another car, each from 0 to 1, do to a car."""

from outbrake.core.kernels import kernel


@kernel
def downforce_left(damage: float, shelter: float) -> float:
    return (1.0 - 0.3 * damage) * (1.0 - 0.1 * shelter)


@kernel
def drag_factor(damage: float, shelter: float) -> float:
    return (1.0 + 0.3 * damage) * (1.0 - 0.35 * shelter)


@kernel
def power_left(damage: float) -> float:
    return 1.0 - 0.2 * damage  # a wreck still drives
