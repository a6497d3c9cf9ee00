"""What changes in a car once a tick: its controls, its gear and the state of its tyres."""

from outbrake.car.chassis import Axle, Powertrain, engine_torque
from outbrake.car.condition import power_left
from outbrake.car.tyre import tyre_condition
from outbrake.core.clock import TICK
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.signals import Controls
from outbrake.sim.state import Vehicle, Wheel

AIR_TEMPERATURE = single(20.0)  # °C
TYRE_COOLING_TIME = single(25.0)  # s
ROLLING_WARMTH = single(0.65)  # of the way to its best temperature that a tyre gets just by rolling
RACING_SLIDE = single(0.034)  # a racing lap's mean sliding power, per N of load and m/s of gearing
STILL_COOLING = single(0.45)  # cooling at rest, where the airflow at top speed adds 1
MOST_EFFORT = single(12.0)  # times a racing lap's


@kernel
def take_controls(car: Vehicle, powertrain: Powertrain, controls: Controls) -> None:
    """Read the controls, whatever is in them, and work the gearbox."""
    chassis = car.chassis
    steer = controls.steer if controls.steer == controls.steer else 0.0  # NaN steers straight
    car.steer_target = clamp(steer, -1.0, 1.0) * chassis.steering_lock
    car.brake = clamp(controls.brake, 0.0, 1.0)
    car.handbrake = clamp(controls.handbrake, 0.0, 1.0)
    dry = car.fuel <= 0.0 and car.fuel_per_joule > 0.0
    car.throttle = 0.0 if dry else clamp(controls.throttle, 0.0, 1.0)

    gear = max(-1, min(controls.gear, powertrain.gears))
    if gear != car.gear:
        ratio = powertrain.ratios[gear + 1]
        if car.gear != 0:
            car.shift_left = chassis.shift_time
        if car.ratio * ratio > 0.0:  # the gearbox matches the revs
            matched = car.engine_speed * ratio / car.ratio
            car.engine_speed = clamp(matched, chassis.idle, chassis.limiter)
        car.gear, car.ratio = gear, ratio

    engaged = clamp(1.0 - car.shift_left / TICK, 0.0, 1.0)
    car.shift_left = greater(car.shift_left - TICK, 0.0)
    car.throttle *= engaged
    car.clutch_grip = 0.0 if car.gear == 0 else engaged * (1.0 - clamp(controls.clutch, 0.0, 1.0))
    car.full_torque = engine_torque(powertrain, car.engine_speed) * power_left(car.damage)


@kernel
def age_tyres(car: Vehicle) -> None:
    _age_tyre(car, car.chassis.front, car.front_left)
    _age_tyre(car, car.chassis.front, car.front_right)
    _age_tyre(car, car.chassis.rear, car.rear_left)
    _age_tyre(car, car.chassis.rear, car.rear_right)


@kernel
def _age_tyre(car: Vehicle, axle: Axle, wheel: Wheel) -> None:
    """Sliding heats and wears a tyre. Effort is 1 on average over a racing lap."""
    chassis = car.chassis
    racing_work = RACING_SLIDE * axle.static_load * chassis.geared_speed * TICK
    effort = lesser(wheel.work / racing_work, MOST_EFFORT)
    wheel.work = 0.0
    pace = abs(car.speed) / chassis.geared_speed
    sliding = chassis.heating * effort / (STILL_COOLING + pace)
    warmth = lerp(sliding, lesser(4.0 * pace, 1.0), ROLLING_WARMTH)
    settled = AIR_TEMPERATURE + warmth * (chassis.best_temperature - AIR_TEMPERATURE)
    wheel.temperature += (settled - wheel.temperature) * (TICK / TYRE_COOLING_TIME)
    lap_speed = 0.6 * chassis.geared_speed
    wheel.wear = lesser(wheel.wear + effort * lap_speed * TICK / chassis.tyre_life, 1.0)
    condition = tyre_condition(wheel.temperature - chassis.best_temperature, wheel.wear)
    wheel.grip = wheel.ground_grip * condition
