"""Seats a pilot in a TORCS car: converts units each way, and nothing more."""

import math

from outbrake.bridges.torcs.abi import MAX_DAMAGE, OUT_OF_RACE, CarState, quick_view
from outbrake.bridges.torcs.engine import Race, Robot
from outbrake.car.chassis import RPM
from outbrake.core.maths import GRAVITY
from outbrake.core.signals import Senses
from outbrake.pilot.pilot import Pilot
from outbrake.sensing.pose import Pose

WHEEL_ORDER = (1, 0, 3, 2)  # TORCS puts the right wheel first


class PilotRobot(Robot):
    def __init__(self, pilot: Pilot) -> None:
        self.pilot = pilot
        self._senses, self._controls = quick_view(pilot.senses), quick_view(pilot.controls)

    def start(self, race: Race, car: CarState) -> None:
        others = [other for other in race.cars if other is not car]
        self._rivals = list(zip(others, map(quick_view, self.pilot.rivals), strict=True))
        for other, pose in self._rivals:
            pose.half_length, pose.half_width = other.length / 2, other.width / 2
        radii = [car.front_radius] * 2 + [car.rear_radius] * 2
        self._wheels = [(car.wheels[index], radii[index]) for index in WHEEL_ORDER]

    def drive(self, race: Race, car: CarState) -> None:
        if race.situation.time < 0:
            car.brake = 1.0
            return
        self._sense(car)
        for other, pose in self._rivals:
            _place(other, pose)
            pose.velocity_x, pose.velocity_y = other.velocity_x, other.velocity_y
            pose.ghost = bool(other.state & OUT_OF_RACE)
        self.pilot.drive(race.situation.step)
        controls = self._controls
        car.steer, car.throttle, car.brake = controls.steer, controls.throttle, controls.brake
        car.clutch, car.wanted_gear = controls.clutch, controls.gear

    def _sense(self, car: CarState) -> None:
        senses = self._senses
        _place(car, senses)
        senses.speed, senses.yaw_rate = car.speed_x, car.yaw_rate
        senses.side_speed = car.speed_y - car.yaw_rate * car.gravity_x
        # Nobody feels the part of an acceleration that is due to gravity.
        senses.long_accel = car.accel_x - GRAVITY * math.sin(car.pitch)
        senses.lateral_accel = car.accel_y + GRAVITY * math.sin(car.roll)
        senses.vertical_accel = car.accel_z + GRAVITY
        senses.wheel_speeds[:] = [wheel.spin * radius for wheel, radius in self._wheels]
        senses.rpm, senses.gear = car.engine_speed / RPM, car.gear
        senses.fuel, senses.damage = car.fuel, min(car.damage / MAX_DAMAGE, 1.0)


def _place(car: CarState, pose: Pose | Senses) -> None:
    """TORCS follows the centre of gravity, and we the centre of the body."""
    pose.forward_x = forward_x = math.cos(car.yaw)
    pose.forward_y = forward_y = math.sin(car.yaw)
    pose.x, pose.y = car.x - car.gravity_x * forward_x, car.y - car.gravity_x * forward_y
