"""Serves SCR from stock TORCS: the robots, in the process that TORCS runs in."""

import functools
import json
import math
import time
from pathlib import Path

from outbrake.bridges.scr.in_torcs import PORTS_FILE, REPORT_FILE, Orders, Report
from outbrake.bridges.scr.ports import Ports
from outbrake.bridges.scr.protocol import KPH, RPM_SCALE, SHUTDOWN, Action, Readings
from outbrake.bridges.scr.sensors import Sensors, aim, look_from_place
from outbrake.bridges.scr.text import Message
from outbrake.bridges.torcs.abi import OUT_OF_RACE, CarState, quick_view
from outbrake.bridges.torcs.child import serve
from outbrake.bridges.torcs.engine import Race, Robot
from outbrake.bridges.torcs.event import Event
from outbrake.core.calls import bound
from outbrake.core.files import replacing
from outbrake.core.records import Array, new_records
from outbrake.formats.tracks import load_track
from outbrake.sensing.pose import Pose
from outbrake.track.sector import Sector

cached_track, cached_ports = functools.cache(load_track), functools.cache(Ports)


class ClientRobot(Robot):
    """Converts between one car and its client."""

    def __init__(self, action: Action, sectors: Array[Sector], poses: Array[Pose]) -> None:
        self.sensors, self._frame = new_records(Sensors, 1), Message(Readings)
        self._action, self._readings = quick_view(action), quick_view(self._frame.records[0])
        arguments = self.sensors, self._frame.records, sectors, poses
        self._look = bound(look_from_place, *arguments, then=(0, 0.0, 0.0))
        self._frame.written()  # compiles, before the fork

    def start(self, race: Race, car: CarState) -> None:
        self.car, self._last_s = car, car.distance_from_start

    def drive(self, race: Race, car: CarState) -> None:
        action = self._action
        car.steer = min(max(action.steer, -1.0), 1.0)
        pedals = action.accel, action.brake, action.clutch
        car.throttle, car.brake, car.clutch = (min(max(pedal, 0.0), 1.0) for pedal in pedals)
        car.wanted_gear = int(min(max(action.gear, -100), 100))

    def frame(self, race: Race, length_m: float) -> memoryview:
        car, own = self.car, self._readings
        own.angle = math.remainder(race.track_heading(car) - car.yaw, math.tau)
        own.cur_lap_time, own.last_lap_time = car.lap_time, car.last_lap_time
        own.dist_from_start = car.distance_from_start
        if race.situation.time > 0:
            own.dist_raced += math.remainder(own.dist_from_start - self._last_s, length_m)
        self._last_s = own.dist_from_start
        own.damage, own.fuel, own.gear, own.race_pos = car.damage, car.fuel, car.gear, car.position
        own.rpm = car.engine_speed * RPM_SCALE
        own.speed_x, own.speed_y = car.speed_x * KPH, car.speed_y * KPH
        own.speed_z, own.z = car.speed_z * KPH, car.z - race.road_height(car)
        own.track_pos = 2 * car.to_middle / (car.to_left + car.to_right)
        own.wheel_spin_vel[:] = [wheel.spin for wheel in car.wheels]
        self._look(car.index, self._action.focus, race.situation.time)
        return self._frame.written()


class Marshal(ClientRobot):
    """The first client's robot, which also talks to all the clients before anyone drives."""

    def __init__(self, orders: Orders, event: Event, home: Path) -> None:
        track, poses = cached_track(f"torcs:{event.track}"), new_records(Pose, len(event.entrants))
        self._ports, self._home = cached_ports(orders.settings), home
        self._length_m, (first, *others) = track.length_m, self._ports.actions
        super().__init__(first, track.sectors, poses)
        self.robots = [self, *(ClientRobot(action, track.sectors, poses) for action in others)]
        for index, robot in enumerate(self.robots):
            robot.sensors["noisy"] = orders.settings.noise
            robot.sensors["seed"] = orders.settings.seed_for(index, orders.restarts)
        self._views = [quick_view(pose) for pose in poses]
        self._ticks, self._started, self._restarting = 0, 0.0, False

    def watch(self, race: Race) -> None:
        ports = self._ports
        if not self._ticks:
            self._gather()
        if not any(port.client for port in ports.all):
            return
        self._ticks += 1
        for car, pose in zip(race.cars, self._views, strict=True):
            pose.x, pose.y, pose.ghost = car.x, car.y, bool(car.state & OUT_OF_RACE)
            pose.forward_x, pose.forward_y = math.cos(car.yaw), math.sin(car.yaw)
        frames = [robot.frame(race, self._length_m) for robot in self.robots]
        if not ports.exchange(frames, race.situation.time):
            self._restarting = True
            ports.dismiss()
            race.stop()
        for index, robot in enumerate(self.robots):
            if robot.car.state & OUT_OF_RACE:
                ports.release(index)

    def _gather(self) -> None:
        with replacing(self._home / PORTS_FILE) as file:
            file.write(json.dumps(self._ports.numbers).encode())
        self._ports.gather()
        for robot, port in zip(self.robots, self._ports.all, strict=True):
            aim(robot.sensors[0], port.angles_deg)
        self._started = time.perf_counter()

    def finish(self, race: Race) -> None:
        if self._restarting:
            return
        ports = self._ports
        report = Report(
            ports=ports.numbers,
            late_ticks=tuple(port.late_ticks for port in ports.all),
            ticks=self._ticks,
            wall_s=time.perf_counter() - self._started,
        )
        (self._home / REPORT_FILE).write_text(report.model_dump_json())
        frames = [robot.frame(race, self._length_m) for robot in self.robots]
        ports.exchange(frames, race.situation.time)  # with the last lap's time in them
        ports.dismiss(SHUTDOWN)


def make_robots(event: Event, orders: str, home: Path) -> list[ClientRobot]:
    return Marshal(Orders.model_validate_json(orders), event, home).robots


if __name__ == "__main__":
    serve(make_robots)
