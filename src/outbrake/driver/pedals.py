"""Pedals and gears: threshold braking, traction control, shifting and the launch."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Memory, Technique, eased
from outbrake.driver.profile import Profile
from outbrake.driver.steering import axle_slides

UPSHIFT_GROUND_SPEED = single(0.92)  # of the shift speed; wheel spin alone is no reason to shift
DOWNSHIFT = single(0.88)  # of the lower gear's shift speed
CRAWLING_THROTTLE = single(0.45)  # of what the plan asks for
CLUTCH_RELEASE = single(0.25)  # s


@kernel
def spare_grip(lateral_use: float, roundness: float) -> float:
    """The share of the tyres' grip along the path that cornering leaves."""
    use = lesser(abs(lateral_use), 1.0)
    return lerp(1.0 - use, math.sqrt(1.0 - use * use), roundness)


@kernel
def _excess_slip(spin: float, slide: float, most: float, least: float) -> float:
    return spin - math.sqrt(greater(most * most - slide * slide, least * least))


@kernel
def _wheel_excess(
    profile: Profile, technique: Technique, senses: Senses, steer: float
) -> tuple[float, float]:
    """How far past its allowed slip the worst driven wheel spins, and the worst wheel locks."""
    per_peak = 1.0 / (greater(abs(senses.speed), profile.crawl_speed) * profile.peak_slip_ratio)
    swing = senses.yaw_rate * profile.half_track
    front_slide, rear_slide = axle_slides(profile, senses)
    angle = steer * profile.steering_lock
    lead = 1.0 + angle * (front_slide - 0.5 * angle)  # a steered wheel's path is longer
    wheels = senses.wheel_speeds
    front_left, front_right = (
        wheels[0] - (senses.speed - swing) * lead,
        wheels[1] - (senses.speed + swing) * lead,
    )
    rear_left, rear_right = wheels[2] - senses.speed + swing, wheels[3] - senses.speed - swing
    front_slide = (angle - front_slide) / profile.peak_slip_angle
    rear_slide /= profile.peak_slip_angle

    pull, most, least = 0.5 * per_peak, technique.most_spin, technique.least_spin
    front_spin = _excess_slip((front_left + front_right) * pull, 0.0, most, least)
    rear_spin = _excess_slip((rear_left + rear_right) * pull, rear_slide, most, least)
    front_drag, rear_drag = -lesser(front_left, front_right), -lesser(rear_left, rear_right)
    least = technique.least_lock
    front_lock = _excess_slip(
        front_drag * per_peak, 0.5 * front_slide, technique.most_front_lock, least
    )
    rear_lock = _excess_slip(rear_drag * per_peak, rear_slide, technique.most_rear_lock, least)
    return greater(front_spin, rear_spin), greater(front_lock, rear_lock)


@kernel
def work_pedals(
    profile: Profile,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    controls: Controls,
    along: float,
    drive: float,
    step: float,
) -> None:
    """Ask the tyres for `along` m/s², easing off as a wheel spins or locks."""
    spin, lock = _wheel_excess(profile, technique, senses, controls.steer)
    trim = eased(technique.slip_trim_rate, technique.delay_slip, memory) * step
    gain = eased(technique.slip_gain, technique.delay_slip, memory)
    memory.throttle_trim = clamp(memory.throttle_trim + trim * clamp(spin, -0.5, 2.0), 0.0, 0.9)
    memory.brake_trim = clamp(memory.brake_trim + trim * clamp(lock, -0.5, 2.0), 0.0, 0.92)
    along *= 1.0 + senses.fuel / profile.mass
    along += profile.engine_braking
    throttle = clamp(along / (drive + profile.engine_braking), 0.0, 1.0)
    brake = clamp(-along / profile.full_brake, 0.0, 1.0)
    # At a crawl, wheel speeds say too little of slip to be allowed to shut the throttle.
    least = CRAWLING_THROTTLE if senses.speed < 2.0 * profile.crawl_speed else 0.0
    untrimmed = 1.0 - memory.throttle_trim - gain * greater(spin, 0.0)
    controls.throttle = throttle * greater(untrimmed, least)
    controls.brake = brake * greater(1.0 - memory.brake_trim - gain * greater(lock, 0.0), 0.05)


@kernel
def choose_gear(profile: Profile, senses: Senses, gear: int) -> int:
    """From the gear last asked for: going by the one sensed, late controls would hunt for ever."""
    if gear < 1:
        gear = 1
        while senses.speed > profile.shift_speeds[gear]:
            gear += 1
        return gear
    wheels = senses.wheel_speeds
    driven = 0.5 * lerp(wheels[2] + wheels[3], wheels[0] + wheels[1], profile.front_drive)
    shift_speed = profile.shift_speeds[gear]
    if driven > shift_speed and senses.speed > UPSHIFT_GROUND_SPEED * shift_speed:
        return gear + 1
    if gear > 1 and senses.speed < DOWNSHIFT * profile.shift_speeds[gear - 1]:
        return gear - 1
    return gear


@kernel
def launch(profile: Profile, senses: Senses, controls: Controls, since_reacting: float) -> None:
    """Hold the revs against the brake, then feed the clutch in."""
    if since_reacting < CLUTCH_RELEASE and senses.speed < profile.crawl_speed:
        controls.clutch = clamp(1.0 - since_reacting / CLUTCH_RELEASE, 0.0, 1.0)
        if since_reacting < 0.0:
            controls.brake, controls.steer = 0.3, 0.0
            controls.throttle = clamp(5.0 * (1.0 - senses.rpm / profile.launch_rpm), 0.0, 1.0)
