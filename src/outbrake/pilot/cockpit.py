"""The kernel behind a pilot: finds the cars on the track, drives, and keeps a log."""

from typing import Annotated, NamedTuple

from outbrake.core.kernels import entry_point, kernel, single
from outbrake.core.maths import lerp
from outbrake.core.records import Array
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Knowledge, Memory, Technique
from outbrake.driver.plan import RACING_LINE
from outbrake.driver.step import drive
from outbrake.pilot.anticipation import Anticipation, anticipate, remember_steering
from outbrake.sensing.pose import Pose, sort_along_track
from outbrake.sensing.rivals import see_rivals
from outbrake.track.locate import edges_at, locate
from outbrake.track.sector import Sector

STEADYING_TIME = single(0.07)  # s


class Sample:
    """One step: what the driver sensed, and then what the car was told."""

    time: float  # s
    s: float  # m
    error: float  # m to the left of the path
    room: float  # m from the car's centre to the nearer edge; negative off the road
    in_traffic: bool
    speed: float  # these are as in `Senses`
    side_speed: float
    yaw_rate: float
    long_accel: float
    lateral_accel: float
    wheel_speeds: Annotated[Array[float], (4,)]
    rpm: float
    gear: int
    damage: float
    surface_grip: float  # these three are the plan's, under the car
    dip: float
    climb: float
    controls: Controls


class Cockpit(NamedTuple):
    sectors: Array[Sector]
    poses: Array[Pose]  # our own car first
    order: Array[int]
    senses: Array[Senses]  # one row, as have the rest
    controls: Array[Controls]
    technique: Array[Technique]
    memory: Array[Memory]
    sample: Array[Sample]
    perceived: Array[Senses]
    anticipation: Array[Anticipation]
    felt: Array[float]  # the two accelerations, steadied


@entry_point
def take_step(known: Knowledge, cockpit: Cockpit, step: float) -> None:
    senses, memory, own = cockpit.senses[0], cockpit.memory[0], cockpit.poses[0]
    own.x, own.y = senses.x, senses.y
    own.forward_x, own.forward_y = senses.forward_x, senses.forward_y
    for car in range(len(cockpit.poses)):
        pose = cockpit.poses[car]
        if not pose.ghost:
            locate(pose.place, cockpit.sectors, pose.x, pose.y)
    senses.s, senses.offset = own.place.s, own.place.offset
    sort_along_track(cockpit.order, cockpit.poses)
    lap_length = known.track_length if known.closed else single(1e30)
    for rank in range(len(cockpit.order)):
        if cockpit.order[rank] == 0:
            see_rivals(cockpit.poses, cockpit.order, rank, cockpit.sectors, lap_length, senses)
    _note(cockpit.sample[0], known, memory, senses, cockpit.sectors[own.place.sector], own)
    cockpit.perceived[0] = senses  # a copy: the bridge's own record stays as it was filled in
    perceived, controls = cockpit.perceived[0], cockpit.controls[0]
    _steady(cockpit.felt, perceived, single(step))
    anticipate(cockpit.anticipation[0], known.profile[0], memory, perceived, single(step))
    drive(known, cockpit.technique[0], memory, perceived, controls, single(step))
    remember_steering(cockpit.anticipation[0], controls.steer)
    cockpit.sample[0].controls = controls


@kernel
def _steady(felt: Array[float], senses: Senses, step: float) -> None:
    """A rough road shakes the accelerations, and would shake the steering with them."""
    share = step / (step + STEADYING_TIME)
    felt[0] = senses.long_accel = lerp(felt[0], senses.long_accel, share)
    felt[1] = senses.lateral_accel = lerp(felt[1], senses.lateral_accel, share)


@kernel
def _note(
    sample: Sample, known: Knowledge, memory: Memory, senses: Senses, sector: Sector, own: Pose
) -> None:
    sample.time, sample.s, sample.error = memory.clock, single(senses.s), memory.error
    left, right = edges_at(sector, own.place.along)
    sample.room = min(left - senses.offset, right + senses.offset)
    sample.in_traffic = memory.watching >= 0 or memory.side != 0.0
    sample.speed, sample.side_speed = senses.speed, senses.side_speed
    sample.yaw_rate, sample.rpm, sample.gear = senses.yaw_rate, senses.rpm, senses.gear
    sample.long_accel, sample.lateral_accel = senses.long_accel, senses.lateral_accel
    sample.damage = senses.damage
    for wheel in range(4):
        sample.wheel_speeds[wheel] = senses.wheel_speeds[wheel]
    station = known.plan[memory.station, RACING_LINE]
    sample.surface_grip, sample.dip, sample.climb = station.grip, station.dip, station.climb
