"""The inner loop for lone cars that each have a plan of their own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outbrake.core.clock import CONTROL_HZ, TICK, TICKS_PER_DECISION
from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.records import Array, Double, Integers, Table
from outbrake.driver.memory import Knowledge
from outbrake.driver.plan import Plan
from outbrake.driver.step import drive
from outbrake.race.loop import Seats
from outbrake.race.timing import keep_time
from outbrake.sensing.pose import Pose
from outbrake.sim.senses import sense_world
from outbrake.sim.state import Worlds
from outbrake.sim.step import step_worlds, vehicle_of
from outbrake.track.locate import edges_at


class Split:
    """A car's way through one of the equal parts into which its laps are cut."""

    left_at: Double  # s since the lights; NaN until it has
    overhang: Double  # the most that its side was past an edge, in car widths
    damage: Double  # in all, by then


class Trials(NamedTuple):
    plans: Plan  # one after another
    plan_rows: Integers  # [world, first or end]
    splits: Table[Split]  # [world, split], through all the laps
    done: NDArray[np.int64]  # splits, by world
    track_length: float  # m


@entry_point
def run_trials(
    first: int,
    last: int,
    worlds: Worlds,
    known: Knowledge,
    seats: Seats,
    trials: Trials,
    ticks: int,
) -> None:
    """Drive until every car has finished, or for `ticks`."""
    for tick in range(ticks):
        running = False
        for world in range(first, last):
            if worlds.poses[world, 0].ghost:
                continue
            running = True
            sense_world(worlds, world, seats.senses[world], tick % TICKS_PER_DECISION == 0)
            plan = trials.plans[trials.plan_rows[world, 0] : trials.plan_rows[world, 1]]
            drive(
                Knowledge(plan, known.profile, known.track_length, known.closed),
                seats.techniques[world, 0],
                seats.memories[world, 0],
                seats.senses[world, 0],
                seats.controls[world, 0],
                TICK,
            )
        if not running:
            break
        step_worlds(worlds, seats.controls, first, last)
        for world in range(first, last):
            if not worlds.poses[world, 0].ghost:
                _time_car(worlds, seats, trials, world, tick)


@double_kernel
def _time_car(worlds: Worlds, seats: Seats, trials: Trials, world: int, tick: int) -> None:
    pose, progress, splits = worlds.poses[world, 0], seats.progress[world, 0], trials.splits[world]
    before, lap_ends = progress.distance, seats.lap_ends[world, 0]
    keep_time(
        progress, pose, worlds.sectors[pose.place.sector], trials.track_length, tick, lap_ends
    )
    done = trials.done[world]
    if done < len(splits):
        _note_trouble(splits, done, worlds, pose)
    while done < len(splits):
        end = (done + 1) * len(lap_ends) / len(splits) * trials.track_length
        if progress.distance < end:
            break
        splits[done].left_at = (tick + (end - before) / (progress.distance - before)) / CONTROL_HZ
        done += 1
    trials.done[world] = done


@double_kernel
def _note_trouble(splits: Array[Split], index: int, worlds: Worlds, pose: Pose) -> None:
    left, right = edges_at(worlds.sectors[pose.place.sector], pose.place.along)
    past = max(pose.place.offset - left, -right - pose.place.offset) + pose.half_width
    splits[index].overhang = max(splits[index].overhang, 0.5 * past / pose.half_width)
    splits[index].damage = vehicle_of(worlds, pose).damage
