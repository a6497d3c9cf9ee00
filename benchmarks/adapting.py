"""The pilot in cars that it does not know: python benchmarks/adapting.py TRACK..."""

import sys
from pathlib import Path

import numpy as np

import outbrake
from outbrake.pilot.explorer import Explorer
from outbrake.pilot.pilot import Pilot

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from outside import SURPRISES, drive_laps, informed_lap_s, surprised

CARS = ("gt", "formula", "touring")


def main(sources: list[str]) -> None:
    print("Percent slower than a driver who knows the car; * left the road")
    print(f"{'':28}", *(f"{name:>11}" for name in [*SURPRISES, "identified"]))
    gaps, off_road = [], 0
    for track in map(outbrake.load_track, sources):
        for car in map(outbrake.load_car, CARS):
            runs = []
            for surprise in SURPRISES:
                real, delay_ticks = surprised(car, surprise)
                laps, off_s = drive_laps(Pilot(track, car), real, 10, delay_ticks=delay_ticks)
                runs.append((laps[-1] / informed_lap_s(track, real, 10), off_s))
            explorer = Explorer(track, car.body.length_m, car.body.width_m)
            drive_laps(explorer, car, 100, seconds=126)
            laps, off_s = drive_laps(Pilot(track, explorer.car), car, 3)
            runs.append((laps[-1] / informed_lap_s(track, car, 3), off_s))
            gaps.append([100 * ratio - 100 for ratio, _ in runs])
            off_road += sum(off_s > 0 for _, off_s in runs)
            cells = (f"{100 * ratio - 100:10.2f}{'*' if off_s else ' '}" for ratio, off_s in runs)
            print(f"{track.name:18} {car.name:9}", *cells, flush=True)
    print(f"{'worst':28}", *(f"{gap:10.2f} " for gap in np.max(gaps, axis=0)))
    print(f"{off_road} of {np.size(gaps)} runs left the road")


if __name__ == "__main__":
    main(sys.argv[1:])
