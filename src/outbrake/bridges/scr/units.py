"""Turns SCR's sensor frames into glimpses."""

import math

from outbrake.bridges.scr.protocol import (
    KPH,
    MAX_DAMAGE,
    OPPONENT_SECTORS,
    RAYS,
    REACH_M,
    RPM_SCALE,
    Readings,
)
from outbrake.car.chassis import RPM
from outbrake.core.kernels import entry_point
from outbrake.core.records import Double
from outbrake.pilot.mapping_glimpse import Glimpse

USUAL_STEP_S, LONGEST_STEP_S = 0.02, 1.0
NOBODY_M = 0.85 * REACH_M  # noise shortens the reading for an empty sector too
ROLLING_MPS = 1.0  # above which the wheels' radius is learned


class Gauge:
    """What is carried from frame to frame."""

    lap_time: Double  # s, in the frame before; NaN at first
    last_lap_time: Double
    wheel_radius: Double  # m
    rolled: Double  # s of driving that the radius is the mean of; infinite if it was given
    last_rolling: Double  # rad/s of the slower axle


@entry_point
def convert(readings: Readings, gauge: Gauge, glimpse: Glimpse) -> bool:
    """False for a frame that is a repeat, or has been overtaken."""
    step = readings.cur_lap_time - gauge.lap_time
    from_lap_before = step > LONGEST_STEP_S and readings.last_lap_time != gauge.last_lap_time
    if -LONGEST_STEP_S < step <= 0 or from_lap_before:
        return False
    step += readings.last_lap_time if step < 0 else 0.0
    glimpse.step = step if 0 < step < LONGEST_STEP_S else USUAL_STEP_S
    gauge.lap_time, gauge.last_lap_time = readings.cur_lap_time, readings.last_lap_time
    glimpse.s, glimpse.across = readings.dist_from_start, readings.track_pos
    glimpse.turned, glimpse.clearance = -readings.angle, readings.z
    glimpse.speed, glimpse.side_speed = readings.speed_x / KPH, readings.speed_y / KPH
    glimpse.rise, glimpse.rpm = readings.speed_z / KPH, readings.rpm / RPM_SCALE / RPM
    glimpse.gear, glimpse.fuel = int(min(max(readings.gear, -1.0), 10.0)), readings.fuel
    glimpse.damage = min(readings.damage / MAX_DAMAGE, 1.0)

    spins = readings.wheel_spin_vel
    rolling = min(spins[0] + spins[1], spins[2] + spins[3]) / 2
    if glimpse.speed > ROLLING_MPS and rolling > gauge.last_rolling > 0:  # so not under braking
        gauge.rolled += glimpse.step
        share = glimpse.step / gauge.rolled
        gauge.wheel_radius += share * (glimpse.speed / rolling - gauge.wheel_radius)
    gauge.last_rolling = rolling
    for wheel in range(4):
        glimpse.wheel_speeds[wheel] = spins[wheel ^ 1] * gauge.wheel_radius  # SCR's right is first
    for ray in range(RAYS):
        glimpse.ranges[ray] = readings.track[ray]
    for sector in range(OPPONENT_SECTORS):
        distance = readings.opponents[sector]
        glimpse.nearest[sector] = distance if distance < NOBODY_M else math.inf
    return True
