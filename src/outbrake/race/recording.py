"""What is kept of a race, ten times a second for each car."""

import math

from outbrake.core.clock import CONTROL_HZ, TICKS_PER_DECISION
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import greater
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Memory, State
from outbrake.sim.state import Vehicle

FRAME_RATE_HZ = CONTROL_HZ // TICKS_PER_DECISION
STATE_NAMES = tuple(state.name.lower() for state in State)


class Frame:
    x: float  # m from `RaceResult.origin_m` to the centre of the body
    y: float
    heading: float  # rad
    speed: float  # m/s; negative in reverse
    distance: float  # m past the start line, counting laps; negative on the grid
    long_accel: float  # m/s², as felt in the seat
    lateral_accel: float
    steer: float  # -1 to 1, left positive
    throttle: float
    brake: float
    rpm: float
    slip: float  # of the worst tyre; above 1 it slides
    tyre_temperature: float  # °C, mean of the four
    tyre_wear: float  # 0 to 1, mean of the four
    fuel: float  # kg
    damage: float  # 0 to 1
    target_speed: float  # m/s that the driver wants now
    shift: float  # m to the left of the racing line that the driver is heading for
    look_ahead: float  # m to the point that the driver steers by
    gear: int  # -1 is reverse
    lap: int  # from 1
    state: int  # index into STATE_NAMES
    watching: int  # the car that the driver is following or avoiding, or -1


@kernel
def record_car(
    frame: Frame, senses: Senses, car: Vehicle, origin_x: float, origin_y: float
) -> None:
    frame.x, frame.y = single(senses.x - origin_x), single(senses.y - origin_y)
    frame.heading = math.atan2(senses.forward_y, senses.forward_x)
    frame.speed, frame.rpm, frame.gear = senses.speed, senses.rpm, senses.gear
    frame.long_accel, frame.lateral_accel = senses.long_accel, senses.lateral_accel
    frame.fuel, frame.damage = senses.fuel, senses.damage
    front = greater(car.front_left.slip, car.front_right.slip)
    frame.slip = greater(front, greater(car.rear_left.slip, car.rear_right.slip))
    heat, wear = senses.tyre_temperatures, senses.tyre_wear
    frame.tyre_temperature = 0.25 * (heat[0] + heat[1] + heat[2] + heat[3])
    frame.tyre_wear = 0.25 * (wear[0] + wear[1] + wear[2] + wear[3])


@kernel
def record_driver(frame: Frame, memory: Memory, controls: Controls) -> None:
    frame.steer, frame.throttle, frame.brake = controls.steer, controls.throttle, controls.brake
    frame.target_speed, frame.look_ahead = memory.target_speed, memory.look_ahead
    frame.shift, frame.state, frame.watching = memory.shift, memory.state, memory.watching
