"""Where a rival will be, and how fast we may go without running into it."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.signals import Rival, Senses
from outbrake.driver.guide import offset_at, side_at, square_at, station_at
from outbrake.driver.memory import Knowledge, Memory, Technique
from outbrake.driver.plan import RACING_LINE
from outbrake.driver.profile import limits_at

LOOKS = 4  # moments at which a rival's path is compared with ours, the first being now
LOOK_INTERVAL = single(0.65)  # s
BUMPER_GAP = single(0.3)  # car lengths, at rest
CROWDING_TIME = single(1.2)  # s
DOUBT = single(0.15)  # car widths by which a rival may be off the path that it is following
PASSING_MARGIN = single(0.15)  # of top speed by which we may outrun a car that is out of our way
CRAWLING = single(0.05)  # of top speed; a slower rival is expected to stay where it is


@kernel
def clearance(known: Knowledge, rival: Rival) -> float:
    """Metres between bumpers; negative when alongside."""
    gap = abs(rival.gap)
    if gap > abs(rival.ahead):  # the inside of a bend is shorter than its middle
        gap = lesser(gap, math.sqrt(rival.ahead * rival.ahead + rival.aside * rival.aside))
    return gap - known.profile[0].half_length - rival.half_length


@kernel
def safe_speed(
    known: Knowledge, technique: Technique, memory: Memory, senses: Senses, rival: Rival
) -> float:
    """The speed in m/s from which we can still avoid a car ahead. Whoever is behind gives way."""
    profile = known.profile[0]
    there = station_at(known, single(senses.s) + rival.gap)
    clear = clearance(known, rival)
    wanted = BUMPER_GAP * 2.0 * profile.half_length
    headway = technique.attack_time if memory.attacking else technique.following_time
    free = clear - wanted - headway * greater(senses.speed, 0.0)

    # Either the plan slows us in any case between here and there, or we brake gently for the car.
    shed = 2.0 * technique.following_braking * limits_at(profile, rival.speed)[1] * memory.grip
    shed *= known.plan[there, RACING_LINE].grip
    if free > 0.0:
        planned = square_at(known, memory, memory.station, memory.side)
        shed = greater(shed, (planned - square_at(known, memory, there, memory.side)) / rival.gap)
    behind = math.sqrt(greater(rival.speed * abs(rival.speed) + shed * free, 0.0))
    crowded = 1.0 - clear / greater(CROWDING_TIME * senses.speed, 1e-3)
    memory.crowded = clamp(crowded, memory.crowded, 1.0)
    if behind > lesser(memory.speed_cap, 1.15 * senses.speed + 1.0):
        return behind  # too far ahead to matter yet

    passing = greater(behind, rival.speed) + PASSING_MARGIN * profile.top_speed
    look = _first_conflict(known, technique, memory, senses, rival, there, clear)
    if look == 0:
        return behind
    if look == LOOKS:
        return passing
    drop_back = rival.speed + (clear - wanted) / (single(look) * LOOK_INTERVAL)
    return clamp(drop_back, behind, passing)


@kernel
def _first_conflict(
    known: Knowledge,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    rival: Rival,
    there: int,
    clear: float,
) -> int:
    """The first look at which the rival may be on our path, or LOOKS if it never is."""
    profile = known.profile[0]
    room = (1.0 + 2.0 * technique.side_gap) * profile.half_width + rival.half_width
    error = memory.error * clamp(1.0 - clear / greater(2.0 * memory.look_ahead, 1e-3), 0.0, 1.0)
    apart = rival.offset - offset_at(known, there, memory.side) - error
    if abs(apart) < room:
        return 0
    hand = math.copysign(1.0, apart)  # 1 when it is on our left

    # Where the racing line runs along a lane, it could be on either: fear the nearer to us.
    # A car that we are alongside has seen us, and will keep to its lane.
    doubt = DOUBT * 2.0 * profile.half_width * (1.0 if clear < 0.0 else -1.0)
    theirs = side_at(known, there, rival.offset + hand * doubt)
    stray = rival.offset - offset_at(known, there, theirs)
    crawling = rival.speed < CRAWLING * profile.top_speed
    for look in range(1, LOOKS):
        later = single(look) * LOOK_INTERVAL
        station = station_at(known, single(senses.s) + rival.gap + later * rival.speed)
        offset = rival.offset if crawling else offset_at(known, station, theirs) + stray
        if look == 1:
            offset = hand * lesser(hand * offset, hand * (rival.offset + later * rival.drift))
        ours = lerp(memory.side, memory.wanted_side, lesser(later, 1.0))
        if hand * (offset - offset_at(known, station, ours)) < room:
            return look
    return LOOKS
