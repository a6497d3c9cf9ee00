"""Minimum-time lines for the point-mass car, scored by an outside judge and timed beside a peer.

    python benchmarks/lines.py TRACK_FOLDER JUDGE.py [--best LAPS.csv] [--peer NAME ...]

The folder holds centre-line CSV files. The judge is a module with `evaluate(line, track)`,
`resample(points)` and `Car`. LAPS.csv has the columns `track` and `minimum_time_lap_s`. `--peer`
also solves the named tracks with MLTS-point-mass (`pip install MLTS-point-mass`), which takes
minutes on a long circuit.

"warm" is the CPU time of a repeated `find_line`. "fresh" is that of the first one in a new process,
with the compiled kernels loaded from disk.
"""

import argparse
import contextlib
import csv
import importlib.util
import io
import multiprocessing
import sys
import time
from pathlib import Path
from types import ModuleType

import numpy as np

from outbrake.car.envelope import point_mass
from outbrake.core.records import Floats
from outbrake.formats.tracks import load_track
from outbrake.line.solve import find_line

DECIMALS = 7  # as in a line's CSV file
PEER_BLUR_M = 5.0
PEER_TOP_SPEED_MPS = 77.0  # just below where drag takes all of the car's power


def timed_line(file: Path) -> tuple[Floats, float, float]:
    """The line's points, the CPU seconds that it took, and the track's length."""
    track = load_track(file)
    started = time.process_time()
    path = find_line(track, point_mass()).path
    cpu_s = time.process_time() - started
    return np.column_stack([path.x_m, path.y_m]).round(DECIMALS), cpu_s, track.length_m


def timed_peer_line(rows: Floats, judge: ModuleType) -> tuple[Floats, float, str]:
    """MLTS-point-mass at its default settings, given the judge's own car."""
    from mlts_point_mass import MLTS

    track, car = peer_track(rows, judge), judge.Car()
    vehicle = {"W_total": car.width, "v_max": PEER_TOP_SPEED_MPS}
    started = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        solver = MLTS(track, vehicle, peer_envelope(judge))
        found = solver.solution(x0=[0, 0, 30, 0, 0], ipopt_options={"ipopt.print_level": 0})
    cpu_s = time.process_time() - started
    outcome = f"its own lap {found['time'][-1]:.3f} s, {found['status']}"
    return np.column_stack([found["x_trj"], found["y_trj"]])[:-1], cpu_s, outcome


def peer_track(rows: Floats, judge: ModuleType) -> object:
    """The peer needs a smooth centre line. The widths change so that the edges stay in place."""
    import pandas
    from scipy.ndimage import gaussian_filter1d

    points, _, step = judge.resample(rows[:, :2])
    rough = points[:, 0] + 1j * points[:, 1]
    centre, velocity, acceleration = (
        gaussian_filter1d(
            rough - rough.mean(), PEER_BLUR_M / step, 0, order, mode="wrap", truncate=8
        )
        for order in range(3)
    )
    centre += rough.mean()
    shift = ((centre - rough) * velocity.conj()).imag / np.abs(velocity)
    row_s = np.abs(np.diff(rows[:, 0] + 1j * rows[:, 1], append=complex(*rows[0, :2]))).cumsum()
    row_share, share = np.append(0, row_s[:-1]) / row_s[-1], np.arange(len(rough)) / len(rough)
    right, left = (np.interp(share, row_share, rows[:, k], period=1) for k in (2, 3))
    loop = np.arange(len(rough) + 1) % len(rough)
    return pandas.DataFrame(
        {
            "abscissa": np.append(0, np.abs(np.diff(centre[loop])).cumsum()),
            "curvature": ((acceleration * velocity.conj()).imag / np.abs(velocity) ** 3)[loop],
            "dir_mid_line": np.unwrap(np.angle(velocity[loop])),
            "x_mid_line": centre.real[loop],
            "y_mid_line": centre.imag[loop],
            "width_no_kerbs_L": (left - shift)[loop],
            "width_no_kerbs_R": (right + shift)[loop],
        }
    )


def peer_envelope(judge: ModuleType) -> dict[str, Floats]:
    car = judge.Car()
    speed, angle = np.meshgrid(np.linspace(4, 80, 20), np.linspace(-np.pi / 2, np.pi / 2, 61))
    push = np.minimum(car.grip * np.sin(angle), car.power / (car.mass * speed))
    along = push - car.drag / car.mass * speed**2
    return {"V": speed.ravel(), "ax": along.ravel(), "ay": car.grip * np.cos(angle).ravel()}


def imported(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(file.stem, file)
    if spec is None or spec.loader is None:
        raise SystemExit(f"{file}: is not a Python module.")
    module = sys.modules[file.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def best_laps(file: Path | None) -> dict[str, float]:
    rows = csv.DictReader(file.read_text().splitlines() if file else [])
    return {row["track"]: float(row["minimum_time_lap_s"]) for row in rows}


def report(file: Path, judge: ModuleType, best_s: float, with_peer: bool) -> None:
    rows = np.loadtxt(file, delimiter=",")
    points, warm_s, length_m = timed_line(file)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        _, fresh_s, _ = pool.apply(timed_line, (file,))
    score = judge.evaluate(points, rows)
    print(
        f"{file.stem:14}{score.lap_time:9.3f}{100 * (score.lap_time / best_s - 1):+11.3f}"
        f"{100 * score.violation:9.1f}{warm_s:8.3f}{fresh_s:9.3f}"
        f"{warm_s * 5000 / length_m:11.3f}{fresh_s * 5000 / length_m:12.3f}"
    )
    if with_peer:
        points, peer_s, outcome = timed_peer_line(rows, judge)
        score = judge.evaluate(points, rows)
        print(
            f"{'  MLTS':14}{score.lap_time:9.3f}{100 * (score.lap_time / best_s - 1):+11.3f}"
            f"{100 * score.violation:9.1f}{peer_s:8.1f}"
            f"   {peer_s / fresh_s:.0f} times fresh; {outcome}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("judge", type=Path)
    parser.add_argument("--best", type=Path)
    parser.add_argument("--peer", nargs="+", default=[])
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.csv"))
    if not files:
        parser.error(f"{arguments.folder} has no CSV files")
    if arguments.peer and importlib.util.find_spec("mlts_point_mass") is None:
        parser.error("--peer needs: pip install MLTS-point-mass")
    judge, best = imported(arguments.judge), best_laps(arguments.best)
    timed_line(files[0])  # compiles the kernels
    print("track             lap s  vs best %  over cm  warm s  fresh s  warm/5 km  fresh/5 km")
    for file in files:
        report(file, judge, best.get(file.stem, np.nan), file.stem in arguments.peer)


if __name__ == "__main__":
    main()
