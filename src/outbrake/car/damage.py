"""What damage, from 0 to 1, costs a car. A wreck still drives, slowly."""

from outbrake.core.kernels import kernel


@kernel
def downforce_left(damage: float) -> float:
    return 1.0 - 0.3 * damage


@kernel
def drag_factor(damage: float) -> float:
    return 1.0 + 0.3 * damage


@kernel
def power_left(damage: float) -> float:
    return 1.0 - 0.2 * damage
