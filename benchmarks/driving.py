"""How fast and how cleanly the AI drives: python benchmarks/driving.py FOLDER_OF_TUM_TRACKS"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import outbrake
from outbrake.track.build import build_track
from outbrake.track.model import Track
from outbrake.track.outline import Outline

CARS = ("gt", "formula", "touring")


def both_ways(path: Path) -> Iterator[Track]:
    yield outbrake.load_track(path)
    rows = np.loadtxt(path, delimiter=",")[::-1]
    yield build_track(Outline(rows[:, :2], rows[:, 2], rows[:, 3], name=f"{path.stem} reversed"))


def alone(paths: list[Path]) -> None:
    print("Alone, 5 laps: the slowest flying lap over the minimum-time lap, in %; * left the road")
    gaps, off_track_s = [], 0.0
    for track in (track for path in paths for track in both_ways(path)):
        print(f"{track.name:24}", end="")
        for car in CARS:
            (result,) = outbrake.run_race(track, car, cars=1, laps=5, record=False).results
            slowest = max(result.lap_times_s[1:]) if result.finished else np.inf
            gaps.append(100 * (slowest / outbrake.find_line(track, car).lap_time_s - 1))
            off_track_s += result.off_track_s
            print(f"{car:>9} {gaps[-1]:5.2f}{'*' if result.off_track_s else ' '}", end="")
        print()
    print(f"mean {np.mean(gaps):.2f}%, worst {max(gaps):.2f}%, off the road {off_track_s:.2f} s\n")


def in_traffic(paths: list[Path], seeds: int = 3) -> None:
    print(f"20 cars, 3 laps, {seeds} seeds, grid fastest first and reversed")
    for car in CARS:
        for grid in "fastest-first", "reversed":
            races = [
                outbrake.run_race(path, car, seed=seed, grid=grid, record=False)
                for path in paths
                for seed in range(1, seeds + 1)
            ]
            results = [result for race in races for result in race.results]
            finished = sum(result.finished for result in results)
            damaged = np.mean([result.damage > 0.01 for result in results])
            off_road = np.mean([result.off_track_s > 0 for result in results])
            last_laps = [
                result.lap_times_s[-1] / race.reference_lap_s
                for race in races
                for result in race.results
            ]
            print(
                f"{car:8} {grid:14} {finished} of {len(results)} finish; {damaged:.1%} take over "
                f"1% damage; {off_road:.1%} leave the road; median last lap "
                f"{np.median(last_laps):.1%}"
            )


if __name__ == "__main__":
    tracks = sorted(Path(sys.argv[1]).glob("*.csv"))
    alone(tracks)
    in_traffic(tracks)
