"""The simulator's speed, beside TORCS: python benchmarks/simulator.py TRACK"""

import statistics
import sys
import time

import numpy as np
import torcs_peer

import outbrake
from outbrake.core.clock import CONTROL_HZ
from outbrake.track.model import Track

ROUNDS = 3
LEAST_VECTOR_GAIN = 2.0


def race_beside_torcs(track: Track) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        race = outbrake.run_race(track, cars=20, laps=3, threads=1)
        ours.append(race.car_seconds / race.sim_cpu_s)
        if torcs_peer.TORCS.exists():
            theirs.append(torcs_peer.car_seconds_per_cpu_second())
    print(f"20-car race, recorded: {statistics.median(ours):,.0f} car-seconds per CPU-second")
    if theirs:
        ratio = statistics.median(ours) / statistics.median(theirs)
        print(f"TORCS, 10 robots: {statistics.median(theirs):,.0f}; Outbrake is {ratio:.1f}x")
    else:
        print("TORCS is not installed: apt-get install torcs")


def stepping(track: Track, worlds: int, ticks: int, **options: int) -> float:
    """Car-seconds per second on the clock, for one car to a world."""
    world = outbrake.World(track, [outbrake.load_car()], worlds=worlds, **options)
    world.controls["gear"], world.controls["throttle"] = 1, 0.3
    world.step()
    started = time.perf_counter()
    for _ in range(150 // ticks):
        world.step(ticks)
    return worlds * 150 / CONTROL_HZ / (time.perf_counter() - started)


def many_worlds(track: Track) -> None:
    for worlds in 1, 1000, 100_000:
        one, two = (stepping(track, worlds, 5, threads=threads) for threads in (1, 2))
        print(f"World.step(5), {worlds:,} worlds: {one:,.0f} on one thread, {two:,.0f} on two")
    gain = stepping(track, 1000, 50, threads=1) / stepping(track, 1000, 50, threads=1, lanes=1)
    print(f"Eight lanes against one: {gain:.1f}x")
    if gain < LEAST_VECTOR_GAIN:
        sys.exit("The physics loop has stopped vectorising.")

    world = outbrake.World(track, [outbrake.load_car()], worlds=10_000, threads=1)
    angles = np.linspace(-np.pi / 2, np.pi / 2, 19)
    world.ranges(angles)
    started = time.perf_counter()
    world.ranges(angles)
    print(f"World.ranges, 19 rays: {(time.perf_counter() - started) / 10_000 * 1e9:.0f} ns a car")


if __name__ == "__main__":
    circuit = outbrake.load_track(sys.argv[1])
    race_beside_torcs(circuit)
    many_worlds(circuit)
