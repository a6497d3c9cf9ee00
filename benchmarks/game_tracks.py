"""Imports and laps every installed TORCS track, then any files given.

python benchmarks/game_tracks.py [FILE ...]
"""

import sys
import time
from pathlib import Path

import numpy as np

import outbrake
from outbrake.formats.torcs.install import installed

KART_TRACK_M = 1000


def measure(path: Path) -> tuple[float, float, float, float]:
    """CPU seconds to import 5 km, metres over an edge, seconds off the road in 3 laps, damage."""
    outbrake.load_track(path)  # imports its reader
    started = time.process_time()
    track = outbrake.load_track(path)
    import_s = (time.process_time() - started) * 5000 / track.length_m
    is_loose = (track.main["road"]["loose"] > 0.5).mean() > 0.2
    car = "rally" if is_loose else "kart" if track.length_m < KART_TRACK_M else "gt"
    (result,) = outbrake.run_race(track, car, cars=1, laps=3, record=False).results
    line, gates = outbrake.find_line(track, car).path, track.gates()
    over_m = result.width_m / 2 + max(
        (sign * line.offset_m - np.interp(line.track_s_m, gates["s"], gates[edge])).max()
        for sign, edge in ((1, "edge_left"), (-1, "edge_right"))
    )
    figures = import_s, over_m, result.off_track_s if result.finished else np.inf, result.damage
    print(f"{path.stem:20}{car:6}", *(f"{figure:9.3f}" for figure in figures), flush=True)
    return figures


if __name__ == "__main__":
    print(f"{'':26} s per 5km    over m     off s    damage")
    rows = [measure(path) for path in [*installed("track").values(), *map(Path, sys.argv[1:])]]
    print(f"{f'worst of {len(rows)}':26}", *(f"{worst:9.3f}" for worst in np.max(rows, axis=0)))
