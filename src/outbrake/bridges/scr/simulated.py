"""A race in our own simulator, with SCR clients in its first cars."""

import time
from collections.abc import Callable

import numpy as np

from outbrake.bridges.scr.ports import Ports
from outbrake.bridges.scr.protocol import MAX_DAMAGE, Action, Readings
from outbrake.bridges.scr.sensors import Sensors, aim
from outbrake.bridges.scr.settings import ScrCar, ServerSettings
from outbrake.bridges.scr.text import MAX_DATAGRAM, groups_of
from outbrake.bridges.scr.tick import Desk, Seat, run_tick
from outbrake.car.spec import Car
from outbrake.core.calls import bound
from outbrake.core.clock import CONTROL_HZ
from outbrake.core.records import Array, new_records
from outbrake.race.names import driver_name
from outbrake.race.timing import Progress
from outbrake.sim.world import World
from outbrake.track.grid import grid_slots
from outbrake.track.model import Track

COUNTDOWN_TICKS = CONTROL_HZ - 1
RIDE_HEIGHT = 0.05  # car widths; TORCS measures `z` with the car's ground clearance


class SimulatedRace:
    """Clients start behind any other cars, in the order of their ports."""

    def __init__(self, track: Track, car: Car, settings: ServerSettings) -> None:
        self.track, self.car, self.settings = track, car, settings
        self.laps = settings.laps if track.closed else 1
        count = settings.clients + settings.opponents
        self.grid = grid_slots(track, count, car.body.length_m, car.body.width_m)
        self.slot_of = np.roll(np.arange(count), settings.clients)
        self.ticks, self.wall_s = 0, 0.0
        self.line_up()
        self.ticker(new_records(Action, settings.clients))  # compiles

    def ticker(self, actions: Array[Action]) -> Callable[[int], int]:
        world, length = self.world, float(self.track.length_m)
        return bound(run_tick, world.state, world.controls, actions, self.desk, length, then=(0,))

    def line_up(self) -> None:
        track, cars, clients = self.track, len(self.grid), self.settings.clients
        spots = [self.grid[slot] for slot in self.slot_of]
        self.world = World(track, [self.car] * cars, spots=spots, threads=1)
        self.world.controls["brake"] = 1.0
        readings = new_records(Readings, clients)
        self.desk = desk = Desk(
            progress=new_records(Progress, cars),
            lap_ends=np.full((cars, self.laps), np.nan),
            seats=new_records(Seat, clients),
            sensors=new_records(Sensors, clients),
            readings=readings,
            values=np.asarray(readings).view(np.float64).reshape(clients, -1),
            groups=groups_of(Readings),
            frames=np.zeros((clients, MAX_DATAGRAM), np.uint8),
        )
        poses, body = self.world.state.poses[0], self.car.body
        desk.progress["crossings"] = -1 if track.closed else 0
        desk.progress["distance"] = poses["place"]["s"] - track.length_m * track.closed
        desk.seats["wheel_radius"] = self.car.tyres.radius_m
        desk.seats["height"] = body.cg_height_m + RIDE_HEIGHT * body.width_m
        desk.sensors["pose"], desk.sensors["noisy"] = poses[:clients], self.settings.noise

    def run(self, ports: Ports, restarts: int) -> bool:
        """Race from the grid until every client's race is over, or else one calls a restart."""
        self.line_up()
        ports.gather()
        for index, port in enumerate(ports.all):
            self.desk.sensors[index].seed = self.settings.seed_for(index, restarts)
            aim(self.desk.sensors[index], port.angles_deg)
        run_up_to = self.ticker(ports.actions)
        buffers = list(enumerate(row.data for row in self.desk.frames))
        lengths = self.desk.seats["frame_length"].data
        tick, released, everyone = -COUNTDOWN_TICKS, 0, (1 << len(buffers)) - 1
        started = time.perf_counter()
        while released != everyone:
            if tick > 0:
                self.before_tick(tick - 1)
            over = run_up_to(tick)
            frames = [text[: lengths[index]] for index, text in buffers]
            if not ports.exchange(frames, tick / CONTROL_HZ):
                return False
            if over != released:
                released = over
                for index in range(len(buffers)):
                    if over >> index & 1:
                        ports.release(index)
            tick += 1
        self.ticks, self.wall_s = tick + COUNTDOWN_TICKS, time.perf_counter() - started
        self._run_out(run_up_to, tick)
        return True

    def before_tick(self, tick: int) -> None:
        """For a race with more in it than clients."""

    def _run_out(self, run_up_to: Callable[[int], int], tick: int) -> None:
        """Let any other cars finish."""
        while not self.world.state.poses["ghost"].all():
            self.before_tick(tick - 1)
            run_up_to(tick)
            tick += 1

    def finishing_order(self) -> list[int]:
        flags = np.nan_to_num(self.desk.lap_ends[:, -1], nan=np.inf)
        return [int(car) for car in np.lexsort((-self.desk.progress["distance"], flags))]

    def result_of(self, car: int, ports: Ports) -> ScrCar:
        port = ports.all[car] if car < len(ports.all) else None
        done = self.desk.progress[car].laps_done
        return ScrCar(
            driver=f"SCR {car + 1}" if port else driver_name(car - len(ports.all)),
            port=port.number if port else None,
            finished=done == self.laps,
            lap_times_s=tuple(np.diff(self.desk.lap_ends[car, :done], prepend=0.0).tolist()),
            damage=int(self.world.get("damage")[0, car] * MAX_DAMAGE),
            late_ticks=port.late_ticks if port else 0,
        )
