"""The tyre. Slip is measured so that grip peaks at 1, whichever way the tyre slips."""

from outbrake.core.kernels import kernel, single

TEMPERATURE_WINDOW = single(60.0)  # °C from its best at which a tyre has lost 5% of its grip


@kernel
def tyre_capacity(load: float, static_load: float, grip: float, sensitivity: float) -> float:
    """The most force in N that a tyre gives. Its friction falls as it is loaded."""
    return load * grip * (1.0 - 2.0 * sensitivity * (load - static_load) / (load + static_load))


@kernel
def force_per_slip(slip: float, sliding_grip: float) -> float:
    """Force, as a fraction of capacity, over slip: a parabola to the peak, then a slow fall."""
    spread = 1.0 + slip * slip
    sliding = (sliding_grip * spread + 2.0 * (1.0 - sliding_grip) * slip) / (spread * slip + 1e-9)
    return 2.0 - slip if slip < 1.0 else sliding


@kernel
def tyre_condition(degrees_from_best: float, wear: float) -> float:
    """Grip as a fraction of a new tyre's at its best temperature."""
    heat = degrees_from_best * degrees_from_best
    window = TEMPERATURE_WINDOW * TEMPERATURE_WINDOW
    return (1.0 - 0.1 * heat / (heat + window)) * (1.0 - wear * (0.03 + 0.09 * wear))
