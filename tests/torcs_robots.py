"""Simple robots for testing the TORCS host: the module that its child process runs."""

import ctypes
import json
import math
import os

from outbrake.bridges.torcs.child import serve
from outbrake.bridges.torcs.engine import Robot
from outbrake.bridges.torcs.event import OUR_ROBOT


class Plodder(Robot):
    """Keeps to a lane at 25 m/s, until `mishap` befalls it five seconds in."""

    def __init__(self, home, mishap):
        self.home, self.mishap = home, mishap

    def start(self, race, car):
        self.car, self.lane = car, car.to_middle

    def drive(self, race, car):
        angle = math.remainder(race.track_heading(car) - car.yaw, math.tau)
        car.steer = (angle - 0.05 * (car.to_middle - self.lane)) / car.steer_lock
        car.throttle, car.brake, car.wanted_gear = 0.5 * (car.speed_x < 25), 0.0, 2
        if race.situation.time > 5:
            self.suffer(race, car)

    def suffer(self, race, car):
        if self.mishap == "segfault":
            ctypes.string_at(0)
        elif self.mishap == "bug":
            raise ZeroDivisionError("the robot's own fault")
        elif self.mishap == "stop":
            race.stop()
        elif self.mishap == "park":
            car.throttle, car.brake = 0.0, 1.0
        elif self.mishap == "hang":
            (self.home / "pid").write_text(str(os.getpid()))
            while True:
                os.read(os.pipe()[0], 1)

    def finish(self, race):
        seen = {"time": race.situation.time, "length": self.car.length, "lock": self.car.steer_lock}
        (self.home / f"seen{self.car.index}.json").write_text(json.dumps(seen))


def make_robots(event, orders, home):
    return [Plodder(home, orders) for one in event.entrants if one.robot == OUR_ROBOT]


if __name__ == "__main__":
    serve(make_robots)
