"""Our own simulator, met as a pilot meets anyone else's: through senses and controls alone."""

import collections

import numpy as np

from outbrake import World

SENSED = [
    *["x", "y", "forward_x", "forward_y", "speed", "side_speed", "yaw_rate", "long_accel"],
    *["lateral_accel", "wheel_speeds", "rpm", "gear", "damage"],
]


def drive_laps(pilot, car, laps, *, delay_ticks=0, seconds=3000):
    """Lap times, and the seconds spent off the road, of a pilot in `car` whatever it believes."""
    track = pilot.track
    world = World(track, [car], threads=1)
    world.set("fuel", 0.1 * car.engine.tank_kg)
    world.set("fuel_per_joule", 0)
    on_the_way = collections.deque([world.controls[0, 0].copy()] * delay_ticks)
    own, theirs = pilot.senses.base[SENSED], world.senses()[0][SENSED]
    pilot.restart()
    ends, off_road_s, last_s = [], 0.0, np.inf
    for tick in range(round(seconds * 50)):
        senses = world.senses()[0, 0]
        own[:] = theirs
        on_the_way.append(pilot.drive(0.02).copy())
        world.controls[0, 0] = on_the_way.popleft()
        world.step()
        off_road_s += 0.02 * (pilot.log[pilot.logged - 1].room < 0)
        if tick and senses.s < last_s - track.length_m / 2:
            ends.append(tick / 50 - senses.s / senses.speed)
            if len(ends) > laps:
                break
        last_s = senses.s
    return np.diff(ends), off_road_s
