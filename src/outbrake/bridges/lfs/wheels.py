"""Stands in for wheel speeds, which the game does not report of an AI car.

Wheels roll at the speed of the ground, with two exceptions that a driver would notice. Revs above
what the gear usually gives are wheel spin. With the clutch in, more brake that gives little more
deceleration is a locked wheel.
"""

import collections

from outbrake.bridges.lfs.gearbox import Inputs
from outbrake.core.signals import Senses

LEAST_SPEED_MPS = 3.0
ENGAGED_S = 0.15  # after the clutch is let out, from when the revs follow the wheels
SAMPLES, LEAST_SAMPLES = 1000, 10  # of a gear's revs for each m/s
GRIPPING_SHARE = 0.1  # of those samples, taken to have no spin
PEDAL_STEP, LEAST_PEDAL = 0.08, 0.2  # of the brake: how often its effect is judged, and from when
SATURATED = 0.45  # of the deceleration that the pedal gave until then
LOCKED_SPEED = 0.5  # of the ground's
FIRST_THROTTLE, THROTTLE_RISE_PS = 0.3, 0.02


class WheelGuess:
    def __init__(self) -> None:
        self._samples: dict[int, collections.deque[float]] = {}
        self._rpm_per_mps: dict[int, float] = {}
        self._taken = 0
        self._engaged_s = self._pedal = self._slowing = 0.0
        self._locked, self._most_throttle = False, FIRST_THROTTLE

    def fill(self, senses: Senses, inputs: Inputs, front_drive: float, step_s: float) -> None:
        """Amend rolling wheels, given the inputs of the step before."""
        speed, gear = float(senses.speed), int(senses.gear)
        self._engaged_s = self._engaged_s + step_s if inputs.clutch == 0 and gear else 0.0
        self._watch_brakes(inputs, -float(senses.long_accel))
        if self._locked and speed > LEAST_SPEED_MPS:
            senses.wheel_speeds[0] = senses.wheel_speeds[1] = LOCKED_SPEED * speed
        elif self._engaged_s > ENGAGED_S and inputs.throttle > 0:
            if gear > 0 and speed > LEAST_SPEED_MPS and senses.long_accel > 0:
                self._note_ratio(gear, float(senses.rpm) / speed)
            if rpm_per_mps := self._rpm_per_mps.get(abs(gear)):  # reverse is geared like first
                spin = max(float(senses.rpm) / rpm_per_mps - abs(speed), 0.0)
                for wheel in (0, 1) if front_drive == 1 else (2, 3):
                    senses.wheel_speeds[wheel] += spin if gear > 0 else -spin

    def gently(self, inputs: Inputs, step_s: float) -> Inputs:
        """Spin cannot be told from gearing until the car has once pulled away without any."""
        if self._rpm_per_mps or inputs.brake > 0:
            return inputs
        self._most_throttle += THROTTLE_RISE_PS * step_s
        return inputs._replace(throttle=min(inputs.throttle, self._most_throttle))

    def _note_ratio(self, gear: int, rpm_per_mps: float) -> None:
        samples = self._samples.setdefault(gear, collections.deque(maxlen=SAMPLES))
        samples.append(max(rpm_per_mps, 1.0))
        self._taken += 1
        if len(samples) >= LEAST_SAMPLES and self._taken % LEAST_SAMPLES == 0:
            self._rpm_per_mps[gear] = sorted(samples)[int(GRIPPING_SHARE * len(samples))]

    def _watch_brakes(self, inputs: Inputs, slowing: float) -> None:
        pressed = inputs.brake - self._pedal
        if inputs.clutch < 1 or pressed < 0:
            self._pedal, self._slowing, self._locked = inputs.brake, slowing, False
        elif pressed > PEDAL_STEP:
            if self._pedal > LEAST_PEDAL and pressed < 2 * PEDAL_STEP:  # a stamp has yet to act
                expected = pressed * self._slowing / self._pedal
                self._locked = slowing - self._slowing < SATURATED * expected
            self._pedal, self._slowing = inputs.brake, slowing
