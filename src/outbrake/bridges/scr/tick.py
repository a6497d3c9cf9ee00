"""One tick of our simulator for SCR clients: act, step, sense and write the frames."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outbrake.bridges.scr.protocol import KPH, MAX_DAMAGE, RPM_SCALE, Action, Readings
from outbrake.bridges.scr.sensors import Sensors, look_around
from outbrake.bridges.scr.text import Bytes, Group, write_groups
from outbrake.core.clock import CONTROL_HZ
from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.records import Array, Double, Floats, Table
from outbrake.core.signals import Controls
from outbrake.race.timing import Progress, keep_time
from outbrake.sensing.pose import Pose
from outbrake.sim.state import Vehicle, Worlds
from outbrake.sim.step import step_worlds, vehicle_of
from outbrake.sim.terrain import centre_ahead
from outbrake.track.locate import edges_at, follow_route, position_in
from outbrake.track.sector import Sector

LAP_ALLOWANCE_S, LEAST_SPEED_MPS = 84.5, 10.0  # as in TORCS, a slower lap puts a car out
RUN_ON_TICKS = 60  # for which frames still come after a car's race, as they do from TORCS


class Seat:
    """A client's place in the race. Its car has the same index."""

    start: Double  # m past the start line, on the grid
    wheel_radius: float  # m
    height: float  # m of the centre of gravity above the road
    ticks_over: int  # since it took the flag or was put out
    frame_length: int  # bytes


class Desk(NamedTuple):
    """The first two are for every car, and the rest for each client."""

    progress: Array[Progress]
    lap_ends: NDArray[np.float64]  # s since the lights, by [car, lap]
    seats: Array[Seat]
    sensors: Array[Sensors]
    readings: Array[Readings]
    values: Floats  # the readings again, as rows of numbers
    groups: Array[Group]
    frames: Bytes


@entry_point
def run_tick(
    worlds: Worlds,
    controls: Table[Controls],
    actions: Array[Action],
    desk: Desk,
    length: float,
    tick: int,
) -> int:
    """Run up to `tick`, which is 0 at the lights. Gives a bit for each client that is done."""
    poses, clients, over = worlds.poses[0], len(desk.seats), 0
    for car in range(clients):
        _act(actions[car], controls[0, car], tick <= 0 or desk.seats[car].ticks_over > RUN_ON_TICKS)
    step_worlds(worlds, controls, 0, 1)
    for car in range(len(poses)):
        pose, progress, ends = poses[car], desk.progress[car], desk.lap_ends[car]
        keep_time(progress, pose, worlds.sectors[pose.place.sector], length, tick - 1, ends)
        lap_time = tick / CONTROL_HZ - _lap_end(ends, progress.laps_done)
        too_slow = lap_time > LAP_ALLOWANCE_S + length / LEAST_SPEED_MPS
        pose.ghost |= too_slow or vehicle_of(worlds, pose).damage >= 1
    for car in range(clients):
        pose, readings, sensors = poses[car], desk.readings[car], desk.sensors[car]
        _read_instruments(readings, vehicle_of(worlds, pose), pose, desk.seats[car])
        _read_place(readings, sensors.pose, pose, worlds.sectors)
        _read_timing(readings, desk, car, tick / CONTROL_HZ)
        focus = actions[car].focus
        look_around(sensors, readings, worlds.sectors, poses, car, focus, tick / CONTROL_HZ)
        desk.seats[car].frame_length = write_groups(desk.frames[car], desk.groups, desk.values[car])
        desk.seats[car].ticks_over += pose.ghost
        over |= int(desk.seats[car].ticks_over > RUN_ON_TICKS) << car
    return over


@double_kernel
def _act(action: Action, controls: Controls, held: bool) -> None:
    """A car that is held can only rev its engine."""
    controls.steer, controls.throttle, controls.clutch = action.steer, action.accel, action.clutch
    controls.brake = 1.0 if held else action.brake
    controls.gear = 0 if held else int(min(max(action.gear, -100.0), 100.0))


@double_kernel
def _lap_end(ends: Array[float], laps: int) -> float:
    return ends[laps - 1] if laps > 0 else 0.0


@double_kernel
def _read_instruments(readings: Readings, car: Vehicle, pose: Pose, seat: Seat) -> None:
    side_speed = car.side_speed + car.yaw_rate * centre_ahead(car)
    readings.speed_x, readings.speed_y = car.speed * KPH, side_speed * KPH
    readings.speed_z = (car.slope_x * pose.velocity_x + car.slope_y * pose.velocity_y) * KPH
    readings.damage = int(car.damage * MAX_DAMAGE)
    readings.fuel, readings.gear, readings.z = car.fuel, car.gear, seat.height
    readings.rpm = car.engine_speed * RPM_SCALE
    readings.wheel_spin_vel[0] = car.front_right.speed / seat.wheel_radius
    readings.wheel_spin_vel[1] = car.front_left.speed / seat.wheel_radius
    readings.wheel_spin_vel[2] = car.rear_right.speed / seat.wheel_radius
    readings.wheel_spin_vel[3] = car.rear_left.speed / seat.wheel_radius


@double_kernel
def _read_place(readings: Readings, eye: Pose, pose: Pose, sectors: Array[Sector]) -> None:
    eye.x, eye.y, eye.forward_x, eye.forward_y = pose.x, pose.y, pose.forward_x, pose.forward_y
    place = eye.place
    place.sector = follow_route(sectors, place.sector, pose.x, pose.y)
    entry, exit = sectors[place.sector].entry, sectors[place.sector].exit
    place.along, place.offset = position_in(sectors[place.sector], pose.x, pose.y)
    left, right = edges_at(sectors[place.sector], place.along)
    across_x = entry.across_x + (exit.across_x - entry.across_x) * place.along
    across_y = entry.across_y + (exit.across_y - entry.across_y) * place.along
    readings.angle = -math.atan2(
        pose.forward_x * across_x + pose.forward_y * across_y,
        pose.forward_x * across_y - pose.forward_y * across_x,
    )
    readings.track_pos = place.offset / max(left if place.offset > 0 else right, 1e-3)
    readings.dist_from_start = entry.s + (exit.s - entry.s) * place.along


@double_kernel
def _read_timing(readings: Readings, desk: Desk, car: int, time: float) -> None:
    progress, ends = desk.progress[car], desk.lap_ends[car]
    began = _lap_end(ends, progress.laps_done)
    readings.cur_lap_time = time - began
    readings.last_lap_time = began - _lap_end(ends, progress.laps_done - 1)
    if time <= 0:
        desk.seats[car].start = progress.distance
    readings.dist_raced = progress.distance - desk.seats[car].start
    readings.race_pos = 1
    for other in range(len(desk.progress)):
        flag, own_flag = desk.lap_ends[other, -1], ends[-1]  # NaN until they are taken
        if math.isnan(flag) and math.isnan(own_flag):
            readings.race_pos += desk.progress[other].distance > progress.distance
        else:
            readings.race_pos += flag < own_flag or math.isnan(own_flag)
