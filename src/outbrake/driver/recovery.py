"""Gets a car that is stuck, or facing the wrong way, going again with its controls alone."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.core.random import uniform
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Knowledge, Memory, State
from outbrake.driver.plan import RACING_LINE
from outbrake.driver.profile import Profile

STALL_TIME = single(1.2)  # s of pushing without moving before trying reverse
QUEUE_PATIENCE = single(4.0)  # times that, when it is a car ahead that we are waiting for
LEAST_PULL = single(0.02)  # m/s²; a heavy car in the sand does little better
ASKEW = single(0.75)  # cosine of the angle to the path beyond which the car must go slowly


@kernel
def _manoeuvring_speed(profile: Profile) -> float:
    """In m/s: a gentle turn on full lock."""
    return math.sqrt(0.25 * profile.limits[0].lateral * profile.wheelbase / profile.steering_lock)


@kernel
def watch_for_trouble(known: Knowledge, memory: Memory, senses: Senses, step: float) -> None:
    profile = known.profile[0]
    slow = _manoeuvring_speed(profile)
    if memory.alignment < ASKEW and memory.clock > STALL_TIME:
        memory.speed_cap = lesser(memory.speed_cap, slow)
        memory.state = State.RECOVER
    pulling_away = senses.speed > greater(memory.last_speed, 0.0) + LEAST_PULL * step
    memory.last_speed = senses.speed
    if memory.reversing > 0.0:
        memory.reversing = greater(memory.reversing - step, 0.0)
        memory.state = State.RECOVER
    elif abs(senses.speed) < 0.1 * slow and not pulling_away:
        memory.stalled += step / (1.0 if memory.speed_cap > 0.2 * slow else QUEUE_PATIENCE)
        if memory.stalled > STALL_TIME:
            # Cars that are wedged together must not all make the same move.
            luck = uniform(memory.seed, 0, 0, int(memory.clock / step))
            memory.reversing = 0.8 + (0.6 + 1.6 * luck) * 2.0 * profile.half_length / slow
            memory.stalled = 0.0
    else:
        memory.stalled = greater(memory.stalled - 0.5 * step, 0.0)


@kernel
def back_away(known: Knowledge, memory: Memory, senses: Senses, controls: Controls) -> None:
    """Reverse, swinging the nose towards a point on the path ahead."""
    profile = known.profile[0]
    station = known.plan[memory.station, RACING_LINE]
    turned = senses.forward_y * station.forward_x - senses.forward_x * station.forward_y
    turned = turned if memory.alignment > 0.0 else math.copysign(2.0, turned)
    wanted = clamp(-0.25 * memory.error / profile.half_length, -0.5, 0.5)
    slow = _manoeuvring_speed(profile)
    stopping = memory.reversing < 0.4 or _is_blocked_behind(profile, senses)
    controls.steer = clamp(3.0 * (turned - wanted), -1.0, 1.0)
    controls.gear = -1
    wheels = senses.wheel_speeds
    fastest = -lesser(lesser(wheels[0], wheels[1]), lesser(wheels[2], wheels[3]))
    spinning = fastest + senses.speed > 0.25 * slow
    controls.throttle = 0.0 if stopping or spinning else clamp(1.0 - fastest / slow, 0.0, 0.6)
    controls.brake = 0.5 if stopping or senses.speed > 0.2 * slow else 0.0


@kernel
def _is_blocked_behind(profile: Profile, senses: Senses) -> bool:
    for index in range(senses.rival_count):
        rival = senses.rivals[index]
        near = -2.4 * profile.half_length < rival.ahead < -profile.half_length
        if near and abs(rival.aside) < 2.0 * profile.half_width:
            return True
    return False
