"""One step of a driver: senses in, controls out."""

from outbrake.car.damage import downforce_left
from outbrake.car.tyre import tyre_condition
from outbrake.core.clock import DECISION_TIME
from outbrake.core.kernels import kernel, stage
from outbrake.core.maths import GRAVITY, lerp, lesser
from outbrake.core.signals import Controls, Senses
from outbrake.driver.control import follow_path
from outbrake.driver.guide import find_place, trust_grip
from outbrake.driver.memory import Knowledge, Memory, Technique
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
        memory.grip = _grip_now(known.profile[0], senses)
        trust_grip(memory, memory.grip * technique.planned_grip * technique.pace)
        find_place(known, memory, senses)
        deal_with_traffic(known, technique, memory, senses, DECISION_TIME)
        watch_for_trouble(known, memory, senses, DECISION_TIME)
        if memory.stopping:
            memory.speed_cap, memory.reversing = -0.1, 0.0
    follow_path(known, technique, memory, senses, controls, step)
    if memory.reversing > 0.0:
        back_away(known, memory, senses, controls)
    memory.clock += step
    memory.next_decision -= step


@kernel
def _grip_now(profile: Profile, senses: Senses) -> float:
    """What tyres, fuel and damage leave of the envelope's grip."""
    tyres = 1.0
    for axle in range(0, 4, 2):
        heat = 0.5 * (senses.tyre_temperatures[axle] + senses.tyre_temperatures[axle + 1])
        wear = 0.5 * (senses.tyre_wear[axle] + senses.tyre_wear[axle + 1])
        tyres = lesser(tyres, tyre_condition(heat - profile.best_temperature, wear))
    heavier = 1.0 + senses.fuel / profile.mass
    wings = profile.downforce * 0.3 * profile.top_speed * profile.top_speed  # in a fast corner
    load = (GRAVITY * heavier + wings * downforce_left(senses.damage)) / (GRAVITY + wings)
    return tyres * lerp(1.0, load, profile.load_exponent) / heavier
