"""Describe a circuit in Python, find its line, and race on it."""

import numpy as np

import outbrake
from outbrake.track.build import build_track
from outbrake.track.outline import Outline

turn = np.linspace(0, 2 * np.pi, 300, endpoint=False)
radius_m = 220 + 70 * np.cos(3 * turn)
points = np.column_stack([radius_m * np.cos(turn), radius_m * np.sin(turn)])
track = build_track(Outline(points, width_left=6, width_right=6, name="Trefoil"))

line = outbrake.find_line(track, "touring")
print(f"{track.length_m:.0f} m; the fastest lap possible is {line.lap_time_s:.2f} s")

race = outbrake.run_race(track, "touring", cars=10, grid="reversed")
for position, result in enumerate(race.results, 1):
    print(position, result.driver, f"{result.time_s:.2f} s")
outbrake.write_replay(race, "trefoil.html")
