"""Packs a recording's channels for the replay page; `web/unpack.js` is the inverse.

A channel is rounded to whole steps, laid out car by car, differenced along time, zigzag coded so
that small changes of either sign have empty high bytes, split into byte planes and deflated.
"""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outbrake.core.records import Table
from outbrake.race.recording import Frame

POSITION_STEPS_PER_CAR_LENGTH = 1000
MAX_STEPS = 2**31 - 1


@dataclass(frozen=True)
class Coding:
    step: float  # in the channel's own unit; a coarser step makes a smaller file
    differences: int = 1  # 2 suits a channel whose rate of change is smooth


@dataclass(frozen=True)
class PackedChannel:
    name: str
    coding: Coding
    bytes_each: int
    deflated: bytes


def codings(car_length_m: float) -> dict[str, Coding]:
    """The channels that the page shows. Lengths are scaled so that a model car is as smooth."""
    position_m = car_length_m / POSITION_STEPS_PER_CAR_LENGTH
    return {
        "x": Coding(position_m, differences=2),
        "y": Coding(position_m, differences=2),
        "distance": Coding(2 * position_m, differences=2),
        "heading": Coding(0.002),
        "speed": Coding(0.05),
        "long_accel": Coding(0.2),
        "lateral_accel": Coding(0.2),
        "steer": Coding(0.005),
        "throttle": Coding(0.02),
        "brake": Coding(0.02),
        "rpm": Coding(25.0),
        "slip": Coding(0.1),
        "tyre_temperature": Coding(0.5),
        "tyre_wear": Coding(0.002),
        "fuel": Coding(0.01),
        "damage": Coding(0.002),
        "target_speed": Coding(0.1),
        "shift": Coding(10 * position_m),
        "look_ahead": Coding(20 * position_m),
        "gear": Coding(1),
        "lap": Coding(1),
        "state": Coding(1),
        "watching": Coding(1),
    }


def packed_channels(frames: Table[Frame], car_length_m: float) -> Iterator[PackedChannel]:
    """One channel at a time, so that a long race is never copied whole."""
    for name, coding in codings(car_length_m).items():
        values = frames[name].astype(np.float64)
        if name == "heading":
            values -= math.tau * np.rint(values / math.tau)
        steps = _whole_steps(values, coding.step)
        yield PackedChannel(name, coding, steps.itemsize, _deflated(steps, coding.differences))


def _whole_steps(values: NDArray[np.float64], step: float) -> NDArray[Any]:
    """[car, frame] in the narrowest signed integers that hold them."""
    steps = np.rint(values / step)
    steps[~np.isfinite(steps)] = 0
    np.clip(steps, -MAX_STEPS, MAX_STEPS, out=steps)
    narrowest = np.min_scalar_type(-int(np.abs(steps).max()) - 1)
    return np.ascontiguousarray(steps.T, narrowest.newbyteorder("<"))


def _deflated(steps: NDArray[Any], differences: int) -> bytes:
    changes = steps.ravel()
    for _ in range(differences):  # overflow wraps round, and wraps back when the page sums
        changes = np.diff(changes, prepend=changes.dtype.type(0))
    zigzag = (changes << 1) ^ (changes >> (8 * changes.itemsize - 1))
    planes = zigzag.view(np.uint8).reshape(-1, changes.itemsize).T
    # Differences rarely repeat in longer patterns, so searching for those only costs time.
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    return deflater.compress(planes.tobytes()) + deflater.flush()
