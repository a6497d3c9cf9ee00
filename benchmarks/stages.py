"""How the time and memory of a line grow with a stage's length.

    python benchmarks/stages.py [METHOD]

Each stage is built and solved in a process of its own, after a short one has loaded the kernels.
"Extra" memory is the peak beyond what that short stage took.
"""

import multiprocessing
import resource
import sys
import time

import numpy as np

import outbrake
from outbrake.track.build import build_track
from outbrake.track.outline import Outline

LENGTHS_KM = (20, 200)
WAVES_M = (23, 37, 61, 97, 171, 313)  # over which each part of the heading turns by a radian
REPEATS = 3  # the quickest counts


def stage(length_km: float) -> Outline:
    s, random = np.arange(0.0, 1000 * length_km, 5.0), np.random.default_rng(1)
    heading = sum(0.3 * np.sin(s / wave + random.uniform(0, 6)) for wave in WAVES_M)
    points = np.cumsum(5 * np.exp(1j * heading))
    return Outline(np.column_stack([points.real, points.imag]), 4.0, 4.0, closed=False)


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # in kB on Linux


def measured(length_km: float, method: str) -> list[float]:
    outbrake.find_line(build_track(stage(1)), "rally", method)
    outline, before_mb, started = stage(length_km), peak_mb(), time.process_time()
    track = build_track(outline)
    built = time.process_time()
    outbrake.find_line(track, "rally", method)
    return [built - started, time.process_time() - built, peak_mb(), peak_mb() - before_mb]


def main(method: str = "min-time") -> None:
    print(f"{'':8}{'build s':>10}{'line s':>10}{'peak MB':>10}{'extra MB':>10}")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = [[pool.apply(measured, (km, method)) for km in LENGTHS_KM] for _ in range(REPEATS)]
    short, long = np.min(runs, axis=0)
    labels = [*(f"{km} km" for km in LENGTHS_KM), "ratio"]
    for label, row in zip(labels, (short, long, long / short), strict=True):
        print(f"{label:8}" + "".join(f"{value:10.2f}" for value in row))


if __name__ == "__main__":
    main(*sys.argv[1:])
