"""Lines and laps on generated tracks: python benchmarks/generated.py [TRACKS [DRIVEN [FIRST_SEED]]]

Each track gets a minimum-time line, and the first DRIVEN are lapped too. Cars take turns, each on
a track of its own scale. Exits with status 1 on any failure.
"""

import sys
import time

import numpy as np
import shapely
from scipy.interpolate import CubicSpline

import outbrake
from outbrake.line.model import Line
from outbrake.track.model import Track, points_across

SCALES = {"gt": 1.0, "formula": 1.0, "touring": 1.0, "rally": 1.0, "kart": 0.6, "rc": 0.15}
ALLOWED = 0.015  # car widths over an edge: 3 cm for a car 2 m wide
CHECKS_PER_STATION = 4


def over_edge_m(track: Track, line: Line, car_width_m: float) -> float:
    """The most that the car, a disc, is beyond an edge, measured without the solver's own code."""
    gates, xy = track.gates(), np.column_stack([line.path.x_m, line.path.y_m])
    xy = np.vstack([xy, xy[:1]]) if track.closed else xy
    spline = CubicSpline(range(len(xy)), xy, bc_type="periodic" if track.closed else "not-a-knot")
    points = shapely.points(spline(np.arange(0.1, len(xy) - 1, 1 / CHECKS_PER_STATION)))
    left = points_across(gates, gates["edge_left"])
    right = points_across(gates, -gates["edge_right"])
    corners = np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1)
    road = shapely.union_all(shapely.convex_hull(shapely.multipoints(corners)))
    shapely.prepare(road)
    # A stage's boundary includes its ends, and at a crossover the edges include the other road's.
    clear = np.maximum(
        _distances(points, [left, right]),
        _distances(points, map(shapely.get_coordinates, shapely.get_parts(road.boundary))),
    )
    return float(car_width_m / 2 - np.where(shapely.intersects(road, points), clear, -clear).min())


def _distances(points, polylines) -> np.ndarray:
    pieces = np.vstack([np.stack([line[:-1], line[1:]], axis=1) for line in polylines])
    tree = shapely.STRtree(shapely.linestrings(pieces))
    return tree.query_nearest(points, return_distance=True, all_matches=False)[1]


def lap_fault(track: Track, car: str) -> str:
    """What went wrong in two laps alone, if anything."""
    (result,) = outbrake.run_race(track, car, cars=1, laps=2, record=False).results
    if result.finished and not result.off_track_s and not result.damage:
        return ""
    ending = "finished" if result.finished else "did not finish"
    return f"{ending}, {result.off_track_s:.2f} s off the road, {result.damage:.1%} damage"


def main(tracks: int = 1000, driven: int = 120, first: int = 0) -> bool:
    failed, illegal, unclean, worst, started = 0, 0, 0, -np.inf, time.process_time()
    for seed in range(first, first + tracks):
        car = list(SCALES)[seed % len(SCALES)]
        name, width_m = f"random:{seed} --scale {SCALES[car]}", outbrake.load_envelope(car).width_m
        try:
            track = outbrake.load_track(f"random:{seed}", scale=SCALES[car])
            over = over_edge_m(track, outbrake.find_line(track, car), width_m) / width_m
            fault = lap_fault(track, car) if seed < first + driven else ""
        except outbrake.OutbrakeError as error:
            failed += 1
            print(f"{name} --car {car}: {error}", flush=True)
            continue
        worst, illegal, unclean = (
            max(worst, over),
            illegal + (over > ALLOWED),
            unclean + bool(fault),
        )
        if fault or over > ALLOWED:
            print(f"{name} --car {car}: {100 * over * width_m:.1f} cm over. {fault}", flush=True)
    print(
        f"{tracks} tracks: {failed} failures, {illegal} lines over an edge (the worst by "
        f"{200 * worst:.2f} cm, scaled to a 2 m car); {unclean} of {min(driven, tracks)} not "
        f"lapped cleanly; {time.process_time() - started:.0f} s of CPU"
    )
    return not (failed or illegal or unclean)


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
