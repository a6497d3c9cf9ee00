"""Test tracks and manoeuvres, shared by the tests."""

import math

import numpy as np

from outbrake.car.loading import load_car
from outbrake.car.spec import Car
from outbrake.sim.world import WHEELS, World
from outbrake.track.build import build_track
from outbrake.track.model import Pose
from outbrake.track.outline import Outline

CARS = ("gt", "formula", "touring", "rally", "kart", "rc")
G = 9.81
AIR = 1.225


def straight(length, half_width, **details):
    xy = np.column_stack([np.linspace(0, length, 41), np.zeros(41)])
    outline = Outline(xy=xy, width_left=half_width, width_right=half_width, closed=False, **details)
    return build_track(outline)


def circle(radius, half_width, points=120, **details):
    turn = np.linspace(0, math.tau, points, endpoint=False)
    xy = radius * np.column_stack([np.cos(turn), np.sin(turn)])
    return build_track(Outline(xy=xy, width_left=half_width, width_right=half_width, **details))


def altered(name, **tables):
    """A bundled car with some of its values replaced."""
    values = load_car(name).model_dump()
    for table, changes in tables.items():
        values[table] |= changes
    return Car.model_validate(values)


def on_airfield(car, speed=0.0, worlds=1, **options):
    """Copies of one car with an empty tank that never runs dry, on a vast flat road."""
    world = World(straight(20_000, 250), [car], worlds=worlds, threads=1, **options)
    world.place(0, Pose(1000.0, -200.0, 0.0, 0), speed)
    world.set("fuel", 0)
    world.set("fuel_per_joule", 0)
    return world


def step_on_new_tyres(world, ticks=1):
    for _ in range(ticks):
        for wheel in WHEELS:
            world.set(f"{wheel}.temperature", world.cars[0].tyres.best_temperature_c)
            world.set(f"{wheel}.wear", 0)
        world.step()


def engage(world, speed):
    """Select the lowest gear that has revs in hand at this speed, with the engine matched."""
    car = world.cars[0]
    ratios = np.array(car.drivetrain.gears) * car.drivetrain.final_drive / car.tyres.radius_m
    limiter = car.engine.rpm[-1] * math.tau / 60
    gear = min(int(np.sum(ratios * speed > 0.85 * limiter)), len(ratios) - 1)
    world.controls["gear"] = gear + 1
    world.set("engine_speed", ratios[gear] * speed)


def skid_pad_limit(car, speed):
    """The most lateral acceleration that any fixed steering angle sustains at a held speed."""
    guess = car.body.wheelbase_m * 1.5 * G * car.tyres.grip_front / speed**2
    angles = np.linspace(0.2, 1.0, 48) * (guess + math.radians(car.tyres.peak_slip_angle_deg))
    world = on_airfield(car, speed, worlds=len(angles))
    engage(world, speed)
    held, turning, speeds = np.zeros(len(angles)), [], []
    for tick in range(700):
        steer = angles / math.radians(car.body.steering_lock_deg) * min(tick / 200, 1)
        now = np.hypot(world.get("speed"), world.get("side_speed"))[:, 0]
        held = np.clip(held + 0.6 * (speed - now) / speed, 0, 1)
        world.controls["steer"][:, 0] = steer
        world.controls["throttle"][:, 0] = held + 12 * (speed - now) / speed
        step_on_new_tyres(world)
        turning.append(now * world.get("yaw_rate")[:, 0])
        speeds.append(now)
    turning, speeds = np.array(turning[-100:]), np.array(speeds[-100:])
    steady = (np.abs(speeds / speed - 1).max(0) < 0.01) & (np.ptp(turning, 0) < 0.03 * turning[-1])
    return turning.mean(0)[steady].max()


def straight_line_limit(car, speed, pedal):
    """The most that any fixed pedal gives, as a change of speed per second, while near `speed`."""
    braking = pedal == "brake"
    start = speed + (5 if braking else -2.5) * min(1, speed / 25)
    world = on_airfield(car, start, worlds=200)
    if not braking:
        engage(world, speed)
    pressure = np.linspace(0.15, 1, 200)
    best, passed = np.zeros(200), np.zeros(200, bool)
    for tick in range(200):
        world.controls[pedal][:, 0] = pressure * min((tick + 1) / 6, 1)
        step_on_new_tyres(world)
        crossing = ~passed & ((world.get("speed")[:, 0] < speed) == braking)
        slip = np.max([world.get(f"{wheel}.slip")[:, 0] for wheel in WHEELS], axis=0)
        best[crossing & (slip < 1.1)] = np.abs(world.get("long_accel")[:, 0])[
            crossing & (slip < 1.1)
        ]
        passed |= crossing
    return best.max()
