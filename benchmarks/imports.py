"""How long tracks take to load: python benchmarks/imports.py [FOLDER [--drive]]

With a folder, times every track file in and below it; --drive also finds each one's line and laps
it. Without one, times long stages and refusals. Times are of the CPU, with libraries imported.
"""

import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from generated import lap_fault, over_edge_m
from PIL import Image

import outbrake
from outbrake.formats.tracks import READERS, read_outline
from outbrake.track.model import Track

WIDTH_M = 10.0  # for files that give none
CARS = {"rc": 3.0, "kart": 7.0, "gt": np.inf}  # by the widest road that each is given
METRES_PER_DEGREE = 111_320


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def loader(path: Path) -> Callable[[], Track]:
    has_width = np.isfinite(read_outline(path).width_left).any()
    return partial(outbrake.load_track, path, width_m=None if has_width else WIDTH_M)


def folder(root: Path, drive: bool) -> None:
    for path in sorted(root.rglob("*")):
        if not path.suffix or path.suffix.lower() not in READERS:
            continue
        print(f"{path.relative_to(root)!s:42}", end="")
        try:
            load = loader(path)
            track, taken = load(), seconds(load)
            print(f"{track.length_m:7.0f} m {taken:6.3f} s", end="")
            print(f"{taken * 5000 / track.length_m:7.2f} s per 5 km", end="")
            print(driven(track) if drive else "", flush=True)
        except outbrake.OutbrakeError as error:
            print(f" refused: {str(error).removeprefix(str(path)).lstrip(':, '):.70}")


def driven(track: Track) -> str:
    car = next(car for car, widest_m in CARS.items() if track.width_m <= widest_m)
    over_m = over_edge_m(track, outbrake.find_line(track, car), outbrake.load_envelope(car).width_m)
    return f"  {car:5}{100 * over_m:5.1f} cm over, {lap_fault(track, car) or 'clean'}"


def write_stages(root: Path, length_m: int) -> dict[str, Path]:
    """One winding road in each form."""
    s = np.arange(0, length_m, 5.0)
    ahead = np.exp(1j * (0.9 * np.sin(s / 70) + 0.5 * np.sin(s / 310)))
    centre = 5 * np.cumsum(ahead)
    noisy = centre + np.random.default_rng(1).normal(0, 1, (len(s), 2)) @ [1, 1j]
    tables = {"centre": centre, "left": centre + 5j * ahead, "recorded": noisy}
    for name, points in (tables | {"right": (centre - 5j * ahead)[::2]}).items():
        widths = [np.full(len(points), WIDTH_M)] * (name == "centre")
        np.savetxt(
            root / f"{name}.csv", np.column_stack([points.real, points.imag, *widths]), "%.3f"
        )
    degrees = (np.column_stack([noisy.real, noisy.imag]) / METRES_PER_DEGREE).round(8).tolist()
    (root / "road.geojson").write_text(json.dumps({"type": "LineString", "coordinates": degrees}))
    fixes = "".join(f'<trkpt lon="{x}" lat="{y}"/>\n' for x, y in degrees)
    (root / "road.gpx").write_text(f"<gpx><trk><trkseg>{fixes}</trkseg></trk></gpx>")
    names = "centre.csv", "left.csv", "recorded.csv", "road.geojson", "road.gpx"
    return {name: root / name for name in names}


def cost(path: Path) -> np.ndarray:
    load = loader(path)
    taken = seconds(load, repeats=4)
    tracemalloc.start()
    load()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([taken, peak / 1e6])


def long_stages(root: Path) -> None:
    short, long = (
        {name: cost(path) for name, path in write_stages(root, length_m).items()}
        for length_m in (20_000, 200_000)
    )
    for name, (taken, megabytes) in long.items():
        times, memory = long[name] / short[name]
        print(f"{name:14} 200 km: {taken:.2f} s, {megabytes:.0f} MB; ", end="")
        print(f"{times:.1f} times the time and {memory:.1f} times the memory of 20 km")


def refusals(root: Path) -> None:
    texts = {
        "bytes.csv": "0,0,5,5\n" * 9_000_000,
        "lines.csv": "0,0,5,5\n" * 7_000_000,
        "points.csv": "".join(f"{x},0,5,5\n" for x in range(255_000)),
        "points.geojson": json.dumps({"type": "LineString", "coordinates": [[7, 43]] * 251_000}),
        "points.gpx": "<gpx><rte>" + '<rtept lat="43" lon="7"/>' * 251_000 + "</rte></gpx>",
        "bytes.yaml": "1: [0, 0]\n" * 200_000,
        "pixels.yaml": "image: pixels.png\nresolution: 0.05",
        "speckled.yaml": "image: speckled.png\nresolution: 0.05",
    }
    Image.new("1", (12_000, 12_000)).save(root / "pixels.png")
    Image.fromarray(np.random.default_rng(1).random((4000, 4000)) < 0.5).save(root / "speckled.png")
    for name, text in texts.items():
        (root / name).write_text(text)
        started = time.process_time()
        try:
            outbrake.load_track(root / name, width_m=WIDTH_M)
            outcome = "NOT REFUSED"
        except outbrake.OutbrakeError as error:
            outcome = str(error).partition(": ")[2]
        print(f"{name:14} {time.process_time() - started:.2f} s  {outcome}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        folder(Path(sys.argv[1]), "--drive" in sys.argv)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            long_stages(Path(scratch))
            refusals(Path(scratch))
