"""One step of a driver: senses in, controls out."""

import math

from outbrake.car.condition import downforce_left
from outbrake.car.tyre import tyre_condition
from outbrake.core.clock import DECISION_TIME
from outbrake.core.kernels import kernel, stage
from outbrake.core.maths import GRAVITY, lerp, lesser
from outbrake.core.signals import Controls, Senses
from outbrake.driver.control import follow_path
from outbrake.driver.feel import feel_for_grip, time_the_controls
from outbrake.driver.guide import find_place, trust_grip
from outbrake.driver.memory import Knowledge, Memory, Technique, eased
from outbrake.driver.profile import Profile
from outbrake.driver.recovery import back_away, watch_for_trouble
from outbrake.driver.traffic import deal_with_traffic


@stage
def drive(
    known: Knowledge,
    technique: Technique,
    memory: Memory,
    senses: Senses,
    controls: Controls,
    step: float,
) -> None:
    """Fill in `controls` for the next `step` seconds. A zeroed memory is a driver on the grid."""
    if memory.next_decision < 0.5 * step:
        memory.next_decision += DECISION_TIME
        if technique.learning_rate > 0.0:
            feel_for_grip(known.profile[0], technique, memory, senses, controls)
        memory.grip = _grip_now(known.profile[0], senses) * (1.0 + memory.learned_grip)
        trust_grip(
            memory,
            memory.grip
            * technique.planned_grip
            * technique.pace
            * _caution(known.profile[0], technique, memory),
        )
        find_place(known, memory, senses)
        deal_with_traffic(known, technique, memory, senses, DECISION_TIME)
        watch_for_trouble(known, memory, senses, DECISION_TIME)
        if technique.pace < 1.0:  # so that a slower driver is slower on the limiter too
            memory.speed_cap = lesser(
                memory.speed_cap, known.profile[0].top_speed * math.sqrt(technique.pace)
            )
        if memory.stopping:
            memory.speed_cap, memory.reversing = -0.1, 0.0
    if memory.gear_wait >= 0.0:
        time_the_controls(memory, senses, controls, step)
    follow_path(known, technique, memory, senses, controls, step)
    if memory.reversing > 0.0:
        back_away(known, memory, senses, controls)
    memory.clock += step
    memory.next_decision -= step


@kernel
def _caution(profile: Profile, technique: Technique, memory: Memory) -> float:
    """Off the racing line, in traffic or in a tricky car, a driver keeps more grip in hand."""
    off_line = lesser(abs(memory.side) + abs(memory.side_rate), 1.0)
    kept = technique.off_line_caution * off_line + technique.traffic_caution * memory.crowded
    kept += technique.tail_caution * profile.tail_risk
    return eased(1.0 - kept, technique.delay_grip, memory)


@kernel
def _grip_now(profile: Profile, senses: Senses) -> float:
    """What tyres, fuel and damage leave of the envelope's grip."""
    best = profile.best_temperature
    tyres = 1.0
    for left in range(0, 4, 2):
        first = tyre_condition(senses.tyre_temperatures[left] - best, senses.tyre_wear[left])
        second = tyre_condition(
            senses.tyre_temperatures[left + 1] - best, senses.tyre_wear[left + 1]
        )
        tyres = lesser(tyres, lerp(0.5 * (first + second), lesser(first, second), 0.5))
    heavier = 1.0 + senses.fuel / profile.mass
    wings = profile.downforce * 0.3 * profile.top_speed * profile.top_speed  # in a fast corner
    load = (GRAVITY * heavier + wings * downforce_left(senses.damage, senses.shelter)) / (
        GRAVITY + wings
    )
    return tyres * lerp(1.0, load, profile.load_exponent) / heavier
