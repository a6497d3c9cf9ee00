"""Each engine's axes, against Outbrake's x east, y north and z up."""

from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats


@dataclass(frozen=True)
class Axes:
    order: tuple[int, int, int]  # which of our axes each of theirs lies along
    signs: tuple[int, int, int]
    unit: str = "m"

    @property
    def per_metre(self) -> float:
        return {"m": 1.0, "cm": 100.0}[self.unit]

    def theirs(self, rows: Floats) -> Floats:
        return np.asarray(rows[:, self.order] * self.signs)

    def ours(self, rows: Floats) -> Floats:
        return np.asarray((rows * self.signs)[:, np.argsort(self.order)])


# A left-handed engine takes exactly one reflection, so that a track is not mirrored.
OUTBRAKE = Axes((0, 1, 2), (1, 1, 1))
Y_UP = Axes((0, 2, 1), (1, 1, -1))  # Godot and Assetto Corsa: right-handed
UNITY = Axes((0, 2, 1), (1, 1, 1))
UNREAL = Axes((0, 1, 2), (1, -1, 1), "cm")
