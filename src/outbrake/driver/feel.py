"""Learns from the car as it drives: how late the controls act, and how much grip there is."""

from outbrake.core.clock import DECISION_TIME
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Memory, Technique
from outbrake.driver.profile import Profile
from outbrake.driver.steering import axle_slides

LEAST_TELLING_SLIP = single(0.3)  # of the peak; less says little about the limit
AVERAGING = single(0.3)  # share of each new reading
MOST_UNSTEADY = single(0.25)  # of the grip
IN_HAND = single(1.02)  # an estimate from part way up the tyre's curve is not trusted in full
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
    if memory.cornering_limit == 0.0:  # the first step of a driver who takes over at speed
        return
    front_slide, rear_slide = axle_slides(profile, senses)
    front = controls.steer * profile.steering_lock - front_slide
    slip = (front if abs(front) > abs(rear_slide) else -rear_slide) / profile.peak_slip_angle
    use = senses.lateral_accel / memory.cornering_limit
    unsteady = 0.5 * (abs(use - memory.felt_use) + abs(senses.long_accel) / memory.cornering_limit)
    # Averaged, or else the moments of lightness on a bumpy road would be all that was learned from.
    memory.felt_slip = lerp(memory.felt_slip, slip, AVERAGING)
    memory.felt_use = lerp(memory.felt_use, use, AVERAGING)
    slip, use = lesser(abs(memory.felt_slip), 1.0), abs(memory.felt_use)
    telling = greater(slip, 0.6 * use) - LEAST_TELLING_SLIP
    if telling > 0.0 and unsteady < MOST_UNSTEADY and use > LEAST_TELLING_SLIP:
        surprise = clamp(use / (slip * (2.0 - slip) + 1e-3) - IN_HAND, -0.25, 0.15)
        weight = telling * (1.0 - unsteady / MOST_UNSTEADY)
        change = technique.learning_rate * weight * surprise * DECISION_TIME
        memory.learned_grip = clamp(memory.learned_grip + change, LEAST, MOST)
