"""Fits gear ratios, the driven axle and the engine's pull to a log of driving."""

from dataclasses import dataclass

import numpy as np

from outbrake.car.learned import LearnedCar
from outbrake.core.records import Floats
from outbrake.driver.profile import shift_speeds
from outbrake.pilot.identify import LEAST_ROWS, Figures, Trace

CURVE_POINTS = 12
DRIVE_ROWS = 24
FIRST_GEAR_INERTIA = 0.15  # what the turning engine adds to the car's mass in first; typical
TYPICAL_STEP = 0.74  # from first gear's ratio to second's
STEP_NARROWING = 0.8  # each step is about the one before to this power
TRACTION_SHARES = {0.0: 0.78, 0.5: 0.85, 1.0: 0.52}  # of cornering grip, by the front's drive share


@dataclass
class Gearbox:
    """What revving and shifting at a standstill shows."""

    gears: int = 1
    idle_rpm: float = 0.0
    limit_rpm: float = 1.0

    def rpm_at(self, share: float) -> float:
        return self.idle_rpm + share * (self.limit_rpm - self.idle_rpm)


def fit_engine(trace: Trace, car: LearnedCar, gearbox: Gearbox) -> Figures:
    log = trace.log
    steady = (np.diff(log["gear"], prepend=0) == 0) & (trace.control("clutch") == 0)
    engaged = trace.throughout(steady & (log["rpm"] > gearbox.rpm_at(0.38)), 0.25)
    pulling = engaged & trace.clean & (trace.control("throttle") > 0.3) & (trace.speed > 1)
    if pulling.sum() < LEAST_ROWS:
        return {}
    axles = log["wheel_speeds"].reshape(-1, 2, 2).mean(axis=2)
    front, rear = np.maximum((axles[pulling] / trace.speed[pulling, None] - 1).mean(axis=0), 1e-4)
    front_drive = round(2 * front / (front + rear)) / 2
    per_speed = log["rpm"] / np.maximum(axles @ [front_drive, 1 - front_drive], 1e-3)
    ratios = _ratios(per_speed[pulling], log["gear"][pulling], gearbox.gears)
    figures = {
        "front_drive": front_drive,
        "traction_mps2": TRACTION_SHARES[front_drive] * car.cornering_mps2,
    }

    # The engine's curve, as acceleration for each unit of gearing, seen through all the gears.
    leverage = ratios / (1 + FIRST_GEAR_INERTIA * (ratios / ratios[0]) ** 2)
    throttle = trace.smooth(trace.control("throttle"))
    rows = pulling & (throttle > 0.6) & (np.abs(trace.lateral) < 0.4 * car.cornering_mps2)
    if rows.sum() < LEAST_ROWS:
        return figures
    pull = trace.along + car.rolling_mps2 + car.drag_pm * trace.speed**2
    torque = pull[rows] / throttle[rows] / leverage[log["gear"][rows] - 1]
    edges = np.linspace(gearbox.idle_rpm, gearbox.limit_rpm, CURVE_POINTS + 1)
    bins = np.digitize(log["rpm"][rows], edges[1:-1])
    seen = np.unique(bins)
    curve = (edges[seen] + edges[seen + 1]) / 2, [np.median(torque[bins == n]) for n in seen]

    top_speed = gearbox.limit_rpm / ratios[-1]
    speeds = np.linspace(0, top_speed, 400)
    rpm = ratios[:, None] * speeds
    drives = np.interp(rpm, *curve) * leverage[:, None] * (rpm <= gearbox.limit_rpm * 1.0001)
    drive = np.interp(np.linspace(0, top_speed, DRIVE_ROWS), speeds, drives.max(axis=0))
    return figures | {
        "top_speed_mps": float(top_speed),
        "shift_speeds_mps": tuple(sorted(shift_speeds(speeds, drives))),
        "drive_mps2": tuple(np.maximum(drive, 0.1).tolist()),
    }


def _ratios(per_speed: Floats, gears: Floats, count: int) -> Floats:
    """Engine rpm for each m/s in every gear. Those not yet used follow on from those that were."""
    ratios = np.full(count, np.nan)
    for gear in np.unique(gears[(gears >= 1) & (gears <= count)]):
        ratios[gear - 1] = np.median(per_speed[gears == gear])
    first = int(np.argmax(~np.isnan(ratios)))
    ratios[:first] = ratios[first] / TYPICAL_STEP ** np.arange(first, 0, -1)
    for gear in np.flatnonzero(np.isnan(ratios)):
        step = (ratios[gear - 1] / ratios[gear - 2]) ** STEP_NARROWING if gear > 1 else TYPICAL_STEP
        ratios[gear] = ratios[gear - 1] * step
    return ratios
