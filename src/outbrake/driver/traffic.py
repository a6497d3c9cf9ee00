"""Traffic: follow at a safe distance, share the road when alongside, and pass slower cars."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.core.signals import Rival, Senses
from outbrake.driver.guide import offset_at, square_at, station_at, stepped
from outbrake.driver.memory import Knowledge, Memory, State, Technique
from outbrake.driver.plan import RACING_LINE
from outbrake.driver.profile import limits_at

NO_CAP = single(1e4)  # m/s
FORESIGHT = single(0.6)  # s for which a rival is expected to keep drifting and closing
BUMPER_GAP = single(0.35)  # car lengths, at rest
PATIENCE = single(2.5)  # s behind a car before trying to pass it
PASSING_TIME = single(4.0)  # s that an attempt lasts unless it gets alongside
MUCH_SLOWER = single(0.7)  # of our own speed: such a car is driven round at once
PASSING_MARGIN = single(0.12)  # of top speed by which we may outrun a car in another lane


@kernel
def deal_with_traffic(
    known: Knowledge, technique: Technique, memory: Memory, senses: Senses, step: float
) -> None:
    """Choose `wanted_side` and `speed_cap`."""
    memory.passing = greater(memory.passing - step, 0.0)
    beside = _side_to_keep(known, memory, senses)
    if beside != 0.0:
        memory.wanted_side = beside
    else:
        memory.wanted_side = memory.passing_side if memory.passing > 0.0 else 0.0

    memory.speed_cap, memory.watching = NO_CAP, -1
    blocker = -1
    for index in range(senses.rival_count):
        rival = senses.rivals[index]
        if rival.gap > 0.0 or (rival.gap == 0.0 and rival.ahead > 0.0):
            cap = _safe_speed(known, technique, memory, senses, rival)
            if cap < memory.speed_cap:
                memory.speed_cap, blocker = cap, index

    own_limit = math.sqrt(square_at(known, memory, memory.station, memory.side))
    if blocker >= 0 and memory.speed_cap < lesser(own_limit, 1.25 * senses.speed + 1.0):
        rival = senses.rivals[blocker]
        memory.watching = rival.car
        if memory.speed_cap < senses.speed + 0.5:
            memory.held_up += step
        much_slower = rival.speed < MUCH_SLOWER * lesser(own_limit, senses.speed + 1.0)
        if memory.passing == 0.0 and (memory.held_up > PATIENCE or much_slower):
            _start_pass(known, memory, senses, rival)
    else:
        memory.held_up = greater(memory.held_up - 0.25 * step, 0.0)
    memory.state = State.OVERTAKE if memory.passing > 0.0 else State.DEFAULT


@kernel
def _side_to_keep(known: Knowledge, memory: Memory, senses: Senses) -> float:
    """The lane that leaves room for cars alongside, or 0 if there are none."""
    profile = known.profile[0]
    nearest, side = NO_CAP, 0.0
    for index in range(senses.rival_count):
        rival = senses.rivals[index]
        closing = (senses.speed - rival.speed) * math.copysign(1.0, rival.gap)
        clear = abs(rival.gap) - profile.half_length - rival.half_length
        reach = 1.5 * profile.half_length + FORESIGHT * greater(closing, 0.0)
        apart = senses.offset - rival.offset
        in_file = abs(apart) < 0.5 * (profile.half_width + rival.half_width) and clear > 0.0
        if clear < reach and not in_file and greater(clear, 0.0) + abs(apart) < nearest:
            nearest, side = greater(clear, 0.0) + abs(apart), math.copysign(1.0, apart)
    return side


@kernel
def _safe_speed(
    known: Knowledge, technique: Technique, memory: Memory, senses: Senses, rival: Rival
) -> float:
    """The speed in m/s from which we can still avoid a car ahead."""
    profile = known.profile[0]
    there = station_at(known, single(senses.s) + rival.gap)
    gap = rival.gap
    if abs(rival.ahead) + abs(rival.aside) < gap:  # the inside of a bend is shorter than its middle
        gap = math.sqrt(rival.ahead * rival.ahead + rival.aside * rival.aside)
    clear = gap - profile.half_length - rival.half_length
    speed = greater(senses.speed, 0.0)
    free = clear - BUMPER_GAP * 2.0 * profile.half_length - technique.following_time * speed

    # Either the plan slows us in any case between here and there, or we brake gently for the car.
    gently = 2.0 * technique.following_braking * limits_at(profile, rival.speed)[1] * memory.grip
    gently *= known.plan[there, RACING_LINE].grip
    planned = square_at(known, memory, memory.station, memory.side)
    planned = (planned - square_at(known, memory, there, memory.side)) / greater(gap, 1e-3)
    shed = greater(planned, gently) if free > 0.0 else gently
    behind = math.sqrt(greater(rival.speed * abs(rival.speed) + shed * free, 0.0))
    if _is_in_the_way(known, technique, memory, senses, rival, there, clear):
        return behind
    return greater(behind, rival.speed) + PASSING_MARGIN * profile.top_speed


@kernel
def _is_in_the_way(
    known: Knowledge,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    rival: Rival,
    there: int,
    clear: float,
) -> bool:
    """Whether the rival blocks the path that we are on or the one that we want, now or soon."""
    profile = known.profile[0]
    room = (1.0 + 2.0 * technique.side_gap) * profile.half_width + rival.half_width
    if clear < 0.0:
        room -= 1.5 * technique.side_gap * profile.half_width  # alongside already: hold our nerve
    later = station_at(known, single(senses.s) + rival.gap + FORESIGHT * rival.speed)
    error = memory.error * clamp(1.0 - clear / greater(memory.look_ahead, 1e-3), 0.0, 1.0)
    now = rival.offset - offset_at(known, there, memory.side) - error
    soon = rival.offset + FORESIGHT * rival.drift - offset_at(known, later, memory.wanted_side)
    return abs(now) < room or soon * math.copysign(1.0, now) < room


@kernel
def _start_pass(known: Knowledge, memory: Memory, senses: Senses, rival: Rival) -> None:
    """Pull out into the lane that is further from the rival, leaning to the inside of the bend."""
    there = station_at(known, single(senses.s) + rival.gap)
    left, right = offset_at(known, there, 1.0), offset_at(known, there, -1.0)
    if left - right < 2.0 * known.profile[0].half_width and rival.speed > 1.0:
        return
    bend = known.plan[stepped(known, there, int(2.0 * rival.speed)), RACING_LINE].curvature
    lean = math.copysign(0.3 * known.profile[0].half_width, bend)
    memory.passing_side = 1.0 if rival.offset - lean < 0.5 * (left + right) else -1.0
    memory.passing, memory.held_up = PASSING_TIME, 0.0
