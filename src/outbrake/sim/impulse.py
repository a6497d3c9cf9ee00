"""The blow that two touching bodies give each other. It can only take energy away."""

from typing import NamedTuple

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.sensing.pose import Pose
from outbrake.sim.state import Vehicle
from outbrake.sim.terrain import centre_ahead

BOUNCE = single(0.2)  # fraction of the closing speed that comes back
FRICTION = single(0.25)
HARMLESS_BLOW = single(1.0)  # m/s of change in a car's speed
WRECKING_BLOW = single(35.0)


class Touch(NamedTuple):
    x: float  # m from the centre of the first car, in the world's axes
    y: float
    normal_x: float  # the direction in which the first car is pushed
    normal_y: float
    depth: float  # m


class _Lever(NamedTuple):
    """How a push along some direction, at some point, acts on a car."""

    ahead: float  # the direction, in the car's axes
    aside: float
    arm: float  # m, about the centre of gravity


@kernel
def _lever(car: Vehicle, pose: Pose, x: float, y: float, push_x: float, push_y: float) -> _Lever:
    aside = push_y * pose.forward_x - push_x * pose.forward_y
    ahead = push_x * pose.forward_x + push_y * pose.forward_y
    return _Lever(ahead, aside, x * push_y - y * push_x + centre_ahead(car) * aside)


@kernel
def _speed(car: Vehicle, lever: _Lever) -> float:
    return car.speed * lever.ahead + car.side_speed * lever.aside + car.yaw_rate * lever.arm


@kernel
def _mobility(car: Vehicle, lever: _Lever) -> float:
    return 1.0 / (car.chassis.mass + car.fuel) + lever.arm * lever.arm / car.chassis.yaw_inertia


@kernel
def _push(car: Vehicle, lever: _Lever, impulse: float) -> None:
    change = impulse / (car.chassis.mass + car.fuel)
    car.speed += change * lever.ahead
    car.side_speed += change * lever.aside
    car.yaw_rate += impulse * lever.arm / car.chassis.yaw_inertia
    harm = greater(abs(change) - HARMLESS_BLOW, 0.0) / WRECKING_BLOW
    car.damage = lesser(car.damage + harm * (harm + 0.1) * car.chassis.fragility, 1.0)


@kernel
def collide(
    car: Vehicle, pose: Pose, other: Vehicle, other_pose: Pose, touch: Touch, other_moves: float
) -> None:
    """Part two cars. With `other_moves` 0 in place of 1, the first has hit something fixed."""
    other_x, other_y = (
        touch.x + single(pose.x - other_pose.x),
        touch.y + single(pose.y - other_pose.y),
    )
    push_x, push_y = touch.normal_x, touch.normal_y
    bounce, low, high = BOUNCE, 0.0, 1e30
    for _ in range(2):  # square to the surface, then along it
        mine = _lever(car, pose, touch.x, touch.y, push_x, push_y)
        theirs = _lever(other, other_pose, other_x, other_y, push_x, push_y)
        closing = other_moves * _speed(other, theirs) - _speed(car, mine)
        mobility = _mobility(car, mine) + other_moves * _mobility(other, theirs)
        impulse = clamp((1.0 + bounce) * closing / mobility, low, high)
        _push(car, mine, impulse)
        _push(other, theirs, -impulse * other_moves)
        push_x, push_y = -push_y, push_x
        bounce, low, high = 0.0, -FRICTION * impulse, FRICTION * impulse

    their_share = other_moves * car.chassis.mass / (car.chassis.mass + other.chassis.mass)
    pose.x += touch.normal_x * touch.depth * (1.0 - their_share)
    pose.y += touch.normal_y * touch.depth * (1.0 - their_share)
    other_pose.x -= touch.normal_x * touch.depth * their_share
    other_pose.y -= touch.normal_y * touch.depth * their_share
