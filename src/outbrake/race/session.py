"""Drivers seated in a world, run until they finish."""

import math
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from outbrake.car.envelope import Envelope
from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.clock import TICKS_PER_DECISION
from outbrake.core.kernels import single
from outbrake.core.records import Table, new_table
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Knowledge, Memory, new_techniques
from outbrake.driver.plan import plan_along, ways_for
from outbrake.driver.profile import profile_of
from outbrake.line.model import Line
from outbrake.race.loop import Seats, run_frames
from outbrake.race.recording import FRAME_RATE_HZ, Frame
from outbrake.race.timing import Progress
from outbrake.sim.world import JOULES_PER_KWH, World
from outbrake.track.model import Track

FUEL_RESERVE = 1.1  # times what a race at full power all the way would burn
FRAMES_PER_CALL = 50  # between looks at who has finished


class Preparation:
    """What drivers work out before they go out in a car on a track."""

    def __init__(
        self, track: Track, car: Car, *, lanes: bool = True, line: Line | None = None
    ) -> None:
        self.track, self.car = track, car
        self.envelope: Envelope = envelope_of(car)
        self.ways = ways_for(track, self.envelope, lanes=lanes, line=line)
        self.line, plan = self.ways.line, plan_along(self.ways, self.envelope)
        profile = np.array([profile_of(car, self.envelope)])
        self.known = Knowledge(plan, profile, single(track.length_m), track.closed)

    def fuel_kg(self, laps: int) -> float:
        engine = self.car.engine
        watts = max(np.multiply(engine.rpm, engine.torque_nm)) * math.tau / 60
        seconds = (laps + 0.25) * self.line.lap_time_s + 20
        return float(FUEL_RESERVE * watts * seconds * engine.fuel_kg_per_kwh / JOULES_PER_KWH)


class Session:
    """Set `seats.techniques` as wanted, then `run`."""

    def __init__(self, prepared: Preparation, world: World, laps: int, seed: int = 1) -> None:
        self.prepared, self.world = prepared, world
        self.frames_run, self.cpu_s = 0, 0.0
        shape = world.controls.shape
        self.seats = Seats(
            techniques=new_techniques(*shape),
            memories=new_table(Memory, *shape),
            senses=new_table(Senses, *shape),
            controls=world.controls,
            progress=new_table(Progress, *shape),
            lap_ends=np.full((*shape, laps), np.nan),
        )
        self.seats.memories["seed"] = np.random.default_rng(seed).integers(2**31, size=shape)
        track, s = prepared.track, world.state.poses["place"]["s"]
        self.seats.progress["crossings"] = -1 if track.closed else 0
        self.seats.progress["distance"] = s - track.length_m * track.closed
        self._fuel(prepared.fuel_kg(laps), prepared.car.engine.tank_kg)

    def _fuel(self, needed_kg: float, tank_kg: float) -> None:
        """There are no pit stops, so a race longer than a tank burns its fuel more slowly."""
        if tank_kg and needed_kg:
            self.world.set("fuel", min(needed_kg, tank_kg))
            thrift = min(1.0, tank_kg / needed_kg)
            self.world.set("fuel_per_joule", self.world.get("fuel_per_joule") * thrift)

    @property
    def lap_times_s(self) -> NDArray[np.float64]:
        """By [world, car, lap]; NaN for a lap not completed."""
        return np.diff(self.seats.lap_ends, prepend=0.0)

    def run(
        self,
        time_limit_s: float,
        frames: Table[Frame] | None = None,
        tape: Table[Controls] | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        """Race until all have finished or time is up, recording world 0 if given room to."""
        cars = self.world.controls.shape[1]
        frames = new_table(Frame, 0, cars) if frames is None else frames
        tape = new_table(Controls, 0, cars) if tape is None else tape
        length = self.prepared.track.length_m
        limit = math.ceil(time_limit_s * FRAME_RATE_HZ)
        while self.frames_run < limit and not self.world.state.poses["ghost"].all():
            done, count = self.frames_run, min(FRAMES_PER_CALL, limit - self.frames_run)
            arguments = self.world.state, self.prepared.known, self.seats, float(length), done
            records = frames[done:], tape[done * TICKS_PER_DECISION :]
            if done == 0:
                run_frames(0, 0, *arguments, 0, *records)  # compiles, outside the timing
            started = time.process_time()
            self.world.run(run_frames, *arguments, count, *records)
            self.cpu_s += time.process_time() - started
            self.frames_run += count
            if progress:
                distance = self.seats.progress["distance"].min()
                progress(float(distance / length / self.seats.lap_ends.shape[2]))
