"""Lines evolved in the simulator, against the lines that they start from.

    python benchmarks/search.py TRACK ... [--car CAR] [--seed N] [--generations N]

A lap is the mean over eight seeds that no search uses, and shows as nan if the car left the road on
any of them. A search's time includes finding its starting lines, and is given as CPU and wall time.
"""

import argparse
import time

import numpy as np

import outbrake
from outbrake.car.spec import Car
from outbrake.line.model import Line
from outbrake.race.lines import raced_line
from outbrake.race.session import Preparation
from outbrake.track.model import Track
from outbrake.tuning.trials import driven_lap_s

RIVALS = {"genetic": "blend", "refined": "min-time"}


def driven(track: Track, car: Car, choice: str | Line) -> float:
    prepared = Preparation(track, car, lanes=False, line=raced_line(track, car, choice))
    return driven_lap_s(prepared) or np.nan


def measured(track: Track, car: Car, method: str, options: argparse.Namespace) -> list[float]:
    rival_s = driven(track, car, RIVALS[method])
    started = time.process_time()
    line = outbrake.find_line(
        track, car, method, seed=options.seed, generations=options.generations
    )
    cpu_s = time.process_time() - started
    lap_s = driven(track, car, line)
    return [rival_s, lap_s, rival_s - lap_s, cpu_s, line.solve_time_s]


def show(name: str, row: list[float]) -> None:
    print(f"{name:22.22}" + "".join(f"{value:9.3f}" for value in row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tracks", nargs="+")
    parser.add_argument("--car", default="gt")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--generations", type=int)
    options = parser.parse_args()
    car = outbrake.load_car(options.car)
    names = [name for new, old in RIVALS.items() for name in (old, new, "gain", "CPU s", "wall s")]
    print(" " * 22 + "".join(f"{name:>9}" for name in names))
    rows = []
    for name in options.tracks:
        track = outbrake.load_track(name)
        rows.append([value for method in RIVALS for value in measured(track, car, method, options)])
        show(name, rows[-1])
    for label, summary in ("mean", np.mean), ("least", np.min), ("most", np.max):
        show(label, summary(rows, axis=0))


if __name__ == "__main__":
    main()
