"""The C structures of stock TORCS 1.3.7 on x86-64, as typed views of the engine's own memory.

Each field gives its NumPy type and its offset in bytes. Fields of no use here are left out.
"""

import ctypes
import functools
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, TypeVar, cast, get_args, get_type_hints

import numpy as np

T = TypeVar("T")

OUT_OF_RACE = 0xFE  # bits of `CarState.state`; these are for a car that is being towed away
FINISHED = 0x100
# The first that applies: TORCS marks every car that it tows away unbroken as out of fuel.
RETIREMENTS = {0x800: "timed out", 0x200: "wrecked", 0x400: "out of fuel"}
MAX_DAMAGE = 10_000  # points
MODULE_SLOTS = 10  # drivers in one robot


class Wheel:
    SIZE: ClassVar[int] = 88
    spin: Annotated[float, "f4", 24]  # rad/s
    slip_side: Annotated[float, "f4", 68]  # m/s
    slip_along: Annotated[float, "f4", 72]


class CarState:
    """tCarElt. Axes are x forward, y left and z up; wheels are FR, FL, RR, RL."""

    SIZE: ClassVar[int] = 2672
    index: Annotated[int, "i4", 0]  # on the grid, from 0
    length: Annotated[float, "f4", 160]  # m
    width: Annotated[float, "f4", 164]
    tank: Annotated[float, "f4", 196]  # litres
    steer_lock: Annotated[float, "f4", 200]  # rad
    gravity_x: Annotated[float, "f4", 204]  # m by which the centre of gravity leads the body's
    front_radius: Annotated[float, "f4", 232]  # m, of the wheels
    rear_radius: Annotated[float, "f4", 272]
    x: Annotated[float, "f4", 328]  # m, of the centre of gravity in the world
    y: Annotated[float, "f4", 332]
    z: Annotated[float, "f4", 336]
    roll: Annotated[float, "f4", 340]  # rad; positive lifts the left side
    pitch: Annotated[float, "f4", 344]  # positive dips the nose
    yaw: Annotated[float, "f4", 348]
    speed_x: Annotated[float, "f4", 352]  # m/s, on the car's axes
    speed_y: Annotated[float, "f4", 356]
    speed_z: Annotated[float, "f4", 360]
    yaw_rate: Annotated[float, "f4", 372]  # rad/s
    accel_x: Annotated[float, "f4", 376]  # m/s², on the car's axes, gravity's pull included
    accel_y: Annotated[float, "f4", 380]
    accel_z: Annotated[float, "f4", 384]
    velocity_x: Annotated[float, "f4", 424]  # m/s, on the world's axes
    velocity_y: Annotated[float, "f4", 428]
    segment: Annotated[int, "u8", 544]  # the first field of the car's tTrkLocPos
    to_right: Annotated[float, "f4", 560]  # m inside the road's edge
    to_middle: Annotated[float, "f4", 564]  # m to the left of the centre line
    to_left: Annotated[float, "f4", 568]
    state: Annotated[int, "i4", 576]
    best_lap_time: Annotated[float, "f8", 680]  # s; 0 until a lap is valid
    lap_is_valid: Annotated[int, "u1", 688]  # so far: no wall touched and no corner cut
    lap_time: Annotated[float, "f8", 704]
    last_lap_time: Annotated[float, "f8", 712]
    lap: Annotated[int, "i4", 736]  # 0 on the grid
    position: Annotated[int, "i4", 748]  # from 1
    distance_raced: Annotated[float, "f4", 784]  # m past the start line; negative on the grid
    distance_from_start: Annotated[float, "f4", 788]  # within the lap
    wheels: Annotated[Sequence[Wheel], (Wheel, 4), 896]
    gear: Annotated[int, "i4", 1344]
    fuel: Annotated[float, "f4", 1348]  # litres, of 1 kg each
    engine_speed: Annotated[float, "f4", 1352]  # rad/s
    red_line: Annotated[float, "f4", 1356]
    damage: Annotated[int, "i4", 1496]  # points
    steer: Annotated[float, "f4", 1536]  # these five are the robot's to write, at every call
    throttle: Annotated[float, "f4", 1540]
    brake: Annotated[float, "f4", 1544]
    clutch: Annotated[float, "f4", 1548]
    wanted_gear: Annotated[int, "i4", 1552]
    robot: Annotated[int, "u8", 2656]  # its RobotInterface


class Situation:
    SIZE: ClassVar[int] = 64
    car_count: Annotated[int, "i4", 0]
    laps: Annotated[int, "i4", 4]
    step: Annotated[float, "f8", 32]  # s since robots were last called: 0.020 or 0.022
    time: Annotated[float, "f8", 40]  # s; negative until the start


class ModuleInfo:
    SIZE: ClassVar[int] = 40
    name: Annotated[int, "u8", 0]
    description: Annotated[int, "u8", 8]
    init: Annotated[int, "u8", 16]
    index: Annotated[int, "i4", 28]


class ModuleList:
    SIZE: ClassVar[int] = 424
    infos: Annotated[Sequence[ModuleInfo], (ModuleInfo, MODULE_SLOTS), 0]
    next: Annotated[int, "u8", 416]


class RobotInterface:
    SIZE: ClassVar[int] = 56
    new_track: Annotated[int, "u8", 0]
    new_race: Annotated[int, "u8", 8]
    drive: Annotated[int, "u8", 24]
    index: Annotated[int, "i4", 48]


@functools.cache
def layout_of(kind: Any) -> np.dtype[Any]:
    hints = get_type_hints(kind, include_extras=True)
    fields = {name: get_args(hint)[1:] for name, hint in hints.items() if name != "SIZE"}
    formats = [
        form if isinstance(form, str) else (layout_of(form[0]), form[1])
        for form, _ in fields.values()
    ]
    offsets = [offset for _, offset in fields.values()]
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": kind.SIZE}
    )


@functools.cache
def _structure(dtype: np.dtype[Any]) -> Any:
    return np.ctypeslib.as_ctypes_type(dtype)


def view(kind: type[T], address: int) -> T:
    """The structure at that address. Reading or writing a field costs about 50 ns."""
    return cast(T, _structure(layout_of(cast(Any, kind))).from_address(address))


def quick_view(record: T) -> T:
    """The same for one of our NumPy records, whose own attributes are twenty times slower."""
    row = cast(Any, record)
    address = np.frombuffer(row.data, np.uint8).ctypes.data
    quick = _structure(row.dtype).from_address(address)
    quick.kept_alive = row
    return cast(T, quick)


def address_of(structure: object) -> int:
    return ctypes.addressof(cast(Any, structure))
