"""The parts of a setup that evolve, each as a gene from 0 to 1."""

import numpy as np

from outbrake.bridges.torcs.garage import Garage, Setup
from outbrake.core.records import Floats

AXLES, SIDES = ("Front", "Rear"), ("Left", "Right")
MOST_RATE_CHANGE = 3.0  # times stock, for springs and dampers, whose limits are wider than any use
# Factors on the top gear's ratio, on first gear's, and on how the steps between them shrink.
GEARING_RANGES = np.log([(0.7, 1.45), (0.55, 1.2), (0.75, 1.3)])


def _pairs(part: str, name: str) -> list[tuple[str, ...]]:
    return [tuple(f"{axle} {side} {part}/{name}" for side in SIDES) for axle in AXLES]


def _axles(part: str, name: str) -> list[tuple[str, ...]]:
    return [(f"{axle} {part}/{name}",) for axle in AXLES]


# The settings that a gene moves together, and where an engineer would start it, if not at stock.
GENES: list[tuple[tuple[str, ...], float | None]] = [
    *((keys, None) for keys in _axles("Wing", "angle")),
    *((keys, 0.1) for keys in _pairs("Wheel", "ride height")),
    *((keys, 1.0) for keys in _pairs("Wheel", "stiffness")),
    *((keys, 0.0) for keys in _pairs("Wheel", "camber")),
    *((keys, None) for keys in _pairs("Suspension", "spring")),
    *((keys, None) for keys in _axles("Anti-Roll Bar", "spring")),
    *((keys, None) for keys in _axles("Differential", "max slip bias")),
    (("Brake System/front-rear brake repartition",), None),
    (("Brake System/max pressure",), None),
]


class Genes:
    """Those that this car's files allow, and then three for its gears."""

    def __init__(self, garage: Garage) -> None:
        self._garage = garage
        usable = [(keys, hunch) for keys, hunch in GENES if all(map(garage.is_adjustable, keys))]
        self._keys = [keys for keys, _ in usable]
        self._ranges = np.array([*(self._range(keys[0]) for keys in self._keys), *GEARING_RANGES])
        stock = [*(self._stock(keys[0]) for keys in self._keys), 0.0, 0.0, 0.0]
        self.stock = (stock - self._ranges[:, 0]) / np.ptp(self._ranges, axis=1)
        self.hunch = self.stock.copy()
        for gene, (_, hunch) in enumerate(usable):
            self.hunch[gene] = self.stock[gene] if hunch is None else hunch
        gears = (f"Gearbox/gears/{gear}/ratio" for gear in range(1, 10))
        self._gears = [key for key in gears if key in garage.allowed and self._stock(key) > 0]

    def _stock(self, key: str) -> float:
        return float(self._garage.allowed[key].stock)

    def _range(self, key: str) -> tuple[float, float]:
        low, high = self._garage.allowed[key].low, self._garage.allowed[key].high
        if "Suspension" in key:
            stock = self._stock(key)
            return max(low, stock / MOST_RATE_CHANGE), min(high, stock * MOST_RATE_CHANGE)
        return low, high

    def setup(self, genome: Floats) -> Setup:
        *values, top, first, progression = self._ranges[:, 0] + genome * np.ptp(
            self._ranges, axis=1
        )
        wanted = {key: x for keys, x in zip(self._keys, values, strict=True) for key in keys}
        wanted |= self._gearing(top, first, progression)
        return {key: self._legal(key, x) for key, x in wanted.items()}

    def _gearing(self, top: float, first: float, progression: float) -> dict[str, float]:
        """Stretches the stock gears, in logarithms. The final drive takes the top gear's change."""
        stock = np.log([self._stock(key) for key in self._gears])
        share = (stock[0] - stock) / max(stock[0] - stock[-1], 1e-9)
        lowest, highest = stock[0] + first, stock[-1] + top
        ratios = np.exp(lowest + (highest - lowest) * share.clip(0, 1) ** np.exp(progression))
        drives = [key for (key,) in _axles("Differential", "ratio") if self._is_driven(key)]
        final = {key: self._legal(key, self._stock(key) * np.exp(top)) for key in drives}
        change = final[drives[0]] / self._stock(drives[0]) if drives else 1.0
        gears = zip(self._gears, ratios / change, strict=True)
        return final | {key: ratio for key, ratio in gears if self._garage.is_adjustable(key)}

    def _is_driven(self, differential: str) -> bool:
        layout = self._garage.allowed["Drivetrain/type"].stock
        return layout == f"{differential[0]}WD" and self._garage.is_adjustable(differential)

    def _legal(self, key: str, value: float) -> float:
        """Within its limits, and to four figures in the unit that a saved setup shows."""
        allowance = self._garage.allowed[key]
        rounded = float(f"{value / allowance.scale:.4g}") * allowance.scale
        return allowance.nearest(rounded)
