"""Reads the plan: where the car is on its path, and what the path asks of it."""

from typing import NamedTuple

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.signals import Senses
from outbrake.driver.memory import Knowledge, Memory
from outbrake.driver.plan import GRIP_LEVELS, LEFT_LANE, RACING_LINE, RIGHT_LANE, Station

MOST_STATIONS_A_STEP = 16  # further than this, the driver finds its place afresh
_LEVELS = tuple(map(single, GRIP_LEVELS))


class Fix(NamedTuple):
    """The car against its path."""

    along: float  # m past the nearest station
    error: float  # m to the left
    forward_x: float  # the path's direction at the car
    forward_y: float


@kernel
def lane_at(known: Knowledge, station: int, side: float) -> Station:
    """The path lies `abs(side)` of the way from the racing line's station to this one."""
    return known.plan[station, LEFT_LANE if side > 0.0 else RIGHT_LANE]


@kernel
def lane_weight(line: Station, lane: Station, share: float) -> float:
    """The share by which directions and curvatures blend: the longer way round counts for more."""
    return share * lane.step / lerp(line.step, lane.step, share)


@kernel
def stepped(known: Knowledge, station: int, steps: int) -> int:
    """The station so many steps on: round a loop, or no further than the ends of a stage."""
    count = len(known.plan)
    station += steps
    if 0 <= station < count:
        return station
    if known.closed:
        return station % count
    return 0 if station < 0 else count - 1


@kernel
def station_at(known: Knowledge, s: float) -> int:
    row = int(s / known.track_length * single(len(known.plan)))
    return known.plan[stepped(known, 0, row), RACING_LINE].by_distance


@kernel
def offset_at(known: Knowledge, station: int, side: float) -> float:
    line, lane = known.plan[station, RACING_LINE], lane_at(known, station, side)
    share = abs(side)
    return lerp(line.offset, lane.offset, share)


@kernel
def side_at(known: Knowledge, station: int, offset: float) -> float:
    """The path that passes nearest to an offset."""
    line = known.plan[station, RACING_LINE].offset
    hand = 1.0 if offset > line else -1.0
    reach = hand * (lane_at(known, station, hand).offset - line)
    return hand * lesser(abs(offset - line) / greater(reach, 1e-3), 1.0)


@kernel
def square_at(known: Knowledge, memory: Memory, station: int, side: float) -> float:
    """The fastest safe speed, squared, for the grip that the driver now trusts."""
    line, lane = known.plan[station, RACING_LINE], lane_at(known, station, side)
    share = abs(side)
    level, blend = memory.grip_level, memory.grip_blend
    on_line = lerp(line.squares[level], line.squares[level + 1], blend)
    in_lane = lerp(lane.squares[level], lane.squares[level + 1], blend)
    return on_line * in_lane / lerp(in_lane, on_line, share)  # it is curvature that blends


@kernel
def trust_grip(memory: Memory, grip: float) -> None:
    level = 0
    while level + 2 < len(_LEVELS) and grip < _LEVELS[level + 1]:
        level += 1
    memory.grip_level = level
    blend = (_LEVELS[level] - grip) / (_LEVELS[level] - _LEVELS[level + 1])
    memory.grip_blend = clamp(blend, -0.5, 1.5)


@kernel
def take_fix(known: Knowledge, memory: Memory, senses: Senses) -> Fix:
    """Move `memory.station` up to the car."""
    station = memory.station
    along = error = forward_x = forward_y = curvature = 0.0
    for attempt in range(4):
        line, lane = known.plan[station, RACING_LINE], lane_at(known, station, memory.side)
        share = abs(memory.side)
        away_x = lerp(single(senses.x - line.x), single(senses.x - lane.x), share)
        away_y = lerp(single(senses.y - line.y), single(senses.y - lane.y), share)
        weight = lane_weight(line, lane, share)
        forward_x = lerp(line.forward_x, lane.forward_x, weight)
        forward_y = lerp(line.forward_y, lane.forward_y, weight)
        curvature = lerp(line.curvature, lane.curvature, weight)
        along = away_x * forward_x + away_y * forward_y
        error = away_y * forward_x - away_x * forward_y
        steps = along / greater(lerp(line.step, lane.step, share), 0.5 * line.step)
        following = stepped(known, station, int(1.9 * steps) if abs(steps) < 1.0 else int(steps))
        if following == station or attempt == 3:
            break
        station = following
    memory.station = station
    turn = curvature * along if abs(along) < 2.0 * known.plan[station, RACING_LINE].step else 0.0
    return Fix(
        along,
        error - 0.5 * turn * along,
        forward_x - forward_y * turn,
        forward_y + forward_x * turn,
    )


@kernel
def find_place(known: Knowledge, memory: Memory, senses: Senses) -> None:
    """Start again from where the car is, on the grid or if it has lost its path."""
    station = station_at(known, single(senses.s))
    apart = abs(station - memory.station)
    if MOST_STATIONS_A_STEP < apart < len(known.plan) - MOST_STATIONS_A_STEP * known.closed:
        memory.station = station
    if memory.clock == 0.0 or (memory.alignment < 0.5 and senses.speed < 1.0):
        memory.side, memory.side_rate = side_at(known, station, senses.offset), 0.0
