"""Fits a car's figures to a log of driving it. Each fit returns what the log can tell so far."""

import math
from typing import Any

import numpy as np

from outbrake.car.learned import LearnedCar
from outbrake.core.maths import GRAVITY
from outbrake.core.records import Array, Flags, Floats
from outbrake.pilot.cockpit import Sample

Figures = dict[str, Any]  # fields of a LearnedCar

SMOOTHING_S = 0.1
LEAST_ROWS = 30
LONGEST_LAG_S = 0.3
# Tyre curves are 1 - (1 - slip / peak) ** shoulder: some round off long before their peak.
PEAK_ANGLES, SHOULDERS = (
    grid.ravel() for grid in np.meshgrid(np.radians(np.geomspace(4, 24, 18)), [2.0, 3.0, 5.0])
)
DOWNFORCE_GAINS = np.append(0, np.geomspace(0.03, 4, 22))  # load gained at the fastest speed seen
CORNERING_OVER_BRAKING = 0.96  # typical; it stands in for the limit until corners have shown it
PAST_THE_PEAK = 1.25  # steering a little past the peak costs little, and short of it much
LEAST_ANGLE_PER_RATIO = 0.85  # tyres peak at like slips both ways; bumps hide that in corners
TYPICAL_UNDERSTEER = 0.2  # the front's slip angle is this much more than the rear's
GRIPPING_SLIP = 0.04  # rad; a slide would spoil the fit of the steering
LOCKING_SLIP = 0.25


class Trace:
    """A log, smoothed, with the controls moved to the moments at which they took effect."""

    def __init__(self, log: Array[Sample], delay_s: float) -> None:
        self.step_s = float(np.median(np.diff(log["time"])))
        self._window = max(1, round(SMOOTHING_S / self.step_s)) | 1
        self.log, self.lag = log, 1 + round(delay_s / self.step_s)
        self.speed, self.yaw_rate = self.smooth(log["speed"]), self.smooth(log["yaw_rate"])
        self.side_speed = self.smooth(log["side_speed"])
        self.lateral = self.smooth(log["lateral_accel"])
        turning = self.side_speed * self.yaw_rate
        self.along = np.gradient(self.speed, log["time"]) - turning + GRAVITY * log["climb"]
        whole = np.diff(log["damage"], prepend=log["damage"][0]) == 0
        self.clean = self.throughout((log["room"] > 0) & whole, 0.5)

    def smooth(self, values: Floats) -> Floats:
        padded = np.pad(values.astype(float), self._window // 2, mode="edge")
        return np.convolve(padded, np.full(self._window, 1 / self._window), "valid")

    def control(self, name: str, lag: int | None = None) -> Floats:
        return np.roll(self.log["controls"][name], self.lag if lag is None else lag).astype(float)

    def throughout(self, rows: Flags, seconds: float) -> Flags:
        """Rows for which a condition has held this long, and goes on through the smoothing."""
        after = self._window // 2 + 1
        broken = np.convolve(~rows, np.ones(round(seconds / self.step_s) + after + 1))
        return np.asarray(broken[after : after + len(rows)] == 0)

    def load(self, downforce: Any) -> Floats:
        """The tyres' grip here, as a multiple of their grip at rest on flat asphalt."""
        return np.asarray(
            self.log["surface_grip"] * (1 + (downforce + self.log["dip"]) * self.speed**2 / GRAVITY)
        )


def fit_steering(trace: Trace, car: LearnedCar) -> Figures:
    """Well inside the limit, steer * lock = wheelbase * curvature + understeer + a yaw term."""
    moving = trace.speed > math.sqrt(car.wheelbase_m * GRAVITY)
    rows = trace.clean & moving & (np.abs(trace.lateral) < 0.6 * car.cornering_mps2)
    rows &= trace.throughout(trace.control("brake") < 0.2, 0.3)
    curvature = trace.yaw_rate / np.maximum(trace.speed, 1e-3)
    rear_slip = curvature * car.wheelbase_m / 2 - trace.side_speed / np.maximum(trace.speed, 1e-3)
    angle = trace.control("steer") * math.radians(car.steering_lock_deg)
    front_slip = angle - curvature * car.wheelbase_m + rear_slip
    gripping = (np.abs(rear_slip) < GRIPPING_SLIP) & (np.abs(front_slip) < 2.5 * GRIPPING_SLIP)
    rows &= trace.throughout(gripping, 0.3)
    if rows.sum() < 5 * LEAST_ROWS or curvature[rows].std() == 0:
        return {}
    load = trace.load(car.downforce_pm)
    swing = np.gradient(trace.yaw_rate, trace.log["time"])
    # Corners of like speed cannot tell lock from understeer, so the latter is taken as typical.
    steered = curvature + TYPICAL_UNDERSTEER * rear_slip / car.wheelbase_m
    terms = np.column_stack([steered, swing / load])[rows]
    lags = range(trace.lag, max(trace.lag, round(LONGEST_LAG_S / trace.step_s)) + 1)
    steers = np.column_stack([trace.smooth(trace.control("steer", lag))[rows] for lag in lags])
    weights = np.linalg.lstsq(terms, steers)[0]
    best = int(np.argmin(((terms @ weights - steers) ** 2).sum(axis=0)))
    lock = car.wheelbase_m / max(weights[0, best], 1e-3)
    return {
        "steering_lock_deg": float(np.clip(math.degrees(lock), 10, 60)),
        "delay_s": (lags[best] - 1) * trace.step_s,
    }


def fit_drag(trace: Trace, car: LearnedCar) -> Figures:
    coasting = (trace.control("clutch") == 1) & (trace.control("brake") == 0)
    rows = trace.clean & trace.throughout(coasting, 0.15) & (trace.speed > 1)
    if not rows.any():
        return {}
    squares = trace.speed[rows] ** 2
    drag = -(trace.along[rows] + car.rolling_mps2) @ squares / (squares @ squares)
    return {"drag_pm": float(np.clip(drag, 1e-5, 1))}


def braking_peaks(trace: Trace, car: LearnedCar) -> tuple[Flags, Floats, Floats]:
    """The row of the best deceleration in each brake test; then that and the worst wheel's slip."""
    slowing = -trace.along - car.rolling_mps2 - car.drag_pm * trace.speed**2
    slip = trace.smooth(1 - trace.log["wheel_speeds"].min(axis=1) / np.maximum(trace.speed, 1e-3))
    testing = (trace.control("clutch") == 1) & (trace.control("brake") > 0) & (trace.speed > 1)
    peaks = np.zeros(len(slip), bool)
    for start, end in np.flatnonzero(np.diff(np.r_[False, testing, False])).reshape(-1, 2):
        usable = trace.clean[start:end] & (slip[start:end] < LOCKING_SLIP)
        finished = (
            slip[start:end].max() > 0.5 * LOCKING_SLIP or trace.control("brake")[end - 1] == 1
        )
        if finished and usable.any():
            peaks[start + np.argmax(slowing[start:end] * usable)] = True
    return peaks, slowing, slip


def fit_brakes(trace: Trace, car: LearnedCar) -> Figures:
    peaks, slowing, slip = braking_peaks(trace, car)
    pedal = trace.smooth(trace.control("brake"))
    gentle = trace.clean & (trace.control("clutch") == 1) & (pedal > 0.05) & (trace.speed > 1)
    gentle &= trace.throughout(slip < 0.04, 0.1)
    figures: Figures = {}
    if gentle.any():
        gain = slowing[gentle] @ pedal[gentle] / (pedal[gentle] @ pedal[gentle])
        figures["full_brake_mps2"] = max(float(gain), 1.0)
    if peaks.any():
        limits = (slowing / trace.load(car.downforce_pm))[peaks]
        figures["braking_mps2"] = max(float(np.median(limits)), 0.5)
        figures["peak_slip_ratio"] = float(np.clip(np.median(slip[peaks]), 0.06, 0.2))
    return figures


def fit_tyres(trace: Trace, car: LearnedCar) -> tuple[Figures, float]:
    """The tyre curve and downforce, and the share of the limit that has really been reached."""
    speed, half = np.maximum(trace.speed, 1e-3), car.wheelbase_m / 2
    steer = trace.smooth(trace.control("steer", 1 + round(car.delay_s / trace.step_s)))
    front = steer * math.radians(car.steering_lock_deg)
    front -= np.arctan((trace.side_speed + half * trace.yaw_rate) / speed)
    rear = -(trace.side_speed - half * trace.yaw_rate) / speed
    slip = np.maximum(front * np.sign(trace.lateral), rear * np.sign(trace.lateral))
    swing = np.abs(np.gradient(trace.yaw_rate, trace.log["time"])) * car.wheelbase_m
    lateral = np.abs(trace.lateral)
    rows = trace.clean & (speed > 2 * math.sqrt(car.wheelbase_m * GRAVITY)) & (slip > 0.005)
    rows &= (np.abs(trace.along) < 0.3 * lateral) & (swing < 0.15 * lateral)
    rows &= np.arange(len(rows)) % 2 == 0  # smoothed neighbours say the same
    guess = CORNERING_OVER_BRAKING * car.braking_mps2
    if rows.sum() < LEAST_ROWS:
        return {"cornering_mps2": guess}, 0.0

    # Brake tests are the same tyres under the same downforce, so they join in at the peak.
    peaks, slowing, _ = braking_peaks(trace, car)
    downforces = DOWNFORCE_GAINS[:, None] * GRAVITY / speed.max() ** 2
    loads = trace.load(downforces)
    used = np.minimum(slip[rows] / PEAK_ANGLES[:, None, None], 1.0)
    shapes = loads[:, rows] * (1 - (1 - used) ** SHOULDERS[:, None, None])  # [curve, wing, row]
    weights = lateral[rows] / lateral[rows].sum()
    grips = (shapes * weights) @ lateral[rows] / ((shapes**2) @ weights)
    misses = (grips[..., None] * shapes / lateral[rows] - 1) ** 2 @ weights
    if peaks.any():
        braked = np.log(np.maximum(slowing[peaks], 0.1) / loads[:, peaks])
        misses += 0.3 * braked.var(axis=1)
        misses += 0.25 * (np.log(grips / CORNERING_OVER_BRAKING) - braked.mean(axis=1)) ** 2
    angle, wing = np.unravel_index(np.argmin(misses), misses.shape)
    nearly_peak = PEAK_ANGLES[angle] * (1 - 0.01 ** (1 / SHOULDERS[angle]))
    peak = max(PAST_THE_PEAK * nearly_peak, LEAST_ANGLE_PER_RATIO * car.peak_slip_ratio)
    figures = {
        "cornering_mps2": float(grips[angle, wing]),
        "peak_slip_angle_deg": math.degrees(peak),
        "downforce_pm": float(downforces[wing, 0]),
    }
    return figures, float(np.quantile(lateral[rows] / loads[wing, rows], 0.9) / grips[angle, wing])
