"""Fits Outbrake's tyre to TORCS's: a Pacejka curve of combined slip, whose grip falls with load."""

import math
from typing import Any

import numpy as np

from outbrake.core.records import Floats
from outbrake.formats.torcs.params import Section
from outbrake.formats.torcs.surfaces import ASPHALT_FRICTION

SLIPS = np.linspace(0.0, 1.0, 1001)
NEARLY_PEAK = 0.97  # the curve's top is long and flat, so its shoulder stands for the peak
PEAK_SLIP_RANGE = (0.035, 0.17)  # the buggies peak later still, beyond what drivers here can steer
OPERATING_LOAD = 1.2  # times the static load: where the load factor is 1


def tyres_of(front: Section, rear: Section) -> dict[str, Any]:
    def mean(values: Any) -> Any:
        return np.mean([values(front), values(rear)], axis=0)

    curve = mean(_force_curve)
    peak = SLIPS[np.argmax(curve >= NEARLY_PEAK * curve.max())].clip(*PEAK_SLIP_RANGE)
    doubled = mean(lambda wheel: _load_factor(wheel, 2.0) / _load_factor(wheel, 1.0))
    return {
        "radius_m": mean(_radius),
        "wheel_inertia_kgm2": mean(lambda wheel: wheel.number("inertia", 1.5)),
        "grip_front": _grip(front),
        "grip_rear": _grip(rear),
        "load_sensitivity": np.clip(1.5 * (1 - doubled), 0.0, 0.3),  # the same at twice the load
        "peak_slip_angle_deg": math.degrees(math.asin(peak)),
        "peak_slip_ratio": peak,
        "sliding_grip": np.clip(curve[-1] / curve.max(), 0.3, 1.0),
        "loose_grip": 1.0,  # in TORCS, both of these belong to the surface alone
        "rolling_resistance": 0.0,
    }


def _radius(wheel: Section) -> float:
    wall = wheel.number("tire width", 0.145) * wheel.number("tire height-width ratio", 0.75)
    return wheel.number("rim diameter", 0.33) / 2 + wall


def _force_curve(wheel: Section) -> Floats:
    sliding = min(max(wheel.number("dynamic friction", 0.8), 0.1), 1.0)
    shape = 2 - 2 * math.asin(sliding) / math.pi
    bend = min(wheel.number("elasticity factor", 0.7), 1.0)
    slip = wheel.positive("stiffness", 30.0) / shape * SLIPS
    return np.asarray(np.sin(shape * np.arctan(slip * (1 - bend) + bend * np.arctan(slip))))


def _load_factor(wheel: Section, load: float) -> float:
    """At a multiple of the static load."""
    least = min(wheel.positive("load factor min", 0.8), 0.8)
    most = max(wheel.number("load factor max", 1.6), 1.6)
    return float(least + (most - least) * ((1 - least) / (most - least)) ** (load / OPERATING_LOAD))


def _grip(wheel: Section) -> float:
    camber_gain = 1 + 0.05 * math.sin(-18 * wheel.number("camber", 0.0))
    return ASPHALT_FRICTION * wheel.number("mu", 1.0) * _load_factor(wheel, 1.0) * camber_gain
