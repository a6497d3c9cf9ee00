"""A pilot that learns an unknown car from about two minutes of driving it.

At a standstill it finds the gears and the rev limit. Then it laps gently, tests the brakes on
straights, and corners harder each time that its fit to the log shows there is grip to spare.
"""

import math

import numpy as np

from outbrake.car.learned import LearnedCar
from outbrake.car.spec import MAX_GEARS
from outbrake.core.records import Array
from outbrake.core.signals import Controls
from outbrake.pilot import identify
from outbrake.pilot.cockpit import Sample
from outbrake.pilot.identify_engine import Gearbox, fit_engine
from outbrake.pilot.pilot import Pilot
from outbrake.track.model import Track

EXPLORING_S = 120.0
REFIT_S = 3.0
GEAR_PATIENCE_S = 0.5  # a gear that has not gone in by then does not exist
REVVING_S = 1.5
SHIFT_PAUSE_S = 0.5
TEST_INTERVAL_S = 7.0
COASTING_S, BRAKE_RAMP_S = 0.45, 0.9
FIRST_SHARE, BOLDER = 0.6, 1.18  # of the fitted grip at first; and times the most used so far
EXPLORING_TECHNIQUE = {
    "learning_rate": 0.0,
    "planned_grip": FIRST_SHARE,
    "most_front_slip": 1.6,  # a peak is only seen from beyond it
}
WEAVE_HZ, WEAVE_MPS2, WEAVE_S = 1.2, 1.2, 30.0  # shakes the steering so that its delay shows


def timid_car(length_m: float, width_m: float) -> LearnedCar:
    """A first guess that almost any car can better."""
    return LearnedCar(
        length_m=length_m,
        width_m=width_m,
        steering_lock_deg=28,
        delay_s=0,
        peak_slip_angle_deg=6,
        peak_slip_ratio=0.1,
        cornering_mps2=7,
        braking_mps2=7,
        traction_mps2=5,
        downforce_pm=0,
        drag_pm=0.002 / length_m,
        rolling_mps2=0.14,
        full_brake_mps2=20,
        front_drive=0.5,
        launch_rpm=1,
        top_speed_mps=35 * math.sqrt(length_m),
        shift_speeds_mps=(),
        drive_mps2=(6, 3),
    )


class Explorer(Pilot):
    """Drive it as any pilot. Once `done`, `car` is what it has learned, and it races with that."""

    car: LearnedCar

    def __init__(self, track: Track, length_m: float, width_m: float, *, rivals: int = 0) -> None:
        self.done, self._gearbox = False, Gearbox()
        super().__init__(track, timid_car(length_m, width_m), rivals=rivals)
        self._usual = {name: getattr(self.technique, name) for name in EXPLORING_TECHNIQUE}
        self._adopt(EXPLORING_TECHNIQUE)
        self.memory.learned_grip = 0.0
        self._gear, self._gear_wait_s, self._revving_s = 1, 0.0, 0.0
        self._at_standstill, self._gear_delay_s = True, 0.0
        self._refit_at_s, self._shift_at_s, self._test_at_s = REFIT_S, 0.0, TEST_INTERVAL_S / 2
        self._testing_s = 0.0

    def drive(self, step_s: float) -> Controls:
        if self.done:
            return super().drive(step_s)
        if self._at_standstill:
            self._try_at_standstill(step_s)
            return self.controls
        controls, clock = super().drive(step_s), self.memory.clock
        if self.memory.reversing == 0:
            self._shift_by_revs(clock)
            self._test_brakes(clock, step_s)
        if clock < WEAVE_S:
            angle = WEAVE_MPS2 * (self.car.wheelbase_m / max(self.senses.speed**2, 30) + 0.003)
            wave = math.sin(math.tau * WEAVE_HZ * clock)
            controls.steer = np.clip(
                controls.steer + wave * angle / self.profile.steering_lock, -1, 1
            )
        self.log[self.logged - 1].controls = controls
        if clock > self._refit_at_s and not self._testing_s:
            self._refit_at_s = clock + REFIT_S
            self._refit(last=clock > EXPLORING_S)
        return controls

    def _try_at_standstill(self, step_s: float) -> None:
        controls, gearbox, senses = self.controls, self._gearbox, self.senses
        revving = self._revving_s < REVVING_S
        controls.brake, controls.clutch, controls.throttle = 1.0, 1.0, float(revving)
        if revving:
            if not self._revving_s:
                gearbox.idle_rpm = float(senses.rpm)
            gearbox.limit_rpm = max(gearbox.limit_rpm, float(senses.rpm))
            self._revving_s += step_s
            return
        if senses.gear == self._gear:
            if self._gear == 1:
                self._gear_delay_s = max(self._gear_wait_s - step_s, 0.0)
            gearbox.gears, self._gear, self._gear_wait_s = self._gear, self._gear + 1, 0.0
        self._gear_wait_s += step_s
        if self._gear_wait_s > GEAR_PATIENCE_S or self._gear > MAX_GEARS:
            self._at_standstill, self._gear = False, 1
            self._update({"launch_rpm": gearbox.rpm_at(0.3), "delay_s": self._gear_delay_s})
            self.retime(self.car)
        controls.gear = self._gear

    def _shift_by_revs(self, clock: float) -> None:
        gearbox, senses = self._gearbox, self.senses
        gripping = max(senses.wheel_speeds) < 1.25 * senses.speed
        if clock > self._shift_at_s and not self._testing_s:
            up = senses.rpm > gearbox.rpm_at(0.95) and gripping and self._gear < gearbox.gears
            down = senses.rpm < gearbox.rpm_at(0.52) and self._gear > 1
            if up or down:
                self._gear += 1 if up else -1
                self._shift_at_s = clock + SHIFT_PAUSE_S
        self.controls.gear = self._gear

    def _test_brakes(self, clock: float, step_s: float) -> None:
        """Coast, then press harder until a wheel begins to lock."""
        senses, controls, car = self.senses, self.controls, self.car
        straight = abs(senses.lateral_accel) < 0.25 * car.braking_mps2
        straight &= abs(self.memory.error) < 0.3 * car.width_m
        least_speed = 2.5 * math.sqrt(car.wheelbase_m * car.braking_mps2)
        if not self._testing_s:
            open_road = self.memory.target_speed > 1.1 * senses.speed or controls.brake > 0
            if (
                clock > self._test_at_s
                and straight
                and open_road
                and senses.speed > 1.5 * least_speed
            ):
                self._testing_s = step_s + COASTING_S * (controls.brake > 0)
            return
        self._testing_s += step_s
        pedal = (self._testing_s - COASTING_S) / BRAKE_RAMP_S
        locking = min(senses.wheel_speeds) < (1 - identify.LOCKING_SLIP) * senses.speed
        if locking or pedal > 1.2 or not straight or senses.speed < 0.4 * least_speed:
            self._testing_s, self._test_at_s = 0.0, clock + TEST_INTERVAL_S * (0.3 + 0.7 * straight)
            self._shift_at_s = clock + SHIFT_PAUSE_S
        else:
            controls.throttle, controls.clutch = 0.0, 1.0
            controls.brake = np.clip(pedal, controls.brake, 1.0)

    def _adopt(self, technique: dict[str, float]) -> None:
        for name, value in technique.items():
            setattr(self.technique, name, value)

    def _update(self, figures: identify.Figures) -> None:
        self.car = self.car.model_copy(update=figures)

    def _refit(self, *, last: bool) -> None:
        trace = identify.Trace(self.log[: self.logged], self._gear_delay_s)
        for fit in identify.fit_steering, identify.fit_drag, identify.fit_brakes:
            self._update(fit(trace, self.car))
        figures, reached = identify.fit_tyres(trace, self.car)
        self._update(figures)
        self._update(identify.fit_brakes(trace, self.car))  # with the new downforce
        self._update(fit_engine(trace, self.car, self._gearbox))
        self.done = last
        if last:
            self._adopt(self._usual)
            self.take_car(LearnedCar.model_validate(self.car.model_dump()))
        else:
            share = max(FIRST_SHARE, BOLDER * reached)
            self.technique.planned_grip = min(share, 1.0)
            self.retime(self.car)

    def _review(self, lap: Array[Sample]) -> None:
        if self.done:  # until then, a corner taken badly says more of the fit than of the corner
            super()._review(lap)
