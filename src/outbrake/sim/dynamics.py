"""One physics substep of one car. There are no branches here, so eight cars run at once."""

import math

from outbrake.car.chassis import Axle, Loading, axle_grip
from outbrake.car.condition import downforce_left, drag_factor
from outbrake.core.kernels import kernel
from outbrake.core.maths import clamp, greater
from outbrake.core.rotation import small_rotation
from outbrake.sim.state import Sway, Vehicle, Wheel
from outbrake.sim.wheels import (
    Patch,
    roll_wheel,
    through_clutch,
    through_differential,
    touch_ground,
)

Pair = tuple[float, float]
Patches = tuple[Patch, Patch]  # left, right


@kernel
def substep(car: Vehicle, step: float) -> None:
    chassis = car.chassis
    most_turn = chassis.steering_rate * step
    car.steer += clamp(car.steer_target - car.steer, -most_turn, most_turn)
    steered, straight = small_rotation(car.steer), (1.0, 0.0)
    mass = chassis.mass + car.fuel
    downforce = chassis.downforce * downforce_left(car.damage, car.shelter) * car.speed * car.speed
    loading = Loading(mass * car.press, downforce, car.pitch.force, car.roll.force)

    front_wheels, rear_wheels = (car.front_left, car.front_right), (car.rear_left, car.rear_right)
    front = _touch_axle(car, chassis.front, front_wheels, loading, steered, step)
    rear = _touch_axle(car, chassis.rear, rear_wheels, loading, straight, step)
    front_drive, rear_drive = _drive_axles(car, front, rear, step)
    on_front = _roll_axle(car, chassis.front, front_wheels, front, front_drive, steered, step)
    on_rear = _roll_axle(car, chassis.rear, rear_wheels, rear, rear_drive, straight, step)

    ahead, aside = on_front[0] + on_rear[0], on_front[1] + on_rear[1]
    _sway(car, car.pitch, ahead, step)
    _sway(car, car.roll, aside, step)
    _accelerate(car, ahead, aside, on_front[2] + on_rear[2], step)


@kernel
def _touch_axle(
    car: Vehicle, axle: Axle, wheels: tuple[Wheel, Wheel], loading: Loading, turn: Pair, step: float
) -> Patches:
    chassis = car.chassis
    cos, sin = turn
    grip = axle_grip(chassis, axle, loading)
    aside = car.side_speed + car.yaw_rate * axle.position
    left = car.speed - car.yaw_rate * chassis.half_track
    right = car.speed + car.yaw_rate * chassis.half_track
    left_velocity = left * cos + aside * sin, aside * cos - left * sin
    right_velocity = right * cos + aside * sin, aside * cos - right * sin
    return (
        touch_ground(chassis, wheels[0], grip.load_left, grip.capacity_left, left_velocity, step),
        touch_ground(
            chassis, wheels[1], grip.load_right, grip.capacity_right, right_velocity, step
        ),
    )


@kernel
def _drive_axles(car: Vehicle, front: Patches, rear: Patches, step: float) -> Pair:
    share, rest = car.chassis.front.drive_share, car.chassis.rear.drive_share
    speeds = (
        0.5 * (front[0].free_speed + front[1].free_speed),
        0.5 * (rear[0].free_speed + rear[1].free_speed),
    )
    mobilities = (
        0.25 * (front[0].mobility + front[1].mobility),
        0.25 * (rear[0].mobility + rear[1].mobility),
    )
    shaft_speed = share * speeds[0] + rest * speeds[1]
    shaft_mobility = share * share * mobilities[0] + rest * rest * mobilities[1]
    force = through_clutch(car, shaft_speed, shaft_mobility, step)
    return through_differential(force, share, speeds, mobilities, car.chassis.differential_lock)


@kernel
def _roll_axle(
    car: Vehicle,
    axle: Axle,
    wheels: tuple[Wheel, Wheel],
    patches: Patches,
    drive: float,
    turn: Pair,
    step: float,
) -> tuple[float, float, float]:
    """The axle's force ahead, its force to the left and its yaw moment, in the car's axes."""
    cos, sin = turn
    left_drive, right_drive = through_differential(
        drive,
        0.5,
        (patches[0].free_speed, patches[1].free_speed),
        (patches[0].mobility, patches[1].mobility),
        car.chassis.differential_lock,
    )
    left = roll_wheel(car, axle, wheels[0], patches[0], left_drive, step)
    right = roll_wheel(car, axle, wheels[1], patches[1], right_drive, step)
    left_ahead, right_ahead = left[0] * cos - left[1] * sin, right[0] * cos - right[1] * sin
    aside = (left[0] + right[0]) * sin + (left[1] + right[1]) * cos
    moment = aside * axle.position + (right_ahead - left_ahead) * car.chassis.half_track
    return left_ahead + right_ahead, aside, moment


@kernel
def _sway(car: Vehicle, sway: Sway, tyre_force: float, step: float) -> None:
    rate = car.chassis.sway_rate
    damper_time = 2.0 * car.chassis.sway_damping / rate
    sway.rate += (tyre_force - sway.force) * rate * rate * step
    sway.deflection += sway.rate * step
    sway.force = sway.deflection + damper_time * sway.rate


@kernel
def _accelerate(car: Vehicle, ahead: float, aside: float, moment: float, step: float) -> None:
    chassis = car.chassis
    airspeed = math.sqrt(car.speed * car.speed + car.side_speed * car.side_speed)
    drag = chassis.drag * drag_factor(car.damage, car.shelter) * airspeed
    per_mass = 1.0 / (chassis.mass + car.fuel)
    car.long_accel = (ahead - drag * car.speed) * per_mass
    car.lateral_accel = (aside - drag * car.side_speed) * per_mass

    tail = car.side_speed + car.yaw_rate * chassis.rear.position
    tail /= greater(airspeed, chassis.crawl_speed)
    overslip = tail - clamp(tail, -chassis.peak_slip_angle, chassis.peak_slip_angle)
    car.yaw_rate += (moment / chassis.yaw_inertia + chassis.stability * overslip) * step

    # Turn the velocity into the car's new axes, and move at the mean of the old and the new.
    cos, sin = small_rotation(car.yaw_rate * step)
    speed = car.speed + (car.long_accel + car.gravity_ahead) * step
    side_speed = car.side_speed + (car.lateral_accel + car.gravity_aside) * step
    forwards, sideways = (
        0.5 * (car.speed + speed) * step,
        0.5 * (car.side_speed + side_speed) * step,
    )
    car.speed, car.side_speed = speed * cos + side_speed * sin, side_speed * cos - speed * sin
    cos, sin = small_rotation(car.turned)
    car.moved_ahead += forwards * cos - sideways * sin
    car.moved_aside += forwards * sin + sideways * cos
    car.turned += car.yaw_rate * step
