"""What the road asks of a car's tyres, and how much they can give there.

With plan speed v, climb a, bank b and W = sqrt(1 + a² + b²), the speed over the surface is
V = v sqrt(1 + a²), and the accelerations in the road's own frame are

    press  = (g + v² dip) / W
    across = (v² (curvature W² + dip b) + g b) / (W sqrt(1 + a²))
    along  = dV/dt + g a / sqrt(1 + a²) + drag(V) + rolling_resistance press
             + cornering_drag across² / lateral

The speed profile calls these kernels one station at a time, and the optimiser on whole arrays.
"""

from typing import Any

import numpy as np

from outbrake.core.kernels import double_kernel

Number = Any  # a float in a kernel, or an array of them from Python

GRAVITY = 9.81  # m/s²
MIN_LOAD = 0.05  # share of its load on the flat that a car must keep over a crest


@double_kernel
def demands(
    speed_squared: Number, curvature: Number, climb: Number, bank: Number, dip: Number
) -> tuple[Number, Number]:
    """The accelerations (across, press) at a speed over the surface."""
    stretch_squared = 1.0 + climb * climb
    tilt_squared = stretch_squared + bank * bank
    plan_squared = speed_squared / stretch_squared
    turning = plan_squared * (curvature * tilt_squared + dip * bank) + GRAVITY * bank
    return (
        turning / np.sqrt(tilt_squared * stretch_squared),
        (GRAVITY + plan_squared * dip) / np.sqrt(tilt_squared),
    )


@double_kernel
def road_resistance(press: Number, climb: Number, rolling_resistance: Number) -> Number:
    return GRAVITY * climb / np.sqrt(1.0 + climb * climb) + rolling_resistance * press


@double_kernel
def car_resistance(drag: Number, across: Number, lateral: Number, cornering_drag: float) -> Number:
    return drag + cornering_drag * across * across / lateral


@double_kernel
def relative_load(speed_squared: Number, press: Number, downforce: float) -> Number:
    """The load on the tyres as a multiple of their load on the flat at the same speed."""
    return (press + downforce * speed_squared) / (GRAVITY + downforce * speed_squared)


@double_kernel
def with_less_grip(grip: Number, falloff: float) -> Number:
    """The further factor on braking or traction, as load transfer shrinks with the grip."""
    return 1.0 - falloff * (1.0 - np.minimum(grip, 1.0))


@double_kernel
def tyre_scale(grip: Number, load: Number, load_exponent: float) -> Number:
    """The factor on the envelope's three tyre limits."""
    return grip * np.maximum(load, 0.5 * MIN_LOAD) ** load_exponent
