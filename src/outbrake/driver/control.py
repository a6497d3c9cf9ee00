"""The control tier: follows the path and the speed that tactics chose."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import GRAVITY, clamp, greater, lerp, lesser
from outbrake.core.signals import Controls, Senses
from outbrake.driver.guide import lane_at, lane_weight, square_at, stepped, take_fix
from outbrake.driver.lane_change import change_lane
from outbrake.driver.memory import Knowledge, Memory, Technique, eased
from outbrake.driver.pedals import choose_gear, launch, spare_grip, work_pedals
from outbrake.driver.plan import RACING_LINE
from outbrake.driver.profile import limits_at
from outbrake.driver.steering import correction, drift_from_path, rolling_speed, steer_for

WIDE_FORESIGHT = single(0.4)  # s
LEAST_SPARE = single(0.15)  # of the pedals' grip that is used however hard the car is cornering


@kernel
def follow_path(
    known: Knowledge,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    controls: Controls,
    step: float,
) -> None:
    profile = known.profile[0]
    path_drift, swerve = change_lane(known, technique, memory, senses.speed, step)
    fix = take_fix(known, memory, senses)
    memory.error = fix.error - memory.dodge
    memory.alignment = senses.forward_x * fix.forward_x + senses.forward_y * fix.forward_y
    speed = rolling_speed(profile, senses)
    line, lane = (
        known.plan[memory.station, RACING_LINE],
        lane_at(known, memory.station, memory.side),
    )
    share = abs(memory.side)
    memory.shift = (lane.offset - line.offset) * share + memory.dodge
    climb, bank = lerp(line.climb, lane.climb, share), lerp(line.bank, lane.bank, share)
    per_tilt = 1.0 / math.sqrt(1.0 + climb * climb + bank * bank)

    lateral, braking, traction, drive, drag = limits_at(profile, speed)
    wings = profile.downforce * speed * speed
    press = greater((GRAVITY + speed * speed * line.dip) * per_tilt, 0.0)
    load = (press + wings) / (GRAVITY + wings)
    scale = memory.grip * line.grip * greater(lerp(1.0, load, profile.load_exponent), 0.1)
    memory.cornering_limit = lateral * scale
    scale *= greater(line.trust, 1.0)
    grip = lateral * scale

    lead = greater(technique.preview * speed, 0.3 * profile.wheelbase)
    curvature = _curvature_ahead(known, memory, fix.along + lead)
    pull = -GRAVITY * bank * per_tilt
    turning = speed * speed * (curvature / per_tilt + line.dip * bank * per_tilt)
    drift = drift_from_path(profile, senses, fix) - path_drift
    across = turning - pull + swerve + correction(profile, technique, memory, speed, drift, grip)
    steer = steer_for(profile, technique, memory, senses, across, pull, grip)

    wide = -(fix.error + WIDE_FORESIGHT * drift) * clamp(2.0 * (turning - pull) / grip, -1.0, 1.0)
    along = _wanted_accel(known, technique, memory, senses, fix.along, wide)
    along += drag + GRAVITY * climb * per_tilt + line.resistance * press
    along += profile.cornering_drag * senses.lateral_accel * senses.lateral_accel / grip
    use = lesser(abs(across), grip) / grip
    most_drive = traction * scale * technique.traction_use * technique.pace
    most_drive *= greater(spare_grip(use, profile.traction_roundness), LEAST_SPARE)
    most_braking = braking * scale * technique.braking_use
    most_braking *= greater(
        spare_grip(lesser(use, abs(senses.lateral_accel) / grip), 1.0), technique.least_braking
    )
    along = clamp(along, -most_braking, most_drive)
    work_pedals(profile, technique, memory, senses, controls, along, drive, step)
    controls.steer = steer  # only now, as the pedals judge wheel slip by where the wheels point
    controls.throttle = lesser(controls.throttle, technique.pace)
    pulling = lesser(along, drive) * profile.front_drive / traction
    memory.long_use = (pulling if along > 0.0 else along / braking) / scale
    memory.spare = grip * (1.0 - abs(turning - pull) / grip - 0.7 * greater(-memory.long_use, 0.0))
    controls.gear = choose_gear(profile, senses, controls.gear)
    controls.clutch = controls.handbrake = 0.0
    launch(profile, senses, controls, memory.clock - technique.reaction)


@kernel
def _stations_ahead(known: Knowledge, memory: Memory, distance: float) -> tuple[int, int, float]:
    """The stations on either side of a point ahead, and how far between them it is."""
    steps = greater(distance / known.plan[memory.station, RACING_LINE].step + 1.0, 0.0)
    first = stepped(known, memory.station, int(steps) - 1)
    return first, stepped(known, first, 1), steps - single(int(steps))


@kernel
def _curvature_ahead(known: Knowledge, memory: Memory, distance: float) -> float:
    first, second, fraction = _stations_ahead(known, memory, distance)
    if first == second or distance < -2.0 * known.plan[first, RACING_LINE].step:
        return 0.0  # beyond the ends of a stage
    line, lane = known.plan[first, RACING_LINE], lane_at(known, first, memory.side)
    share = lane_weight(line, lane, abs(memory.side))
    next_line, next_lane = known.plan[second, RACING_LINE], lane_at(known, second, memory.side)
    return lerp(
        lerp(line.curvature, next_line.curvature, fraction),
        lerp(lane.curvature, next_lane.curvature, fraction),
        share,
    )


@kernel
def _wanted_accel(
    known: Knowledge,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    along: float,
    wide: float,
) -> float:
    """The change of speed in m/s² that the plan and the traffic call for."""
    profile = known.profile[0]
    distance = along + technique.speed_preview * abs(senses.speed)
    first, second, fraction = _stations_ahead(known, memory, distance)
    near = square_at(known, memory, first, memory.side)
    far = square_at(known, memory, second, memory.side)
    line, lane = known.plan[first, RACING_LINE], lane_at(known, first, memory.side)
    share = abs(memory.side)
    planned = 0.5 * (far - near) / greater(lerp(line.step, lane.step, share), 0.5 * line.step)
    target = math.sqrt(lerp(near, far, fraction))
    too_wide = greater(wide / (2.0 * profile.half_width) - technique.wide_allowance, 0.0)
    target *= greater(
        1.0 - technique.wide_gain * too_wide - technique.tail_lift * memory.oversteer, 0.5
    )
    # The limit rises far faster than any car can as a corner opens, so only falls are fed forward.
    gain = eased(technique.speed_gain, technique.delay_speed, memory)
    accel = lesser(planned, 0.0) + gain * (target - senses.speed)
    memory.target_speed = lesser(target, memory.speed_cap)
    return lesser(accel, gain * (memory.speed_cap - senses.speed))
