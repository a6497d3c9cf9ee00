"""Learns from the car as it drives: how late the controls act, and how much grip there is."""

import math

from outbrake.core.clock import DECISION_TIME
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Memory, Technique
from outbrake.driver.profile import Profile
from outbrake.driver.steering import axle_slides

LEAST_TELLING_SLIP = single(0.3)  # of the peak; less says little about the limit
LONGEST_DELAY = single(0.35)  # s; a longer wait is a slow gearbox, or a race yet to start
LEAST, MOST = single(-0.6), single(0.5)  # of `learned_grip`


@kernel
def time_the_controls(memory: Memory, senses: Senses, controls: Controls, step: float) -> None:
    """The first gear that the driver asks for shows how late the controls reach the car."""
    if senses.gear != controls.gear and controls.gear != 0:
        memory.gear_wait += step
    elif controls.gear != 0:
        if memory.gear_wait < LONGEST_DELAY:
            memory.delay = greater(memory.delay, memory.gear_wait)
        memory.gear_wait = -1.0


@kernel
def feel_for_grip(
    profile: Profile, technique: Technique, memory: Memory, senses: Senses, controls: Controls
) -> None:
    """Only steady cornering counts: while the pedals or the steering work, slip runs ahead."""
    if senses.speed < 3.0 * profile.crawl_speed or abs(memory.error) > profile.half_width:
        return
    front_slide, rear_slide = axle_slides(profile, senses)
    hand = math.copysign(1.0, senses.lateral_accel)
    front = hand * (controls.steer * profile.steering_lock - front_slide)
    slip = lesser(greater(front, -hand * rear_slide) / profile.peak_slip_angle, 1.0)
    turning = senses.speed * senses.yaw_rate
    unsteady = abs(turning - memory.last_turning) + abs(senses.long_accel) * 0.5
    memory.last_turning = turning
    weight = (slip - LEAST_TELLING_SLIP) * (1.0 - 4.0 * unsteady / memory.cornering_limit)
    if slip > LEAST_TELLING_SLIP and weight > 0.0:
        surprise = abs(senses.lateral_accel) / (memory.cornering_limit * slip * (2.0 - slip)) - 1.0
        change = technique.learning_rate * weight * clamp(surprise, -0.3, 0.1) * DECISION_TIME
        memory.learned_grip = clamp(memory.learned_grip + change, LEAST, MOST)
