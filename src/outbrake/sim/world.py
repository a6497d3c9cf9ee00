"""The simulator as Python sees it."""

import functools
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outbrake.car.chassis import chassis_of, powertrain_of
from outbrake.car.spec import Car
from outbrake.core.clock import CONTROL_HZ, PHYSICS_HZ
from outbrake.core.errors import OutbrakeError
from outbrake.core.kernels import single
from outbrake.core.lanes import CPU_LANES, new_blocks
from outbrake.core.maths import GRAVITY
from outbrake.core.records import Table, new_records, new_table
from outbrake.core.signals import Controls, Senses
from outbrake.sensing.pose import Pose
from outbrake.sensing.ranges import Ray
from outbrake.sim import entry
from outbrake.sim.state import Vehicle, Worlds
from outbrake.track.grid import grid_slots
from outbrake.track.locate import locate, slope_at
from outbrake.track.model import Pose as Spot
from outbrake.track.model import Track

WHEELS = ("front_left", "front_right", "rear_left", "rear_right")
MAX_CARS = 4_000_000  # in all worlds together; each takes about 1.3 kB
CARS_PER_TASK = 256  # so many stay in a core's cache through all the ticks of one call
BLANKET_SHORTFALL_C = 15.0  # tyres start this far below their best temperature
JOULES_PER_KWH = 3.6e6


class World:
    """One or many copies of a track, each holding the same cars, stepped together.

    Fill `controls`, call `step`, then read `senses()`. Both are indexed by [world, car].
    """

    def __init__(
        self,
        track: Track,
        cars: Sequence[Car],
        *,
        worlds: int = 1,
        spots: Sequence[Spot] | None = None,
        threads: int | None = None,
        substeps: int = PHYSICS_HZ // CONTROL_HZ,
        lanes: int = CPU_LANES,
    ) -> None:
        count = worlds * len(cars)
        if worlds < 1 or not 1 <= count <= MAX_CARS:
            raise OutbrakeError(f"A simulation holds from 1 to {MAX_CARS:,} cars, not {count:,}.")
        if substeps < PHYSICS_HZ // CONTROL_HZ:
            raise OutbrakeError(f"Physics needs at least {PHYSICS_HZ // CONTROL_HZ} substeps.")
        if spots and len(spots) != len(cars):
            raise OutbrakeError(f"{len(cars)} cars need as many spots, not {len(spots)}.")
        self.track, self.cars = track, tuple(cars)
        self.threads = threads or os.cpu_count() or 1
        self._controls = new_table(Controls, worlds, len(cars))
        self._senses = new_table(Senses, worlds, len(cars))
        self.state = Worlds(
            sectors=track.sectors,
            obstacles=track.obstacles,
            powertrains=np.array([powertrain_of(car) for car in cars]),
            vehicles=new_blocks(Vehicle, count, lanes),
            poses=new_table(Pose, worlds, len(cars)),
            order=new_table(int, worlds, len(cars)),
            lap_length=single(track.length_m if track.closed else np.inf),
            substeps=substeps,
        )
        self._build_cars()
        length, width = np.max([(car.body.length_m, car.body.width_m) for car in cars], axis=0)
        for car, spot in enumerate(spots or grid_slots(track, len(cars), length, width)):
            self.place(car, spot)

    @property
    def controls(self) -> Table[Controls]:
        return self._controls

    @controls.setter
    def controls(self, controls: Table[Controls]) -> None:
        self._controls[:] = controls  # kernels do not check sizes, so the array itself must stay

    def _build_cars(self) -> None:
        poses, vehicles = self.state.poses, self.state.vehicles
        index = np.arange(math.prod(poses.shape)).reshape(poses.shape)
        poses["block"], poses["lane"] = np.divmod(index, vehicles.shape[1])
        poses["half_length"] = [car.body.length_m / 2 for car in self.cars]
        poses["half_width"] = [car.body.width_m / 2 for car in self.cars]
        # Spare lanes get cars too, so that their arithmetic stays finite.
        models = np.array([_new_vehicle(car) for car in self.cars])
        vehicles[:] = np.resize(models, vehicles.shape)

    def place(self, car: int, spot: Spot, speed_mps: float = 0.0) -> None:
        """Put a car of every world on a spot, rolling straight ahead in neutral."""
        if not np.isfinite([spot.x_m, spot.y_m, spot.heading_rad, speed_mps]).all():
            raise OutbrakeError(f"A car cannot be placed at {spot}, at {speed_mps} m/s.")
        if not 0 <= spot.sector < len(self.track.sectors):
            raise OutbrakeError(f"{self.track.name} has no sector {spot.sector}.")
        pose = self.state.poses[0, car]
        pose.x, pose.y, pose.place.sector = spot.x_m, spot.y_m, spot.sector
        pose.forward_x, pose.forward_y = math.cos(spot.heading_rad), math.sin(spot.heading_rad)
        pose.velocity_x, pose.velocity_y = pose.forward_x * speed_mps, pose.forward_y * speed_mps
        locate(pose.place, self.track.sectors, pose.x, pose.y)
        poses = self.state.poses
        for field in ("x", "y", "place", "forward_x", "forward_y", "velocity_x", "velocity_y"):
            poses[field][:, car] = poses[field][0, car]
        self.state.order[:] = np.argsort(poses["place"]["s"], axis=1, kind="stable")

        slope = slope_at(self.track.sectors[pose.place.sector], pose.place.along, pose.place.offset)
        motion = {"speed": speed_mps, "side_speed": 0, "yaw_rate": 0, "gear": 0, "ratio": 0}
        motion |= {f"{wheel}.speed": speed_mps for wheel in WHEELS}
        for field, value in {**motion, "slope_x": slope[0], "slope_y": slope[1]}.items():
            self.set(field, value, car)

    def get(self, field: str) -> NDArray[Any]:
        """A field of `sim.state.Vehicle`, such as "fuel" or "rear_left.wear", by [world, car]."""
        poses = self.state.poses
        return np.asarray(self._column(field)[poses["block"], poses["lane"]])

    def set(self, field: str, value: ArrayLike, car: int | slice = slice(None)) -> None:
        poses = self.state.poses
        self._column(field)[poses["block"][:, car], poses["lane"][:, car]] = value

    def _column(self, field: str) -> NDArray[Any]:
        outer, *inner = field.split(".")
        column = self.state.vehicles[outer]
        for name in inner:
            column = column[name]
        return column

    def step(self, ticks: int = 1) -> None:
        """Advance by ticks of 1/50 s, holding `controls`."""
        self.run(entry.advance, self.state, self.controls, int(ticks))

    def senses(self) -> Table[Senses]:
        """What each driver can know now. The next call overwrites the same array."""
        self.run(entry.sense, self.state, self._senses)
        return self._senses

    def ranges(
        self, angles_rad: ArrayLike, reach_m: float = 200.0, *, see_cars: bool = True
    ) -> NDArray[np.float32]:
        """Metres to the road's edge, an obstacle or a car, by [world, car, ray]."""
        angles = np.atleast_1d(np.asarray(angles_rad, float)) % math.tau
        if angles.ndim != 1 or not np.isfinite(angles).all():
            raise OutbrakeError("Range finders need a list of finite angles.")
        angles, as_given = np.unique(angles, return_inverse=True)
        rays = new_records(Ray, len(angles))
        rays["ahead"], rays["aside"] = np.cos(angles), np.sin(angles)
        ranges = np.empty((*self.controls.shape, len(rays)), np.float32)
        self.run(entry.find_ranges, self.state, rays, np.float32(reach_m), bool(see_cars), ranges)
        return ranges[..., as_given]

    def run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Call `kernel(first, last, *arguments)` over all worlds, shared out among the threads."""
        worlds, cars = self.controls.shape
        lanes = self.state.vehicles.shape[1]
        whole_blocks = lanes // math.gcd(lanes, cars)  # worlds; no two tasks may share a block
        size = min(CARS_PER_TASK // cars, -(-worlds // self.threads))
        size = max(1, -(-size // whole_blocks)) * whole_blocks
        tasks = range(0, worlds, size)
        threads = min(self.threads, len(tasks))

        def work(thread: int) -> None:
            for first in tasks[thread::threads]:
                kernel(first, min(first + size, worlds), *arguments)

        others = [_pool(os.getpid()).submit(work, thread) for thread in range(1, threads)]
        try:
            work(0)
        finally:
            for other in others:
                other.result()


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads outlast a call, as a step can be quicker than starting one. A fork gets its own."""
    return ThreadPoolExecutor(os.cpu_count())


def _new_vehicle(car: Car) -> Vehicle:
    vehicle = new_records(Vehicle, 1)[0]
    vehicle.chassis = chassis_of(car)
    vehicle.engine_speed = vehicle.chassis.idle
    vehicle.press = GRAVITY
    vehicle.fuel = car.engine.tank_kg
    if car.engine.tank_kg:
        vehicle.fuel_per_joule = car.engine.fuel_kg_per_kwh / JOULES_PER_KWH
    for name in WHEELS:
        wheel = getattr(vehicle, name)
        wheel.ground_grip = 1.0
        wheel.temperature = car.tyres.best_temperature_c - BLANKET_SHORTFALL_C
    return vehicle
