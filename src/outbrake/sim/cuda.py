"""Runs the world step on an NVIDIA GPU, a thread to each world. Needs the `cuda` extra."""

from typing import Any

import numpy as np
from numba import cuda

from outbrake.core.records import Table
from outbrake.core.signals import Controls
from outbrake.sim.state import Worlds
from outbrake.sim.step import step_worlds
from outbrake.sim.world import World

THREADS_PER_BLOCK = 64


def advance(worlds: Worlds, controls: Table[Controls], ticks: int) -> None:
    world = cuda.grid(1)
    if world < len(controls):
        for _ in range(ticks):
            step_worlds(worlds, controls, world, world + 1)


_launch = cuda.jit(advance)


def step_on_gpu(world: World, ticks: int = 1) -> None:
    """As `world.step`, for a world made with `lanes=1` so that no two threads share a block."""
    if world.state.vehicles.shape[1] != 1:
        raise ValueError("The GPU needs a World made with lanes=1.")
    host: Any = world.state
    device = Worlds(*(cuda.to_device(x) if isinstance(x, np.ndarray) else x for x in host))
    blocks = -(-len(world.controls) // THREADS_PER_BLOCK)
    _launch[blocks, THREADS_PER_BLOCK](device, cuda.to_device(world.controls), ticks)
    for name in "vehicles", "poses", "order":
        getattr(device, name).copy_to_host(getattr(host, name))
