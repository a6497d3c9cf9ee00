"""Our own drivers as opponents for SCR clients, and the recording of such a race."""

from typing import cast

import numpy as np

from outbrake.bridges.scr.protocol import MAX_DAMAGE
from outbrake.bridges.scr.settings import ScrRace, ServerSettings
from outbrake.bridges.scr.simulated import SimulatedRace
from outbrake.car.spec import Car
from outbrake.core.calls import bound
from outbrake.core.clock import CONTROL_HZ, TICK, TICKS_PER_DECISION
from outbrake.core.kernels import entry_point, single
from outbrake.core.records import Table, new_table
from outbrake.driver.memory import Knowledge, State
from outbrake.driver.step import drive
from outbrake.race.calibration import calibrate
from outbrake.race.loop import Seats
from outbrake.race.recording import FRAME_RATE_HZ, Frame, record_car, record_driver
from outbrake.race.results import CarResult, RaceResult
from outbrake.race.run import FIELD_SPREAD, MAX_FRAMES
from outbrake.race.session import Preparation, Session
from outbrake.race.timing import Progress
from outbrake.sim.senses import sense_world
from outbrake.sim.state import Worlds
from outbrake.sim.step import vehicle_of
from outbrake.track.model import Track

OPPONENT_COLOUR = "#9aa3ad"
CLIENT_COLOURS = (
    "#2f7fd6", "#e03c31", "#f2b01e", "#2fb36b", "#a55bd6",
    "#f07c24", "#22b8c9", "#e561a8", "#a3c928", "#8a5a35",
)  # fmt: skip


class AccompaniedRace(SimulatedRace):
    def __init__(self, track: Track, car: Car, settings: ServerSettings, *, record: bool) -> None:
        self.prepared = Preparation(track, car, lanes=settings.opponents > 0)
        levels = settings.level + np.linspace(0, FIELD_SPREAD, settings.opponents or 1)
        self._reference_lap_s, self._paces = calibrate(self.prepared, levels, exact=False)
        self._record = record
        super().__init__(track, car, settings)

    def line_up(self) -> None:
        super().line_up()
        world, cars, settings = self.world, len(self.grid), self.settings
        fuel = {name: world.get(name) for name in ("fuel", "fuel_per_joule")}
        seats = Session(self.prepared, world, self.laps, settings.seed).seats
        for name, full in fuel.items():  # clients expect a full tank
            world.set(name, full[:, : settings.clients], slice(settings.clients))
        self._seats = seats._replace(
            progress=cast(Table[Progress], np.asarray(self.desk.progress)[None]),
            lap_ends=self.desk.lap_ends[None],
        )
        seats.techniques["pace"][0, settings.clients :] = self._paces
        seats.memories["watching"] = -1
        # Rows that the race never reaches are never touched, and so take no memory.
        self._frames, self._rows = new_table(Frame, self._record * MAX_FRAMES // cars, cars), 0
        arguments = world.state, self.prepared.known, self._seats, settings.clients, self._frames
        self._drive_and_record = bound(drive_and_record, *arguments, then=(0,))

    def before_tick(self, tick: int) -> None:
        self._drive_and_record(tick)
        self._rows = tick // TICKS_PER_DECISION + 1

    def recording(self, race: ScrRace) -> RaceResult:
        body, origin, clients = self.car.body, self.track.sectors[0].entry, self.settings.clients
        results = tuple(
            CarResult(
                car=car + 1,
                driver=result.driver,
                colour=CLIENT_COLOURS[car] if car < clients else OPPONENT_COLOUR,
                grid=int(self.slot_of[car]) + 1,
                finished=result.finished,
                time_s=sum(result.lap_times_s) if result.finished else None,
                lap_times_s=result.lap_times_s,
                length_m=body.length_m,
                width_m=body.width_m,
                damage=result.damage / MAX_DAMAGE,
                off_track_s=int(self.desk.progress[car].off_track_ticks) / CONTROL_HZ,
            )
            for car, result in zip(self.finishing_order(), race.results, strict=True)
        )
        return RaceResult(
            track=self.track,
            car_name=self.car.name,
            outline_m=self.car.shape_m,
            laps=self.laps,
            seed=self.settings.seed,
            line=self.prepared.line,
            grid=self.grid,
            reference_lap_s=self._reference_lap_s,
            results=results,
            car_seconds=len(results) * self._rows / FRAME_RATE_HZ,
            sim_cpu_s=race.wall_s,
            origin_m=(float(origin.x), float(origin.y)),
            frames=self._frames[: self._rows],
        )


@entry_point
def drive_and_record(
    worlds: Worlds, known: Knowledge, seats: Seats, clients: int, frames: Table[Frame], tick: int
) -> None:
    """Drive every car after the clients', and fill `frames` as far as it has rows."""
    row, phase = divmod(tick, TICKS_PER_DECISION)
    sense_world(worlds, 0, seats.senses[0], phase == 0)
    origin = worlds.sectors[0].entry
    for car in range(len(worlds.powertrains)):
        memory, senses, controls = (
            seats.memories[0, car],
            seats.senses[0, car],
            seats.controls[0, car],
        )
        pose, progress = worlds.poses[0, car], seats.progress[0, car]
        if car >= clients:
            memory.stopping = pose.ghost and not known.closed
            drive(known, seats.techniques[0, car], memory, senses, controls, TICK)
        if pose.ghost:
            memory.state = State.FINISHED
        if phase == 0 and row < len(frames):
            frame = frames[row, car]
            record_car(frame, senses, vehicle_of(worlds, pose), origin.x, origin.y)
            record_driver(frame, memory, controls)
            frame.distance = single(progress.distance)
            frame.lap = min(progress.laps_done + 1, seats.lap_ends.shape[2])
