"""The simulator's entry points. Each works on worlds `first` up to `last`."""

import numpy as np
from numpy.typing import NDArray

from outbrake.core.kernels import entry_point
from outbrake.core.records import Array, Table
from outbrake.core.signals import Controls, Senses
from outbrake.sensing.ranges import Ray, range_cars, range_edges, range_obstacles
from outbrake.sim.senses import sense_world
from outbrake.sim.state import Worlds
from outbrake.sim.step import step_worlds


@entry_point
def advance(first: int, last: int, worlds: Worlds, controls: Table[Controls], ticks: int) -> None:
    for _ in range(ticks):
        step_worlds(worlds, controls, first, last)


@entry_point
def sense(first: int, last: int, worlds: Worlds, senses: Table[Senses]) -> None:
    for world in range(first, last):
        sense_world(worlds, world, senses[world], True)


@entry_point
def find_ranges(
    first: int,
    last: int,
    worlds: Worlds,
    rays: Array[Ray],
    reach: float,
    see_cars: bool,
    ranges: NDArray[np.float32],
) -> None:
    for world in range(first, last):
        poses = worlds.poses[world]
        for car in range(len(poses)):
            range_edges(poses[car], worlds.sectors, rays, reach, ranges[world, car])
            range_obstacles(poses[car], worlds.obstacles, rays, ranges[world, car])
            if see_cars:
                range_cars(poses, car, worlds.lap_length, rays, reach, ranges[world, car])
