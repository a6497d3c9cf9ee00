"""Outbrake's laps in stock TORCS, beside TORCS's own robots and published laps.

python benchmarks/torcs.py ANCHORS.csv [--rows practice others tune identified] [--tracks forza ...]

Every lap is TORCS's own valid best of five, alone, in car1-trb1 at semi-pro. The anchors file has
the columns track, best_robot_stock_full_tank_s and published_tuned_s.
"""

import argparse
import csv
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from outbrake import OutbrakeError, learn_torcs_car, race_torcs
from outbrake.bridges.torcs.event import Event
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.install import choose_opponents
from outbrake.bridges.torcs.orders import PILOT_MODULE
from outbrake.formats.torcs.install import installed

CAR, LAPS, PRACTICE_LAPS = "car1-trb1", 5, 20


def best_robot_lap(track: str, *, own_setup: bool) -> float:
    """Of every robot that has the car, each alone."""
    laps = []
    with Host(PILOT_MODULE) as host:
        for robot in choose_opponents(["all"], CAR):
            entrant = robot.model_copy(update={"own_setup": own_setup})
            event = Event(track=track, laps=LAPS, entrants=(entrant,))
            laps.append(host.run(event, "{}", time_limit_s=300).standings[0].best_lap_s)
    return min(filter(None, laps), default=math.nan)


def our_lap(track: str, **options: object) -> tuple[float, str]:
    """NaN unless the car finished with a valid lap; and a note on how it went."""
    race = race_torcs(track, laps=LAPS, car=CAR, record=False, **options)
    note = f"{sum(race.valid_laps)}/{LAPS} valid, damage {race.damage} {race.retired or ''}"
    return (race.finished and race.best_lap_s) or math.nan, note


def practice(track: str, anchor: dict[str, str]) -> tuple[float, float, str]:
    ours, note = our_lap(track, practice=PRACTICE_LAPS)
    here = best_robot_lap(track, own_setup=False)
    return ours, float(anchor["best_robot_stock_full_tank_s"]), f"robots here {here:.3f}; {note}"


def others(track: str, anchor: dict[str, str]) -> tuple[float, float, str]:
    ours, note = our_lap(track)
    tuned = best_robot_lap(track, own_setup=True)
    return ours, best_robot_lap(track, own_setup=False), f"in their own setups {tuned:.3f}; {note}"


TUNING: dict[str, int] = {}  # options beside the defaults


def tune(track: str, anchor: dict[str, str]) -> tuple[float, float, str]:
    ours, note = our_lap(track, tune=True, **TUNING)
    return ours, float(anchor["published_tuned_s"]), note


def identified(track: str, anchor: dict[str, str]) -> tuple[float, float, str]:
    """The car is learned afresh on each track. Both pilots then practise alike."""
    profile = learn_torcs_car(track, car=CAR)
    ours, note = our_lap(track, profile=profile, practice=PRACTICE_LAPS)
    cold = 100 * (1 - our_lap(track, profile=profile)[0] / our_lap(track)[0])
    return ours, our_lap(track, practice=PRACTICE_LAPS)[0], f"unpractised {cold:+.1f}%; {note}"


ROWS = {
    "practice": (practice, "Stock car with practice, against the best robot in the stock car"),
    "others": (others, "Other road tracks with no practice, against the best robot likewise"),
    "tune": (tune, "Tuned, against the published tuned lap"),
    "identified": (identified, "Known by identification, against known from its file"),
}


def run_row(name: str, tracks: list[str], anchors: dict[str, dict[str, str]], jobs: int) -> None:
    measure, title = ROWS[name]

    def measured(track: str) -> tuple[float, float, str]:
        try:
            return measure(track, anchors.get(track, {}))
        except OutbrakeError as error:
            return math.nan, math.nan, str(error)

    print(f"\n{title}\n{'track':<12}{'ours s':>9}{'theirs s':>10}{'gain':>8}")
    began, gains, valid = sum(os.times()[:4]), [], 0
    with ThreadPoolExecutor(1 if name == "tune" else jobs) as threads:
        for track, (ours, theirs, note) in zip(tracks, threads.map(measured, tracks), strict=True):
            gains.append(100 * (1 - ours / theirs))
            valid += not math.isnan(ours)
            print(f"{track:<12}{ours:9.3f}{theirs:10.3f}{gains[-1]:+7.1f}%  {note}", flush=True)
    compared = np.array([gain for gain in gains if not math.isnan(gain)] or [math.nan])
    print(
        f"Finished with a valid lap on {valid} of {len(tracks)}, faster on {(compared > 0).sum()}; "
        f"gain {compared.mean():+.1f}% on average and {compared.min():+.1f}% at least; "
        f"{sum(os.times()[:4]) - began:.0f} CPU s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("anchors", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--tracks", nargs="+", help="only these, of each row's own")
    parser.add_argument("--jobs", type=int, default=2, help="tracks at once")
    parser.add_argument("--generations", type=int, help="of a tune, for a quicker run")
    chosen = parser.parse_args()
    if chosen.generations:
        TUNING["generations"] = chosen.generations
    with chosen.anchors.open() as file:
        anchors = {row["track"]: row for row in csv.DictReader(file)}
    roads = [name for name, path in installed("track").items() if path.parents[1].name == "road"]
    for name in chosen.rows:
        own = [road for road in roads if road not in anchors] if name == "others" else anchors
        tracks = [track for track in own if track in (chosen.tracks or own)]
        if tracks:
            run_row(name, tracks, anchors, chosen.jobs)


if __name__ == "__main__":
    main()
