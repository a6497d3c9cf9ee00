"""What the writers need of a line beyond its own fields: heights, directions and room to spare."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Array, Floats, Integers
from outbrake.line.model import Line
from outbrake.track.curves import cross, dot, to_left
from outbrake.track.model import Track, points_across
from outbrake.track.road import SIDES
from outbrake.track.sector import Gate

EDGE_REACH = 1.5  # road widths along the track, within which an edge is sought beside a station
EDGE_TRIES = 61


@dataclass(frozen=True, eq=False)
class Stations:
    line: Line
    track: Track | None

    @property
    def road(self) -> Track:
        if self.track is None:
            raise OutbrakeError("This format holds the road's heights and edges. Pass track= too.")
        return self.track

    @property
    def s_m(self) -> Floats:
        return np.arange(len(self.line.speed_mps), dtype=float) * self.line.path.step_m

    @property
    def s_over_road_m(self) -> Floats:
        steps = np.linalg.norm(np.diff(self.xyz, axis=0), axis=1)
        return np.cumsum(np.insert(steps, 0, 0.0))

    @property
    def round_trip(self) -> Integers:
        """Station numbers that end, on a loop, with the first again."""
        count = len(self.line.speed_mps)
        return np.arange(count + self.line.path.closed) % count

    @property
    def xy(self) -> Floats:
        return np.column_stack([self.line.path.x_m, self.line.path.y_m])

    @cached_property
    def xyz(self) -> Floats:
        gates, path = self._gates, self.line.path
        tilt = sum(
            gates[f"slope_{axis}_{side}"] * gates[f"across_{axis}"] / 2
            for axis in "xy"
            for side in SIDES
        )
        centre, rise = (np.interp(path.track_s_m, gates["s"], m) for m in (gates["z"], tilt))
        return np.column_stack([self.xy, centre + rise * path.offset_m])

    @property
    def acceleration(self) -> Floats:
        """m/s², from each station to the next."""
        squares = self.line.speed_mps**2
        onward = np.diff(squares, append=squares[0 if self.line.path.closed else -1])
        return np.asarray(onward / (2 * self.line.path.step_m))

    @property
    def forward(self) -> Floats:
        return _unit(np.column_stack([self._ahead, self.line.path.climb]))

    @property
    def up(self) -> Floats:
        leftward = np.column_stack([to_left(self._ahead), self.line.path.bank])
        return _unit(np.cross(self.forward, leftward))

    def edge_m(self, side: str) -> Floats:
        """From each station to an edge of the road, square to the line."""
        gates, path, sign = self._gates, self.line.path, SIDES[side]
        edge = points_across(gates, sign * gates[f"edge_{side}"]) @ (1, 1j)
        tried = np.linspace(-EDGE_REACH, EDGE_REACH, EDGE_TRIES) * self.road.width_m
        s = path.track_s_m[:, None] + tried
        points = np.interp(s % self.road.length_m if path.closed else s, gates["s"], edge)
        reach = np.stack([points.real, points.imag], axis=-1) - self.xy[:, None]
        along, aside = dot(self._ahead[:, None], reach), sign * cross(self._ahead[:, None], reach)
        passes = (along[:, :-1] <= 0) & (along[:, 1:] > 0)
        share = -along[:, :-1] / np.where(passes, np.diff(along), 1.0)
        found = aside[:, :-1] + share * np.diff(aside)
        nearest = np.where(passes & (found > 0), found, np.inf).min(axis=1)
        # At a stage's ends the edge may stop short of being abreast.
        return np.where(np.isfinite(nearest), nearest, np.abs(aside[:, EDGE_TRIES // 2]))

    @cached_property
    def _gates(self) -> Array[Gate]:
        return self.road.gates()

    @property
    def _ahead(self) -> Floats:
        heading = self.line.path.heading_rad
        return np.column_stack([np.cos(heading), np.sin(heading)])


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
