"""Serves SCR from stock TORCS: the robots, in the process that TORCS runs in."""

import functools
import json
import math
import time
from pathlib import Path

from outbrake.bridges.scr.in_torcs import PORTS_FILE, REPORT_FILE, Orders, Report
from outbrake.bridges.scr.ports import Ports
from outbrake.bridges.scr.protocol import KPH, RPM_SCALE, SHUTDOWN, Readings
from outbrake.bridges.scr.sensors import Sensors, aim, look_from_place
from outbrake.bridges.scr.text import Message
from outbrake.bridges.torcs.abi import OUT_OF_RACE, CarState, quick_view
from outbrake.bridges.torcs.child import serve
from outbrake.bridges.torcs.engine import Race, Robot
from outbrake.bridges.torcs.event import Event
from outbrake.core.files import replacing
from outbrake.core.records import Array, new_records
from outbrake.formats.tracks import load_track
from outbrake.sensing.pose import Pose
from outbrake.track.sector import Sector

cached_track, cached_ports = functools.cache(load_track), functools.cache(Ports)


class ClientRobot(Robot):
    """Converts between one car and its client."""

    def __init__(self, ports: Ports, index: int, sectors: Array[Sector], cars: int) -> None:
        self.sensors, self._sectors = new_records(Sensors, 1), sectors
        self._frame, self._action = Message(Readings), quick_view(ports.actions[index])
        self._readings = quick_view(self._frame.records[0])
        self._last_s = math.nan
        self._look(new_records(Pose, cars), 0, -1.0)  # compiles, before the fork

    def _look(self, poses: Array[Pose], car: int, time_s: float) -> memoryview:
        look_from_place(
            self.sensors, self._frame.records, self._sectors, poses, car, self._action.focus, time_s
        )
        return self._frame.written()

    def start(self, race: Race, car: CarState) -> None:
        self.car, self._last_s = car, car.distance_from_start

    def drive(self, race: Race, car: CarState) -> None:
        action = self._action
        car.steer = min(max(action.steer, -1.0), 1.0)
        pedals = action.accel, action.brake, action.clutch
        car.throttle, car.brake, car.clutch = (min(max(pedal, 0.0), 1.0) for pedal in pedals)
        car.wanted_gear = int(min(max(action.gear, -100), 100))

    def frame(self, race: Race, poses: Array[Pose], length_m: float) -> memoryview:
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
        return self._look(poses, car.index, race.situation.time)


class Marshal(ClientRobot):
    """The first client's robot, which also talks to all the clients before anyone drives."""

    def __init__(self, orders: Orders, event: Event, home: Path) -> None:
        track, cars = cached_track(f"torcs:{event.track}"), len(event.entrants)
        self._ports, self._home, self._length_m = (
            cached_ports(orders.settings),
            home,
            track.length_m,
        )
        super().__init__(self._ports, 0, track.sectors, cars)
        others = range(1, orders.settings.clients)
        self.robots = [self, *(ClientRobot(self._ports, n, track.sectors, cars) for n in others)]
        for index, robot in enumerate(self.robots):
            robot.sensors["noisy"] = orders.settings.noise
            robot.sensors["seed"] = orders.settings.seed_for(index, orders.restarts)
        self._poses = new_records(Pose, cars)
        self._views = [quick_view(pose) for pose in self._poses]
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
        frames = [robot.frame(race, self._poses, self._length_m) for robot in self.robots]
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
        frames = [robot.frame(race, self._poses, self._length_m) for robot in self.robots]
        ports.exchange(frames, race.situation.time)  # with the last lap's time in them
        ports.dismiss(SHUTDOWN)


def make_robots(event: Event, orders: str, home: Path) -> list[ClientRobot]:
    return Marshal(Orders.model_validate_json(orders), event, home).robots


if __name__ == "__main__":
    serve(make_robots)
