"""Joins a car's motion in the plane of the road to its place on the map.

With the road's gradient p and the car's velocity v seen from above, the road presses on the car
with (g + v · dp/dt) / W, where W = sqrt(1 + p · p). That one term is banking, crests and dips.
"""

import math

from outbrake.core.clock import TICK
from outbrake.core.kernels import kernel, single
from outbrake.core.maths import GRAVITY, clamp, lesser
from outbrake.core.rotation import small_rotation
from outbrake.sensing.pose import Pose
from outbrake.sim.state import Vehicle, Wheel
from outbrake.track.locate import grip_on, ground_at, slope_at
from outbrake.track.sector import Ground, Sector

MOST_PRESS = single(8 * 9.81)  # m/s²; the suspension bottoms out
PARKING_SPEED = single(0.05)  # of the crawl speed; below it, held wheels do not creep


@kernel
def centre_ahead(car: Vehicle) -> float:
    """Metres from the centre of gravity forwards to the centre of the body."""
    return 0.5 * (car.chassis.front.position + car.chassis.rear.position)


@kernel
def _tilt(car: Vehicle, pose: Pose) -> tuple[float, float]:
    """The ground's rise per metre ahead of the car and to its left."""
    return (
        car.slope_x * pose.forward_x + car.slope_y * pose.forward_y,
        car.slope_y * pose.forward_x - car.slope_x * pose.forward_y,
    )


@kernel
def move(car: Vehicle, pose: Pose) -> None:
    """Carry the tick's motion over to the map."""
    if _is_parked(car):
        car.speed = car.side_speed = car.yaw_rate = 0.0
        car.moved_ahead = car.moved_aside = car.turned = 0.0
    climb, bank = _tilt(car, pose)
    stretch = 1.0 + climb * climb
    tilt = stretch + bank * bank
    per_tilt, per_stretch = 1.0 / math.sqrt(tilt), 1.0 / math.sqrt(stretch)
    sideways = car.moved_aside + centre_ahead(car) * car.turned
    ahead = (car.moved_ahead - sideways * climb * bank * per_tilt) * per_stretch
    aside = sideways * stretch * per_tilt * per_stretch
    moved_x = ahead * pose.forward_x - aside * pose.forward_y
    moved_y = ahead * pose.forward_y + aside * pose.forward_x
    pose.x += moved_x
    pose.y += moved_y
    pose.velocity_x, pose.velocity_y = moved_x / TICK, moved_y / TICK

    # Seen from above, part of a banked turn comes from the road and not from yaw.
    curving = (car.press / per_tilt - GRAVITY) * car.speed / (car.speed * car.speed + 1.0)
    cos, sin = small_rotation((car.turned * stretch - curving * bank * per_tilt * TICK) * per_tilt)
    forward_x = pose.forward_x * cos - pose.forward_y * sin
    forward_y = pose.forward_y * cos + pose.forward_x * sin
    per_length = 1.0 / math.sqrt(forward_x * forward_x + forward_y * forward_y)
    pose.forward_x, pose.forward_y = forward_x * per_length, forward_y * per_length
    car.moved_ahead = car.moved_aside = car.turned = 0.0


@kernel
def _is_parked(car: Vehicle) -> bool:
    """Static friction, which a tyre that needs slip to make force does not have."""
    chassis = car.chassis
    if abs(car.speed) + abs(car.side_speed) > PARKING_SPEED * chassis.crawl_speed:
        return False
    held = lesser(abs(car.front_left.speed), abs(car.rear_left.speed)) < 1e-4
    still = abs(car.yaw_rate) * chassis.front.position < PARKING_SPEED * chassis.crawl_speed
    return held and still and car.throttle == 0.0 and car.brake + car.handbrake > 0.0


@kernel
def feel_ground(car: Vehicle, pose: Pose, sector: Sector) -> None:
    """Set gravity, the road's press and each wheel's surface for the coming tick."""
    slope_x, slope_y = slope_at(sector, pose.place.along, pose.place.offset)
    rise = (slope_x - car.slope_x) * pose.velocity_x + (slope_y - car.slope_y) * pose.velocity_y
    car.slope_x, car.slope_y = slope_x, slope_y
    climb, bank = _tilt(car, pose)
    per_stretch = 1.0 / math.sqrt(1.0 + climb * climb)
    per_tilt = 1.0 / math.sqrt(1.0 + climb * climb + bank * bank)
    car.press = clamp((GRAVITY + rise / TICK) * per_tilt, 0.0, MOST_PRESS)
    car.gravity_ahead = -GRAVITY * climb * per_stretch
    car.gravity_aside = -GRAVITY * bank * per_stretch * per_tilt

    gate = sector.entry
    half_wheelbase = car.chassis.front.position - centre_ahead(car)
    nose = half_wheelbase * (pose.forward_x * gate.across_x + pose.forward_y * gate.across_y)
    side = car.chassis.half_track * (
        pose.forward_x * gate.across_y - pose.forward_y * gate.across_x
    )
    along, offset = pose.place.along, pose.place.offset
    # All four are found first: after a write, the sector's edges would have to be read again.
    front_left = ground_at(sector, along, offset + nose + side)
    front_right = ground_at(sector, along, offset + nose - side)
    rear_left = ground_at(sector, along, offset - nose + side)
    rear_right = ground_at(sector, along, offset - nose - side)
    _feel_surface(car, car.front_left, front_left)
    _feel_surface(car, car.front_right, front_right)
    _feel_surface(car, car.rear_left, rear_left)
    _feel_surface(car, car.rear_right, rear_right)


@kernel
def _feel_surface(car: Vehicle, wheel: Wheel, ground: Ground) -> None:
    wheel.ground_grip = grip_on(ground, car.chassis.loose_grip, car.chassis.bump_sensitivity)
    wheel.ground_resistance = ground.rolling_resistance
