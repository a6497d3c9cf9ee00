"""A driver's settings, and what the driver carries from one step to the next."""

import enum
from typing import NamedTuple

from outbrake.core.kernels import kernel
from outbrake.core.records import Array, Table, new_table
from outbrake.driver.plan import Plan
from outbrake.driver.profile import Profile


class State(enum.IntEnum):
    DEFAULT = 0
    OVERTAKE = 1
    RECOVER = 2
    FINISHED = 3


class Technique:
    """How a driver works the controls. The same values serve every car and track."""

    pace: float = 1.0  # fraction of the best driver's grip and power that this one uses
    reaction: float = 0.2  # s after the lights
    learning_rate: float = 0.0  # 1/s at which grip is learned, for a car whose data may be wrong
    planned_grip: float = 0.97  # of the car's; the rest is kept for corrections
    tail_caution: float = 0.067  # more that is kept in a car whose tail gives up first
    preview: float = 0.123  # s by which steering leads the path, as the car takes time to respond
    path_rate: float = 3.56  # rad/s at which an error across the path is closed
    path_damping: float = 1.29
    yaw_gain: float = 2.25  # 1/s
    tail_limit: float = 1.4  # of the peak slip angle, beyond which the driver eases the steering
    tail_gain: float = 0.852
    most_front_slip: float = 1.02  # of the peak
    speed_gain: float = 7.8  # 1/s
    speed_preview: float = 0.017  # s
    tail_lift: float = 0.075  # fraction of speed given up as the tail slides by its peak slip again
    wide_allowance: float = 0.134  # car widths that the car may run wide before the driver lifts
    wide_gain: float = 0.142  # fraction of speed given up for each car width beyond that
    traction_use: float = 1.18  # of the envelope
    braking_use: float = 1.22
    most_spin: float = 1.16  # combined slip of a driven tyre, as a multiple of the peak
    most_front_lock: float = 1.33  # and of a braked one; the inner front carries little load
    most_rear_lock: float = 1.3
    least_spin: float = 0.412  # of the peak slip; allowed however hard the tyre is cornering
    least_lock: float = 0.718
    least_braking: float = 0.421  # of the envelope's; likewise
    slip_gain: float = 0.491  # pedal taken off at once per unit of excess slip
    slip_trim_rate: float = 16.3  # and per second
    # When the controls act late: how each gain falls, as 1 / (1 + this * delay), all in 1/s.
    delay_path: float = 6.5
    delay_yaw: float = 2.6
    delay_speed: float = 4.0
    delay_slip: float = 23.0
    delay_grip: float = 0.18
    following_time: float = 0.2  # s
    following_braking: float = 0.7  # of the car's, kept for closing on a slower car
    lane_change_time: float = 2.2  # s from the racing line to a lane, with grip to spare
    lane_change_grip: float = 0.35  # of the spare grip that a change of lane may use
    lane_change_speed: float = 0.65  # s' worth of that grip, as a speed across the road
    off_line_caution: float = 0.03  # of the planned grip
    traffic_caution: float = 0.046  # and right behind another car
    attack_time: float = 0.08  # s of following time while lining up a pass
    side_gap: float = 0.2  # car widths that count as room beside another car
    room_ahead: float = 0.9  # half lengths behind us from which a car that has pulled out gets room


class Memory:
    station: int  # the nearest in the plan
    side: float  # of the path being followed: see `driver.plan`
    side_rate: float  # 1/s
    wanted_side: float
    dodge: float  # m to the left of that path, to keep off a car alongside
    wanted_dodge: float
    spare: float  # m/s² of lateral grip that the path and the brakes leave unused
    speed_cap: float  # m/s, for traffic
    grip: float  # fraction of the envelope's that the car has now
    learned_grip: float  # more than the car's data promises, as a fraction; negative for less
    delay: float  # s that the controls take to reach the car
    gear_wait: float  # s since the first gear was asked for; negative once it has gone in
    cornering_limit: float  # m/s² that the driver expects here and now
    felt_slip: float  # lately, as signed fractions of the peak slip and of that limit
    felt_use: float
    grip_level: int  # the planned speeds to blend: this level and the next
    grip_blend: float
    throttle_trim: float  # what wheel spin and lock-up have taken off the pedals
    brake_trim: float
    long_use: float  # share of the front tyres' grip that the pedals are using
    clock: float  # s since the lights
    next_decision: float  # s from now
    crowded: float  # 0 with a clear road, 1 right behind another car
    attacking: bool
    held_up: float  # s spent behind a slower car
    passing: float  # s left of an attempt to pass
    passing_side: float
    last_speed: float  # m/s at the decision before
    stalled: float  # s for which the car has not moved
    reversing: float  # s left
    state: int
    watching: int  # a rival, or -1
    oversteer: float  # rear slip past the limit, as a fraction of the peak
    error: float  # m to the left of the path
    alignment: float  # cosine of the angle between the car and the path
    target_speed: float  # m/s; these three are kept to be shown
    shift: float  # m to the left of the racing line
    look_ahead: float  # m
    stopping: bool  # told to come to rest
    seed: int


class Knowledge(NamedTuple):
    """All that drivers of one kind of car know before they start."""

    plan: Plan
    profile: Array[Profile]  # one row
    track_length: float  # m
    closed: bool


@kernel
def eased(gain: float, per_delay: float, memory: Memory) -> float:
    """A feedback gain, lowered so that it stays stable when the controls act late."""
    return gain / (1.0 + per_delay * memory.delay)


def new_techniques(worlds: int, cars: int) -> Table[Technique]:
    techniques = new_table(Technique, worlds, cars)
    for name in Technique.__annotations__:
        techniques[name] = getattr(Technique, name)
    return techniques
