"""Every car in the game, from its multi-car packets, as the rivals that a pilot sees."""

import math

import numpy as np
from lfs_insim.packets import CCI, IS_MCI, CompCar

from outbrake.core.records import new_records
from outbrake.pilot.pilot import Pilot
from outbrake.sensing.pose import Pose

MOST_CARS = 48  # in one race
JUMP_M = 15.0  # a car that moves further between two packets was put there by the game
MOTION = ("x", "y", "forward_x", "forward_y", "velocity_x", "velocity_y")


class Traffic:
    def __init__(self) -> None:
        self.cars: dict[int, CompCar] = {}  # by player id
        self._arriving: dict[int, CompCar] = {}
        self._poses = new_records(Pose, MOST_CARS)
        self._ids = np.full(MOST_CARS, -1)

    def take(self, packet: IS_MCI) -> None:
        """A large field comes in several packets, and counts once the last is here."""
        for car in packet.Info:
            if car.Info & CCI.FIRST:
                self._arriving = {}
            self._arriving[car.PLID] = car
            if car.Info & CCI.LAST:
                self.cars, self._arriving = self._arriving, {}
                self._fill_poses()

    def forget(self, player_id: int) -> None:
        self.cars.pop(player_id, None)
        self._fill_poses()

    def _fill_poses(self) -> None:
        self._ids[:] = -1
        for slot, player_id in enumerate(sorted(self.cars)[:MOST_CARS]):
            car, pose = self.cars[player_id], self._poses[slot]
            heading, course = math.radians(car.heading_deg), math.radians(car.direction_deg)
            pose.x, pose.y = car.x_m, car.y_m
            pose.forward_x, pose.forward_y = -math.sin(heading), math.cos(heading)
            pose.velocity_x = -car.speed_mps * math.sin(course)
            pose.velocity_y = car.speed_mps * math.cos(course)
            self._ids[slot] = player_id

    def show(self, pilot: Pilot, own_id: int) -> None:
        """The game gives no sizes, so every rival is as large as the pilot's own car."""
        rivals, poses = pilot.rivals, self._poses
        # One step as a ghost has the pilot look for a car afresh.
        jumped = np.hypot(poses["x"] - rivals["x"], poses["y"] - rivals["y"]) > JUMP_M
        rivals["ghost"] = jumped | (self._ids < 0) | (self._ids == own_id)
        for field in MOTION:
            rivals[field] = poses[field]
        rivals["half_length"] = pilot.profile.half_length
        rivals["half_width"] = pilot.profile.half_width
