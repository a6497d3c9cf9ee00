"""Makes up for late controls: moves the senses on to when the next command will reach the car.

A single-track model is run through the steering that is still on its way. What the model has
lately got wrong is added back, so that it only has to be right about changes.
"""

from typing import Annotated

from outbrake.car.tyre import force_per_slip
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import greater, lerp
from outbrake.core.records import Array
from outbrake.core.rotation import small_rotation
from outbrake.core.signals import Senses
from outbrake.driver.memory import Memory
from outbrake.driver.profile import Profile

HISTORY = 64  # steps
LEARNING_TIME = single(0.25)  # s over which the model's errors are averaged
REAR_RESERVE = single(1.08)  # the rear axle's grip over the front's, typically


class Anticipation:
    steering: Annotated[Array[float], (HISTORY,)]  # a ring of past commands
    newest: int
    side_speed: float  # as sensed at the step before
    yaw_rate: float
    side_error: float  # m/s² that the model misses
    yaw_error: float  # rad/s²


@kernel
def remember_steering(state: Anticipation, steer: float) -> None:
    state.newest = (state.newest + 1) % HISTORY
    state.steering[state.newest] = steer


@kernel
def _rates(
    profile: Profile, grip: float, steer: float, speed: float, side_speed: float, yaw_rate: float
) -> tuple[float, float]:
    swing, per_peak = 0.5 * profile.wheelbase * yaw_rate, 1.0 / profile.peak_slip_angle
    front = (steer * profile.steering_lock - (side_speed + swing) / speed) * per_peak
    rear = (swing - side_speed) / speed * per_peak
    front *= grip * force_per_slip(abs(front), 1.0)
    rear *= grip * force_per_slip(abs(rear), 1.0) * REAR_RESERVE
    return 0.5 * (front + rear) - speed * yaw_rate, (front - rear) / profile.yaw_length


@kernel
def anticipate(
    state: Anticipation, profile: Profile, memory: Memory, senses: Senses, step: float
) -> None:
    steps = min(int(memory.delay / greater(step, 1e-4) + 0.5), HISTORY - 2)
    speed, side_speed, yaw_rate = senses.speed, senses.side_speed, senses.yaw_rate
    before = state.side_speed, state.yaw_rate
    state.side_speed, state.yaw_rate = side_speed, yaw_rate
    grip = memory.cornering_limit
    slowest = greater(3.0 * grip * step / profile.peak_slip_angle, profile.crawl_speed)
    if steps == 0 or step == 0.0 or speed < slowest:
        return  # too slow for the model to be stable, and for a delay to matter

    oldest = state.newest + HISTORY - steps
    sliding, turning = _rates(profile, grip, state.steering[oldest % HISTORY], speed, *before)
    share = step / (step + LEARNING_TIME)
    state.side_error = lerp(state.side_error, (side_speed - before[0]) / step - sliding, share)
    state.yaw_error = lerp(state.yaw_error, (yaw_rate - before[1]) / step - turning, share)
    for ahead in range(1, steps + 1):
        steer = state.steering[(oldest + ahead) % HISTORY]
        sliding, turning = _rates(profile, grip, steer, speed, side_speed, yaw_rate)
        side_speed += (sliding + state.side_error) * step
        yaw_rate += (turning + state.yaw_error) * step
        speed += senses.long_accel * step
        cos, sin = small_rotation(yaw_rate * step)
        x, y = senses.forward_x, senses.forward_y
        senses.forward_x, senses.forward_y = x * cos - y * sin, y * cos + x * sin
        senses.x += (speed * senses.forward_x - side_speed * senses.forward_y) * step
        senses.y += (speed * senses.forward_y + side_speed * senses.forward_x) * step
    swing = (yaw_rate - senses.yaw_rate) * profile.half_track
    for wheel in range(4):  # so that their slip stays as it was sensed
        senses.wheel_speeds[wheel] += speed - senses.speed + (swing if wheel & 1 else -swing)
    senses.speed, senses.side_speed, senses.yaw_rate = speed, side_speed, yaw_rate
