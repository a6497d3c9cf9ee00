"""From glimpses and a map to a driver's senses: position, heading, yaw rate and accelerations."""

import math

from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.maths import GRAVITY, clamp, lerp
from outbrake.core.records import Array, Double
from outbrake.core.signals import Senses
from outbrake.pilot.mapping_glimpse import Glimpse, read_instruments
from outbrake.sensing.pose import Pose
from outbrake.track.locate import edges_at, slope_at
from outbrake.track.sector import NO_SECTOR, Gate, Sector

ACCEL_LAG_S = 0.02  # over which accelerations are averaged
MOST_YAW_ACCEL = 10.0  # rad/s²; a sharper change is a flaw in the map


class Reckoning:
    pose: Pose
    scale: Double  # the map's metres in one of the simulator's
    started: bool


@double_kernel
def put_on_track(
    pose: Pose, sectors: Array[Sector], s: float, offset: float, turned: float
) -> None:
    """Stand a car `offset` m to the left of the main route, turned to the left of its direction."""
    place = pose.place
    place.sector = _sector_at(sectors, place.sector, s)
    entry, exit = sectors[place.sector].entry, sectors[place.sector].exit
    along = (s - entry.s) / (exit.s - entry.s)
    place.s, place.offset, place.along = s, offset, clamp(along, 0.0, 1.0)
    across_x, across_y = across_at(entry, exit, place.along)
    pose.x = lerp(entry.x, exit.x, along) + offset * across_x
    pose.y = lerp(entry.y, exit.y, along) + offset * across_y
    cos, sin = math.cos(turned), math.sin(turned)
    pose.forward_x, pose.forward_y = (
        across_y * cos + across_x * sin,
        across_y * sin - across_x * cos,
    )


@double_kernel
def across_at(entry: Gate, exit: Gate, along: float) -> tuple[float, float]:
    x, y = lerp(entry.across_x, exit.across_x, along), lerp(entry.across_y, exit.across_y, along)
    size = math.sqrt(x * x + y * y)
    return x / size, y / size


@double_kernel
def _sector_at(sectors: Array[Sector], index: int, s: float) -> int:
    """Walk there from sector `index`, never across the start line of a loop."""
    while True:
        sector = sectors[index]
        onwards = s >= sector.exit.s
        neighbour = sector.next if onwards else sector.previous
        if neighbour == NO_SECTOR or not (onwards or s < sector.entry.s):
            return index
        if (sectors[neighbour].entry.s > sector.entry.s) != onwards:
            return index
        index = neighbour


@entry_point
def reckon(own: Reckoning, glimpse: Glimpse, sectors: Array[Sector], senses: Senses) -> None:
    """`senses` must still hold the step before, as rates are found from the difference."""
    pose, s = own.pose, glimpse.s * own.scale
    put_on_track(pose, sectors, s, 0.0, 0.0)
    left, right = edges_at(sectors[pose.place.sector], pose.place.along)
    offset = glimpse.across * (left if glimpse.across > 0 else right)
    put_on_track(pose, sectors, s, offset, glimpse.turned)
    if own.started:
        _find_rates(pose, glimpse, sectors[pose.place.sector], senses)
    else:
        senses.yaw_rate = senses.long_accel = senses.lateral_accel = 0.0
    own.started = True
    senses.x, senses.y = pose.x, pose.y
    senses.forward_x, senses.forward_y = pose.forward_x, pose.forward_y
    read_instruments(glimpse, senses)


@double_kernel
def _find_rates(pose: Pose, glimpse: Glimpse, sector: Sector, senses: Senses) -> None:
    step = glimpse.step
    turn = math.atan2(
        senses.forward_x * pose.forward_y - senses.forward_y * pose.forward_x,
        senses.forward_x * pose.forward_x + senses.forward_y * pose.forward_y,
    )
    most = MOST_YAW_ACCEL * step
    senses.yaw_rate += clamp(turn / step - senses.yaw_rate, -most, most)

    slope_x, slope_y = slope_at(sector, pose.place.along, pose.place.offset)
    climb = slope_x * pose.forward_x + slope_y * pose.forward_y
    bank = slope_y * pose.forward_x - slope_x * pose.forward_y
    ahead = (glimpse.speed - senses.speed) / step - senses.yaw_rate * glimpse.side_speed
    aside = (glimpse.side_speed - senses.side_speed) / step + senses.yaw_rate * glimpse.speed
    share = step / (step + ACCEL_LAG_S)
    ahead = (ahead + GRAVITY * climb) / math.sqrt(1 + climb * climb)
    aside = (aside + GRAVITY * bank) / math.sqrt(1 + bank * bank)
    senses.long_accel = lerp(senses.long_accel, ahead, share)
    senses.lateral_accel = lerp(senses.lateral_accel, aside, share)
    senses.vertical_accel = GRAVITY
