"""Moves a driver's path across the road, no faster than the tyres can follow."""

import math

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lesser
from outbrake.driver.guide import offset_at, stepped
from outbrake.driver.memory import Knowledge, Memory, Technique
from outbrake.driver.plan import RACING_LINE

DODGE_RATE = single(4.0)  # 1/s
STEEPEST_CHANGE = single(0.12)  # m across per m along
FORESIGHT = single(0.8)  # s
LEAST_GRIP = single(0.2)  # of the car's; always at hand to end a change that has begun
SETTLED = single(0.003)


@kernel
def _lane_reach(known: Knowledge, station: int, hand: float) -> float:
    """Metres that the path moves to the left as `side` grows by 1, on this side of the line."""
    return hand * (offset_at(known, station, hand) - known.plan[station, RACING_LINE].offset)


@kernel
def change_lane(
    known: Knowledge, technique: Technique, memory: Memory, speed: float, step: float
) -> tuple[float, float]:
    """Step `side` and `dodge`, and return the path's own m/s and m/s² to the left."""
    steepest = STEEPEST_CHANGE * abs(speed)
    dodging = clamp((memory.wanted_dodge - memory.dodge) * DODGE_RATE, -steepest, steepest)
    memory.dodge += dodging * step
    if memory.side == memory.wanted_side and memory.side_rate == 0.0:
        return dodging, 0.0

    profile, station, hand = known.profile[0], memory.station, math.copysign(1.0, memory.side)
    station_rate = abs(speed) / known.plan[station, RACING_LINE].step
    reach = _lane_reach(known, station, hand)
    widening = (_lane_reach(known, stepped(known, station, 1), hand) - reach) * station_rate
    # The lanes may be about to part, and a change begun where they touch would then be violent.
    later = _lane_reach(known, stepped(known, station, int(FORESIGHT * station_rate)), hand)
    per_reach = 1.0 / (greater(abs(reach), abs(later)) + profile.half_width)

    grip = profile.limits[0].lateral
    budget = technique.lane_change_grip * clamp(memory.spare, 0.0, grip)
    fastest = lesser(technique.lane_change_speed * budget, steepest) * per_reach
    fastest = lesser(fastest, budget / (2.0 * abs(widening) + 1e-3))
    rate = 2.0 / technique.lane_change_time
    wanted = clamp(rate * (memory.wanted_side - memory.side), -fastest, fastest)
    most_change = greater(budget, LEAST_GRIP * grip) * per_reach
    change = (wanted - memory.side_rate) * lesser(4.0 * rate, 1.0 / step)
    change = clamp(change, -most_change, most_change)

    memory.side_rate += change * step
    memory.side = clamp(memory.side + memory.side_rate * step, -1.0, 1.0)
    if abs(memory.side - memory.wanted_side) + abs(memory.side_rate) < SETTLED:
        memory.side, memory.side_rate = memory.wanted_side, 0.0
    return dodging + reach * memory.side_rate, reach * change + 2.0 * widening * memory.side_rate
