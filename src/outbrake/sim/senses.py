"""Fills each driver's senses from the world."""

from outbrake.car.chassis import RPM
from outbrake.core.kernels import kernel, single
from outbrake.core.records import Array
from outbrake.core.signals import Senses
from outbrake.sensing.rivals import see_own_place, see_rivals
from outbrake.sim.state import Vehicle, Wheel, Worlds
from outbrake.sim.terrain import centre_ahead


@kernel
def sense_world(worlds: Worlds, world: int, senses: Array[Senses], look_around: bool) -> None:
    """Rivals are refreshed only with `look_around`, since tactics do not run on every tick."""
    poses, order = worlds.poses[world], worlds.order[world]
    for rank in range(len(order)):
        pose, own = poses[order[rank]], senses[order[rank]]
        see_own_place(pose, own)
        _read_instruments(worlds.vehicles[pose.block, pose.lane], own)
        if look_around:
            see_rivals(poses, order, rank, worlds.sectors, worlds.lap_length, own)


@kernel
def _read_instruments(car: Vehicle, senses: Senses) -> None:
    senses.speed = car.speed
    senses.side_speed = car.side_speed + car.yaw_rate * centre_ahead(car)
    senses.yaw_rate = car.yaw_rate
    senses.long_accel = car.long_accel
    senses.lateral_accel = car.lateral_accel
    senses.vertical_accel = car.press
    senses.rpm = car.engine_speed / single(RPM)
    senses.gear = car.gear
    senses.fuel = car.fuel
    senses.damage = car.damage
    senses.shelter = car.shelter
    _read_wheel(car.front_left, senses, 0)
    _read_wheel(car.front_right, senses, 1)
    _read_wheel(car.rear_left, senses, 2)
    _read_wheel(car.rear_right, senses, 3)


@kernel
def _read_wheel(wheel: Wheel, senses: Senses, index: int) -> None:
    senses.wheel_speeds[index] = wheel.speed
    senses.tyre_temperatures[index] = wheel.temperature
    senses.tyre_wear[index] = wheel.wear
