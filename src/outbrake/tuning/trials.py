"""Sends the real driver out alone on many lines at once, and times each part of the lap.

A trial is what sets a race's reference lap: two laps from pole, of which the second is timed, or
one run of a stage. Without some variation, every trial of one line would be the same to the last
bit, and a search could profit from luck that no race would repeat. That variation is a `Day`.
"""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from outbrake.core.clock import CONTROL_HZ
from outbrake.core.records import Floats, new_table
from outbrake.driver.plan import Plan
from outbrake.line.path import scale_of
from outbrake.race.session import Preparation, Session
from outbrake.sim.world import WHEELS, World
from outbrake.track.grid import grid_slots
from outbrake.tuning.trial_loop import Split, Trials, run_trials

A = TypeVar("A")
B = TypeVar("B")

SPLIT_M = 15.0  # at full scale
TIME_ALLOWED = 1.6  # times the planned laps
LAUNCH_S = 15.0  # allowed on top of that
GRIP_SPREAD = 0.01  # to each side
PACE_SPREAD = 0.01  # below the best
WARMTH_SPREAD_C = 5.0  # to each side
TEST_SEEDS = range(1, 9)  # searches draw their days from a stream of their own


@dataclass(frozen=True)
class Day:
    grip: float = 1.0  # of the tyres, unknown to the driver
    pace: float = 1.0  # of the driver
    warmth_c: float = 0.0  # of the tyres at the start, above the usual

    @staticmethod
    def drawn(random: np.random.Generator) -> "Day":
        grip, pace, warmth = random.uniform(-1.0, 1.0, 3)
        return Day(1 + GRIP_SPREAD * grip, 1 - PACE_SPREAD * abs(pace), WARMTH_SPREAD_C * warmth)


@dataclass(frozen=True, eq=False)
class Outcome:
    """By [plan, day], and then by split of the lap. A time is NaN if the car did not get there."""

    lap_s: Floats
    on_road: NDArray[np.bool_]  # it finished, and its centre never passed an edge on any lap
    split_s: Floats
    overhang: Floats  # car widths past an edge, on the worst lap
    damage: Floats  # taken there, on all laps


class ProvingGround:
    def __init__(self, prepared: Preparation, threads: int | None = None) -> None:
        self.prepared, self.threads = prepared, threads or os.cpu_count() or 1
        track, body = prepared.track, prepared.car.body
        self.splits = math.ceil(track.length_m / (SPLIT_M * scale_of(track, prepared.envelope)))
        self._laps = 2 if track.closed else 1
        self._pole = grid_slots(track, 1, body.length_m, body.width_m)

    def each(self, work: Callable[[A], B], items: Iterable[A]) -> list[B]:
        """Share out the work that goes with trials, such as making their plans."""
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, items))

    def drive(self, plans: Sequence[Plan], days: Sequence[Day]) -> Outcome:
        """Drive every plan on every day."""
        session = self._session([*days] * len(plans))
        ends = np.cumsum([0, *map(len, plans)])
        trials = Trials(
            plans=cast(Plan, np.concatenate(cast(list[Floats], plans))),
            plan_rows=np.column_stack([ends[:-1], ends[1:]]).repeat(len(days), axis=0),
            splits=new_table(Split, len(plans) * len(days), self._laps * self.splits),
            done=np.zeros(len(plans) * len(days), np.int64),
            track_length=float(self.prepared.track.length_m),
        )
        trials.splits["left_at"] = np.nan
        limit_s = TIME_ALLOWED * self._laps * self.prepared.line.lap_time_s + LAUNCH_S
        arguments = session.world.state, self.prepared.known, session.seats, trials
        session.world.run(run_trials, *arguments, math.ceil(limit_s * CONTROL_HZ))

        shape = len(plans), len(days)
        by_lap = *shape, self._laps, self.splits
        lap_s = session.lap_times_s[:, 0, -1].reshape(shape)
        off_road = session.seats.progress["off_track_ticks"].reshape(shape) > 0
        damage = np.diff(np.maximum.accumulate(trials.splits["damage"], axis=1), prepend=0.0)
        return Outcome(
            lap_s=lap_s,
            on_road=~(off_road | np.isnan(lap_s)),
            split_s=np.diff(trials.splits["left_at"], prepend=0.0).reshape(by_lap)[:, :, -1],
            overhang=trials.splits["overhang"].reshape(by_lap).max(axis=2),
            damage=damage.reshape(by_lap).sum(axis=2),
        )

    def _session(self, days: Sequence[Day]) -> Session:
        track, car = self.prepared.track, self.prepared.car
        world = World(track, [car], worlds=len(days), spots=self._pole, threads=self.threads)
        session = Session(self.prepared, world, self._laps)
        session.seats.techniques["pace"][:, 0] = [day.pace for day in days]
        for field in "chassis.front.grip", "chassis.rear.grip":
            world.set(field, world.get(field) * [[day.grip] for day in days])
        for field in (f"{wheel}.temperature" for wheel in WHEELS):
            world.set(field, world.get(field) + np.array([[day.warmth_c] for day in days]))
        return session


def driven_lap_s(
    prepared: Preparation, seeds: Iterable[int] = TEST_SEEDS, threads: int | None = None
) -> float | None:
    """The mean lap on the prepared line, or None if the car left the road on any seed's day."""
    days = [Day.drawn(np.random.default_rng(seed)) for seed in seeds]
    outcome = ProvingGround(prepared, threads).drive([prepared.known.plan], days)
    return float(outcome.lap_s.mean()) if outcome.on_road.all() else None
