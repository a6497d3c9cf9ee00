"""A careful driver for a lap of a track that has no map yet.

It holds the middle of the road and weaves gently, which shows the mapper how the road is banked.
"""

import math

from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.maths import clamp, lerp
from outbrake.core.records import Double
from outbrake.core.signals import Controls, Senses
from outbrake.driver.pedals import choose_gear
from outbrake.driver.profile import Profile
from outbrake.pilot.mapping_glimpse import (
    BEARINGS,
    RAY_ANGLES,
    RAYS,
    SLICE,
    Glimpse,
    read_instruments,
)

# Shares of the car's own grip and speed.
CORNERING, BRAKING, WEAVING, TOP_SPEED = 0.3, 0.2, 0.17, 0.36
WEAVE_LENGTH = 18.0  # half lengths of the car
WIDEST_WEAVE, PASSING_PLACE = 0.12, 0.6  # of the way to an edge
PLACE_RATE, HEADING_RATE, BEND_RATE = 1.5, 6.0, 1.5  # 1/s at which each error is closed
STEEPEST_APPROACH = 0.35  # rad
SIGHT_LAG_S, WIDTH_LAG_S, LANE_LAG_S = 0.1, 0.5, 0.7
STALL_S, REVERSING_S = 1.5, 2.0


class Scout:
    half_road: Double  # m
    sight: Double  # m that are clear along the road
    bend: Double  # 1/m that the road is felt to curve to the left
    lane: Double  # to hold, as `Glimpse.across`
    wanted_lane: Double
    passing: Double  # s left of keeping to that lane
    phase: Double  # rad, of the weave
    stalled: Double  # s
    reversing: Double  # s left


@entry_point
def scout_step(
    scout: Scout, profile: Profile, glimpse: Glimpse, senses: Senses, controls: Controls
) -> None:
    read_instruments(glimpse, senses)
    _look(scout, profile, glimpse)
    slow = math.sqrt(CORNERING * profile.limits[0].lateral * 2 * profile.wheelbase)
    clear = _mind_traffic(scout, profile, glimpse)
    turning = _steer(scout, profile, glimpse, controls, slow)
    cap = min(_safe_speed(scout, profile, glimpse, slow), _stopping_speed(profile, clear))
    _work_pedals(profile, glimpse, controls, cap - glimpse.speed, turning, slow)
    controls.gear = choose_gear(profile, senses, controls.gear)
    controls.clutch = controls.handbrake = 0.0
    _get_unstuck(scout, glimpse, controls, slow)
    glimpse.steer = controls.steer  # for the next one


@double_kernel
def _look(scout: Scout, profile: Profile, glimpse: Glimpse) -> None:
    if glimpse.ranges[0] < 0:
        scout.half_road, scout.sight = max(scout.half_road, 4 * profile.half_width), 0.0
        return
    along = 0
    for ray in range(RAYS):
        if abs(RAY_ANGLES[ray] + glimpse.turned) < abs(RAY_ANGLES[along] + glimpse.turned):
            along = ray
    scout.sight = lerp(scout.sight, glimpse.ranges[along], _share(glimpse, SIGHT_LAG_S))
    left = glimpse.ranges[0] * math.sin(RAY_ANGLES[0] + glimpse.turned)
    right = glimpse.ranges[RAYS - 1] * math.sin(RAY_ANGLES[RAYS - 1] + glimpse.turned)
    half_road = clamp((left - right) / 2, profile.half_width, 20 * profile.half_width)
    share = _share(glimpse, WIDTH_LAG_S) if scout.half_road > 0 else 1.0
    scout.half_road = lerp(scout.half_road, half_road, share)


@double_kernel
def _share(glimpse: Glimpse, lag_s: float) -> float:
    return glimpse.step / (glimpse.step + lag_s)


@double_kernel
def _stopping_speed(profile: Profile, distance: float) -> float:
    return math.sqrt(2 * BRAKING * profile.limits[0].braking * max(distance, 0.0))


@double_kernel
def _safe_speed(scout: Scout, profile: Profile, glimpse: Glimpse, slow: float) -> float:
    """From the middle of a bend of radius r, the outer edge is sqrt(2 r half_road) ahead."""
    grip = CORNERING * profile.limits[0].lateral
    radius = min(scout.sight**2 / (2 * scout.half_road), 1 / (abs(scout.bend) + 1e-9))
    speed = min(math.sqrt(grip * radius), TOP_SPEED * profile.top_speed)
    speed = min(speed, _stopping_speed(profile, scout.sight))
    sliding = abs(glimpse.side_speed) / (profile.peak_slip_angle * max(glimpse.speed, 3 * slow))
    return max(speed * clamp(1.5 - sliding, 0.5, 1.0), slow)


@double_kernel
def _mind_traffic(scout: Scout, profile: Profile, glimpse: Glimpse) -> float:
    """Move over for a car that is in the way or alongside. Gives the metres that are clear."""
    clear, nearest, length = math.inf, math.inf, 2 * profile.half_length
    for piece in range(BEARINGS):
        distance, bearing = glimpse.nearest[piece], math.pi - (piece + 0.5) * SLICE + glimpse.turned
        if distance < 3 * length + 1.5 * glimpse.speed:
            ahead, aside = distance * math.cos(bearing), distance * math.sin(bearing)
            aside -= scout.bend * ahead**2 / 2
            gap = abs(aside) - distance * SLICE / 2 - 2 * profile.half_width
            if ahead > length / 2 and gap < 0:
                clear = min(clear, ahead - 1.3 * length)
            if ahead > -1.5 * length and gap < 2 * profile.half_width and distance < nearest:
                nearest = distance
                if scout.passing <= 0 or ahead < length:
                    room = glimpse.across + aside / scout.half_road if ahead > length else aside
                    scout.wanted_lane = -math.copysign(PASSING_PLACE, room)
                scout.passing = 2 * LANE_LAG_S
    scout.passing -= glimpse.step
    lane = scout.wanted_lane if scout.passing > 0 else 0.0
    scout.lane = lerp(scout.lane, lane, _share(glimpse, LANE_LAG_S))
    return clear


@double_kernel
def _steer(
    scout: Scout, profile: Profile, glimpse: Glimpse, controls: Controls, slow: float
) -> float:
    """Gives the curvature that was asked for."""
    speed = max(glimpse.speed, slow)
    wave = math.tau / (WEAVE_LENGTH * profile.half_length)  # rad/m
    swing = WEAVING * profile.limits[0].lateral / (wave * speed) ** 2
    swing = min(swing, WIDEST_WEAVE * scout.half_road) * (scout.passing <= 0)
    scout.phase += wave * glimpse.speed * glimpse.step
    astray = (glimpse.across - scout.lane) * scout.half_road - swing * math.sin(scout.phase)
    approach = clamp(-astray * PLACE_RATE / speed, -STEEPEST_APPROACH, STEEPEST_APPROACH)
    course = glimpse.turned + glimpse.side_speed / speed / 2
    error = approach + swing * wave * math.cos(scout.phase) - course
    correction = HEADING_RATE * error / speed
    tightest = profile.steering_lock / profile.wheelbase
    scout.bend += BEND_RATE * correction * glimpse.step * glimpse.speed / speed
    scout.bend = clamp(scout.bend, -tightest, tightest) if abs(error) < 1 else 0.0
    curvature = scout.bend + correction - swing * wave * wave * math.sin(scout.phase)
    controls.steer = clamp(curvature / tightest, -1.0, 1.0)
    return curvature


@double_kernel
def _work_pedals(
    profile: Profile, glimpse: Glimpse, controls: Controls, short: float, bend: float, slow: float
) -> None:
    """Close a shortfall of speed in about half a second, without spinning or locking a wheel."""
    limits, wheels, speed = profile.limits[0], glimpse.wheel_speeds, max(glimpse.speed, slow)
    per_peak = 1 / (speed * profile.peak_slip_ratio)
    spin = (max(wheels[0] + wheels[1], wheels[2] + wheels[3]) / 2 - glimpse.speed) * per_peak
    lock = (glimpse.speed - min(wheels[0] + wheels[1], wheels[2] + wheels[3]) / 2) * per_peak
    spare = clamp(1 - abs(bend) * glimpse.speed**2 / limits.lateral, 0.3, 1.0)
    pull = clamp(2 * short / limits.drive, 0.0, 0.7 * spare)
    push = clamp(-2 * short - profile.engine_braking, 0.0, 2 * BRAKING * limits.braking)
    controls.throttle = pull * clamp(1.3 - spin, 0.0, 1.0)
    controls.brake = push / profile.full_brake * clamp(1.5 - lock, 0.2, 1.0)
    if short < 0.01 * slow and glimpse.speed < 0.2 * slow:
        controls.brake = 0.3


@double_kernel
def _get_unstuck(scout: Scout, glimpse: Glimpse, controls: Controls, slow: float) -> None:
    """Back away, swinging the nose towards where we want to be."""
    stuck = abs(glimpse.speed) < 0.1 * slow and scout.reversing <= 0
    patience = 1.0 if controls.throttle > 0 else 4.0  # it may be only a queue
    scout.stalled = scout.stalled + glimpse.step / patience if stuck else 0.0
    scout.reversing = REVERSING_S if scout.stalled > STALL_S else scout.reversing - glimpse.step
    if scout.reversing > 0:
        stopping = scout.reversing < REVERSING_S / 4
        controls.gear, controls.steer, scout.bend = -1, -controls.steer, 0.0
        controls.throttle = 0.0 if stopping else clamp(0.5 + glimpse.speed / slow, 0.0, 0.4)
        controls.brake = 0.5 * stopping
