"""A driver's profile of a learned car."""

import math

from outbrake.car.learned import LearnedCar
from outbrake.driver.profile import Profile, profile_with

# Typical values, for what driving hardly shows.
TRACK_SHARE = 0.84  # of the car's width
YAW_SHARE = 0.85  # of its wheelbase
FRONT_UNLOADING = 0.25
TAIL_RISK = 0.15


def learned_profile(car: LearnedCar) -> Profile:
    profile = profile_with(car.envelope())
    profile.gears = len(car.shift_speeds_mps) + 1
    profile.shift_speeds[1 : profile.gears + 1] = [*car.shift_speeds_mps, math.inf]
    profile.mass = math.inf  # what fuel it carried is in the figures already
    profile.wheelbase, profile.half_track = car.wheelbase_m, TRACK_SHARE * car.width_m / 2
    profile.steering_lock = math.radians(car.steering_lock_deg)
    profile.yaw_length = YAW_SHARE * car.wheelbase_m
    profile.peak_slip_angle = math.radians(car.peak_slip_angle_deg)
    profile.peak_slip_ratio = car.peak_slip_ratio
    profile.crawl_speed = math.sqrt(car.wheelbase_m * car.cornering_mps2) / 2.5
    profile.front_drive = car.front_drive
    profile.front_unloading = FRONT_UNLOADING
    profile.full_brake = car.full_brake_mps2
    profile.engine_braking = 0.1 * car.drive_mps2[len(car.drive_mps2) // 2]
    profile.tail_risk = TAIL_RISK
    profile.launch_rpm = car.launch_rpm
    return profile
