"""Steering: from the acceleration that the path needs to the slip angle that gives it."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import GRAVITY, clamp, greater, lesser
from outbrake.core.rotation import arctan
from outbrake.core.signals import Senses
from outbrake.driver.guide import Fix
from outbrake.driver.memory import Memory, Technique, eased
from outbrake.driver.profile import Profile

SHORTEST_LOOK = single(2.0)  # wheelbases; in a hairpin the driver looks no further
STEEPEST_APPROACH = single(0.5)  # sine of the angle at which a car heads back to its path
FASTEST_APPROACH = single(0.3)  # s' worth of lateral grip, as a speed across the path


@kernel
def rolling_speed(profile: Profile, senses: Senses) -> float:
    """Speed, but never so low that angles measured against it lose their meaning."""
    return greater(senses.speed, 0.5 * profile.crawl_speed)


@kernel
def axle_slides(profile: Profile, senses: Senses) -> tuple[float, float]:
    """Tangents of the angles to the left at which the front and the rear axle are travelling."""
    swing = 0.5 * profile.wheelbase * senses.yaw_rate
    per_speed = 1.0 / rolling_speed(profile, senses)
    return (senses.side_speed + swing) * per_speed, (senses.side_speed - swing) * per_speed


@kernel
def drift_from_path(profile: Profile, senses: Senses, fix: Fix) -> float:
    """Speed in m/s to the left of the path."""
    turned = senses.forward_y * fix.forward_x - senses.forward_x * fix.forward_y
    aligned = senses.forward_x * fix.forward_x + senses.forward_y * fix.forward_y
    turned = turned if aligned > 0.0 else math.copysign(1.0, turned)
    return rolling_speed(profile, senses) * turned + senses.side_speed * aligned


@kernel
def correction(
    profile: Profile, technique: Technique, memory: Memory, speed: float, drift: float, grip: float
) -> float:
    """Lateral acceleration in m/s² that brings the car back to its path."""
    rate = lesser(
        eased(technique.path_rate, technique.delay_path, memory),
        speed / (SHORTEST_LOOK * profile.wheelbase),
    )
    memory.look_ahead = 2.0 * technique.path_damping * speed / rate
    fastest = lesser(STEEPEST_APPROACH * speed, FASTEST_APPROACH * grip)
    wanted = clamp(-memory.error * rate / (2.0 * technique.path_damping), -fastest, fastest)
    return 2.0 * technique.path_damping * rate * (wanted - drift)


@kernel
def steer_for(
    profile: Profile,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    across: float,
    pull: float,
    grip: float,
) -> float:
    """The steering control for `across` m/s² from the tyres, while gravity pulls left by `pull`."""
    speed = rolling_speed(profile, senses)
    front_slide, rear_slide = axle_slides(profile, senses)
    tail = -rear_slide / profile.peak_slip_angle
    oversteer = tail - clamp(tail, -technique.tail_limit, technique.tail_limit)
    memory.oversteer = abs(oversteer)
    at_speed = lesser(speed / (3.0 * profile.crawl_speed), 1.0)
    across = (
        clamp(across, -1.1 * grip, 1.1 * grip) - technique.tail_gain * grip * oversteer * at_speed
    )
    yaw_error = (across + pull) / speed - senses.yaw_rate

    # What the front axle must give, as a share of what it has, and the slip angle for that.
    yaw_gain = eased(technique.yaw_gain, technique.delay_yaw, memory)
    needed = across + profile.yaw_length * yaw_gain * yaw_error * at_speed
    load = GRAVITY + profile.downforce * speed * speed
    unloading = profile.front_unloading * senses.long_accel / load
    share = needed / (grip * greater(1.0 - unloading, 0.5))
    use = math.sqrt(share * share + memory.long_use * memory.long_use)
    slip = profile.peak_slip_angle * share / (1.0 + math.sqrt(greater(1.0 - use, 0.0) + 0.02))

    course = arctan(front_slide)
    slip += arctan(front_slide + profile.wheelbase * yaw_error / speed) - course
    most = technique.most_front_slip * profile.peak_slip_angle
    most += profile.steering_lock * greater(1.0 - speed / (1.5 * profile.crawl_speed), 0.0)
    return clamp((course + clamp(slip, -most, most)) / profile.steering_lock, -1.0, 1.0)
