"""The race's inner loop: sense, drive, step, time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outbrake.core.clock import TICK, TICKS_PER_DECISION
from outbrake.core.kernels import entry_point, kernel, single
from outbrake.core.records import Table
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Knowledge, Memory, State, Technique
from outbrake.driver.step import drive
from outbrake.race.recording import Frame, record_car, record_driver
from outbrake.race.timing import Progress, keep_time
from outbrake.sim.senses import sense_world
from outbrake.sim.state import Worlds
from outbrake.sim.step import step_worlds, vehicle_of


class Seats(NamedTuple):
    """All by [world, car]."""

    techniques: Table[Technique]
    memories: Table[Memory]
    senses: Table[Senses]
    controls: Table[Controls]
    progress: Table[Progress]
    lap_ends: NDArray[np.float64]  # s since the lights, by [world, car, lap]


@entry_point
def run_frames(
    first: int,
    last: int,
    worlds: Worlds,
    known: Knowledge,
    seats: Seats,
    track_length: float,
    first_frame: int,
    frame_count: int,
    frames: Table[Frame],
    tape: Table[Controls],
) -> None:
    """Run tenths of a second. World 0 fills `frames` and `tape` as far as they have rows."""
    cars = len(worlds.powertrains)
    for step in range(frame_count * TICKS_PER_DECISION):
        frame, phase = divmod(step, TICKS_PER_DECISION)
        for world in range(first, last):
            sense_world(worlds, world, seats.senses[world], phase == 0)
            for car in range(cars):
                _drive_car(worlds, known, seats, world, car)
        if first == 0 and phase == 0 and frame < len(frames):
            for car in range(cars):
                _record(frames[frame, car], worlds, seats, car)
        if first == 0 and step < len(tape):
            for car in range(cars):
                tape[step, car] = seats.controls[0, car]
        step_worlds(worlds, seats.controls, first, last)
        for world in range(first, last):
            for car in range(cars):
                pose = worlds.poses[world, car]
                keep_time(
                    seats.progress[world, car],
                    pose,
                    worlds.sectors[pose.place.sector],
                    track_length,
                    first_frame * TICKS_PER_DECISION + step,
                    seats.lap_ends[world, car],
                )


@kernel
def _drive_car(worlds: Worlds, known: Knowledge, seats: Seats, world: int, car: int) -> None:
    memory, senses = seats.memories[world, car], seats.senses[world, car]
    technique, controls = seats.techniques[world, car], seats.controls[world, car]
    finished = worlds.poses[world, car].ghost
    memory.stopping = finished and not known.closed
    drive(known, technique, memory, senses, controls, TICK)
    if finished:
        memory.state = State.FINISHED
    else:
        seats.progress[world, car].damage = senses.damage


@kernel
def _record(frame: Frame, worlds: Worlds, seats: Seats, car: int) -> None:
    origin = worlds.sectors[0].entry
    vehicle = vehicle_of(worlds, worlds.poses[0, car])
    record_car(frame, seats.senses[0, car], vehicle, origin.x, origin.y)
    record_driver(frame, seats.memories[0, car], seats.controls[0, car])
    progress = seats.progress[0, car]
    frame.distance = single(progress.distance)
    frame.lap = min(progress.laps_done + 1, seats.lap_ends.shape[2])
