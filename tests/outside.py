"""Our own simulator, met as a pilot meets anyone else's: through senses and controls alone."""

import collections

import numpy as np

from outbrake import World
from outbrake.race.session import Preparation, Session

SURPRISES = {  # factors on grip and mass, and ticks of delay
    "grip -15%": (0.85, 1, 0),
    "grip +15%": (1.15, 1, 0),
    "mass -20%": (1, 0.8, 0),
    "mass +20%": (1, 1.2, 0),
    "100 ms late": (1, 1, 5),
}
SENSED = [
    *["x", "y", "forward_x", "forward_y", "speed", "side_speed", "yaw_rate", "long_accel"],
    *["lateral_accel", "wheel_speeds", "rpm", "gear", "damage"],
]


def drive_laps(pilot, car, laps, *, delay_ticks=0, seconds=3000):
    """Lap times, and the seconds spent off the road, of a pilot in `car` whatever it believes."""
    track = pilot.track
    world = with_light_fuel(World(track, [car], threads=1))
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


def surprised(car, surprise):
    """The car as it really is, and the ticks by which its controls are late."""
    grip, mass, delay_ticks = SURPRISES[surprise]
    values = car.model_dump()
    for key in "grip_front", "grip_rear":
        values["tyres"][key] *= grip
    for key in "mass_kg", "yaw_inertia_kgm2":
        values["body"][key] *= mass
    return type(car).model_validate(values), delay_ticks


def informed_lap_s(track, car, laps):
    """The last of so many laps by the race's own driver, who has the car's data and no delay."""
    prepared = Preparation(track, car, lanes=False)
    session = Session(prepared, World(track, [car], threads=1), laps)
    with_light_fuel(session.world)
    session.run(3 * laps * prepared.line.lap_time_s)
    return session.lap_times_s[0, 0, -1]


def with_light_fuel(world):
    world.set("fuel", 0.1 * world.cars[0].engine.tank_kg)
    world.set("fuel_per_joule", 0)
    return world
