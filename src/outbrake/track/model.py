"""A built track: its sectors, and the features that they refer to."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from outbrake.core.records import Array, Floats, new_records
from outbrake.track.outline import GridLayout, Outline
from outbrake.track.sector import CornerType, Gate, Obstacle, Sector
from outbrake.track.surfaces import Surface


@dataclass(frozen=True)
class Route:
    """A run of consecutive sectors. A stage has a straight apron before and after it."""

    kind: Literal["main", "pit", "apron"]
    first: int
    count: int


@dataclass(frozen=True)
class Corner:
    number: int  # from 1
    type: CornerType
    direction: Literal["left", "right"]
    start_m: float  # after `end_m` when the corner spans the start line
    apex_m: float
    end_m: float
    radius_m: float  # of the centre line, at its tightest
    angle_deg: float


@dataclass(frozen=True)
class Pose:
    """A marked spot on the track: a grid slot or a pit box."""

    x_m: float
    y_m: float
    heading_rad: float
    sector: int


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    closed: bool
    length_m: float  # of the main route's centre line, seen from above
    width_m: float  # median width of the road: the track's own scale
    sectors: Array[Sector]  # the main route first, from the start line
    routes: tuple[Route, ...]
    surfaces: dict[str, Surface]  # `Ground.surface` counts in this order
    obstacles: Array[Obstacle]
    corners: tuple[Corner, ...]
    splits_m: tuple[float, ...]  # where each timing split after the first begins
    pit_boxes: tuple[Pose, ...]
    # On each of `gates()`, m to each side that the outline's own edge leaves free; mostly infinite.
    clear_m: dict[str, Floats] = field(repr=False)
    outline: Outline = field(repr=False)  # what it was built from
    grid: GridLayout = field(default_factory=GridLayout)

    @property
    def main(self) -> Array[Sector]:
        return self.sectors[: self.routes[0].count]

    def gates(self, route: int = 0) -> Array[Gate]:
        """A route's gates: one more than its sectors, so a loop's last repeats its first."""
        run = self.routes[route]
        sectors = self.sectors[run.first : run.first + run.count]
        gates = new_records(Gate, run.count + 1)
        gates[:-1], gates[-1] = sectors["entry"], sectors["exit"][-1]
        return gates


def points_across(gates: Array[Gate], offset_m: Floats | float) -> Floats:
    """Rows of x, y at an offset to the left of the centre line on each gate."""
    return np.column_stack(
        [gates["x"] + gates["across_x"] * offset_m, gates["y"] + gates["across_y"] * offset_m]
    )
