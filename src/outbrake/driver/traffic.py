"""Traffic: follow at a safe distance, share the road when alongside, and pass slower cars."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.core.signals import Rival, Senses
from outbrake.driver.foresight import clearance, safe_speed
from outbrake.driver.guide import offset_at, square_at, station_at
from outbrake.driver.memory import Knowledge, Memory, State, Technique
from outbrake.driver.plan import RACING_LINE

NO_CAP = single(1e4)  # m/s
CLOSING_TIME = single(0.8)  # s; a car that will be alongside by then is given room now
PATIENCE = single(1.5)  # s behind a car before trying to pass it
PASSING_TIME = single(5.0)  # s that an attempt lasts unless it gets alongside
RUN_TIME = single(2.5)  # s of open road that lining up a pass needs


@kernel
def deal_with_traffic(
    known: Knowledge, technique: Technique, memory: Memory, senses: Senses, step: float
) -> None:
    """Choose `wanted_side`, `dodge` and `speed_cap`."""
    memory.passing = greater(memory.passing - step, 0.0)
    memory.attacking = memory.held_up > PATIENCE and _has_a_run(known, memory, senses)
    side = _share_the_road(known, technique, memory, senses)
    if side == 0.0 and memory.passing > 0.0:
        side = memory.passing_side
    memory.speed_cap, memory.watching = NO_CAP, -1
    _head_for(known, memory, senses, side)

    blocker = -1
    memory.crowded = greater(memory.crowded - step, 0.0)
    for index in range(senses.rival_count):
        rival = senses.rivals[index]
        if rival.gap > 0.0 or (rival.gap == 0.0 and rival.ahead > 0.0):
            cap = safe_speed(known, technique, memory, senses, rival)
            if cap < memory.speed_cap:
                memory.speed_cap, blocker = cap, index

    limit = math.sqrt(square_at(known, memory, memory.station, memory.side))
    if blocker >= 0 and memory.speed_cap < lesser(limit, 1.1 * senses.speed + 1.0):
        rival = senses.rivals[blocker]
        memory.watching = rival.car
        memory.held_up += step if memory.speed_cap < senses.speed + 0.5 else 0.0
        if memory.passing == 0.0:
            _consider_passing(known, technique, memory, senses, rival)
    else:
        memory.held_up = greater(memory.held_up - 0.1 * step, 0.0)
    memory.state = State.OVERTAKE if memory.passing > 0.0 else State.DEFAULT


@kernel
def _share_the_road(
    known: Knowledge, technique: Technique, memory: Memory, senses: Senses
) -> float:
    """Set `dodge`, and return the lane that leaves room for cars alongside, or 0 if none are."""
    profile = known.profile[0]
    path = offset_at(known, memory.station, memory.side)
    nearest, side, least, most = NO_CAP, 0.0, -NO_CAP, NO_CAP
    for index in range(senses.rival_count):
        rival = senses.rivals[index]
        closing = (senses.speed - rival.speed) * math.copysign(1.0, rival.gap)
        clear = clearance(known, rival)
        if clear > technique.room_ahead * profile.half_length + CLOSING_TIME * greater(
            closing, 0.0
        ):
            continue
        apart, touching = senses.offset - rival.offset, profile.half_width + rival.half_width
        if abs(apart) < touching and clear > 0.0:
            continue  # in single file
        if greater(clear, 0.0) + abs(apart) < nearest and (clear < 0.0 or rival.gap < 0.0):
            nearest, side = greater(clear, 0.0) + abs(apart), math.copysign(1.0, apart)
        if clear < 0.2 * profile.half_length:
            room = touching + 2.0 * technique.side_gap * profile.half_width
            least = greater(least, rival.offset + room - path) if apart > 0.0 else least
            most = lesser(most, rival.offset - room - path) if apart <= 0.0 else most
    dodge = clamp(0.0, least, most) if least < most else 0.5 * (least + most)
    right = lesser(offset_at(known, memory.station, -1.0) - path, 0.0)
    left = greater(offset_at(known, memory.station, 1.0) - path, 0.0)
    memory.wanted_dodge = clamp(dodge, right, left)
    return side


@kernel
def _head_for(known: Knowledge, memory: Memory, senses: Senses, side: float) -> None:
    """Change lane if we could make the next corner in it. If not, hold our path and slow first."""
    square = square_at(known, memory, memory.station, side)
    present = square_at(known, memory, memory.station, memory.side)
    if square >= lesser(senses.speed * senses.speed, present) * 0.97:
        memory.wanted_side = side
    else:
        memory.wanted_side = memory.side
        if side != 0.0:
            memory.speed_cap = greater(math.sqrt(square), 0.95 * senses.speed)


@kernel
def _has_a_run(known: Knowledge, memory: Memory, senses: Senses) -> bool:
    """Whether the road stays flat out for a while."""
    for part in range(3):
        ahead = single(senses.s) + 0.5 * single(part) * RUN_TIME * senses.speed
        if (
            square_at(known, memory, station_at(known, ahead), 0.0)
            < 1.1 * senses.speed * senses.speed
        ):
            return False
    return True


@kernel
def _consider_passing(
    known: Knowledge, technique: Technique, memory: Memory, senses: Senses, rival: Rival
) -> None:
    """Pull out of a slipstream towards the inside of the next bend, or go round a stopped car."""
    profile = known.profile[0]
    there = station_at(known, single(senses.s) + rival.gap)
    later = station_at(known, single(senses.s) + rival.gap + PASSING_TIME * rival.speed)
    left, right = offset_at(known, there, 1.0), offset_at(known, there, -1.0)
    lean = math.copysign(0.3 * profile.half_width, known.plan[later, RACING_LINE].curvature)
    side = 1.0 if rival.offset - lean < 0.5 * (left + right) else -1.0
    room = (
        abs((left if side > 0.0 else right) - rival.offset) > profile.half_width + rival.half_width
    )
    reach = (technique.attack_time + 0.05) * senses.speed + 1.5 * profile.half_length
    close = clearance(known, rival) < reach + greater(senses.speed - rival.speed, 0.0)
    crawling = rival.speed < 0.3 * senses.speed + 0.5 and memory.clock > PASSING_TIME
    if room and (crawling or (memory.attacking and close)):
        memory.passing_side, memory.passing, memory.held_up = side, PASSING_TIME, 0.0
