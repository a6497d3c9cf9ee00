"""One tick of a range of worlds."""

from outbrake.core.clock import TICK
from outbrake.core.kernels import kernel, single, stage
from outbrake.core.lanes import in_lane
from outbrake.core.maths import greater
from outbrake.core.records import Table
from outbrake.core.signals import Controls
from outbrake.sensing.pose import Pose, gap_ahead, sort_along_track, wrapped
from outbrake.sim.contact import car_touch, scenery_touch, wall_touch
from outbrake.sim.dynamics import substep
from outbrake.sim.impulse import collide
from outbrake.sim.mechanics import age_tyres, take_controls
from outbrake.sim.state import Vehicle, Worlds
from outbrake.sim.terrain import feel_ground, move
from outbrake.track.locate import locate

WAKE_LENGTH = single(10.0)  # car lengths
WAKE_WIDTH = single(1.2)  # car widths to each side
SCENERY_PASSES = 7  # a car wedged in a corner touches several things at once
CENTRE_PASSES = 3  # the last of them; however it is wedged, its centre stays inside the walls


@kernel
def vehicle_of(worlds: Worlds, pose: Pose) -> Vehicle:
    return worlds.vehicles[pose.block, pose.lane]


@stage
def step_worlds(worlds: Worlds, controls: Table[Controls], first: int, last: int) -> None:
    """Advance worlds `first` up to `last`, which must begin and end on whole blocks."""
    poses = worlds.poses
    cars = len(worlds.powertrains)
    for world in range(first, last):
        for car in range(cars):
            vehicle = vehicle_of(worlds, poses[world, car])
            take_controls(vehicle, worlds.powertrains[car], controls[world, car])
    last_block = poses[last - 1, cars - 1].block
    _integrate(worlds.vehicles, poses[first, 0].block, last_block + 1, worlds.substeps)
    for world in range(first, last):
        for car in range(cars):
            move(vehicle_of(worlds, poses[world, car]), poses[world, car])
        _meet_other_cars(worlds, world)
        for car in range(cars):
            _settle_on_track(worlds, poses[world, car])
        sort_along_track(worlds.order[world], poses[world])


@stage
def _integrate(vehicles: Table[Vehicle], first: int, last: int, substeps: int) -> None:
    step = TICK / single(substeps)
    lanes = vehicles.shape[1]
    for block in range(first, last):
        lane_zero = vehicles[block, 0]
        for lane in range(lanes):
            age_tyres(in_lane(lane_zero, lane))
        for _ in range(substeps):
            for lane in range(lanes):
                substep(in_lane(lane_zero, lane), step)


@kernel
def _meet_other_cars(worlds: Worlds, world: int) -> None:
    """Slipstream and contact. Only cars near each other along the track meet, so bridges work."""
    poses, order = worlds.poses[world], worlds.order[world]
    for rank in range(len(order)):
        pose = poses[order[rank]]
        vehicle = vehicle_of(worlds, pose)
        vehicle.shelter = 0.0
        if pose.ghost:
            continue
        for places in range(1, len(order)):
            other = poses[order[wrapped(rank + places, len(order))]]
            if gap_ahead(pose, other, worlds.lap_length) > 2.0 * WAKE_LENGTH * pose.half_length:
                break
            if other.ghost:
                continue
            away_x, away_y = single(other.x - pose.x), single(other.y - pose.y)
            vehicle.shelter = greater(vehicle.shelter, _shelter_behind(other, away_x, away_y))
            reach = pose.half_length + pose.half_width + other.half_length + other.half_width
            if away_x * away_x + away_y * away_y < reach * reach:
                touch = car_touch(pose, other)
                if touch.depth > 0.0:
                    collide(vehicle, pose, vehicle_of(worlds, other), other, touch, 1.0)


@kernel
def _shelter_behind(leader: Pose, away_x: float, away_y: float) -> float:
    behind = (away_x * leader.forward_x + away_y * leader.forward_y) / (2.0 * leader.half_length)
    aside = (away_y * leader.forward_x - away_x * leader.forward_y) / (2.0 * leader.half_width)
    if behind < 1.0:
        return 0.0
    fading = greater(1.0 - (behind - 1.0) / (WAKE_LENGTH - 1.0), 0.0)
    return fading * fading * greater(1.0 - aside * aside / (WAKE_WIDTH * WAKE_WIDTH), 0.0)


@kernel
def _settle_on_track(worlds: Worlds, pose: Pose) -> None:
    vehicle = vehicle_of(worlds, pose)
    for passes in range(SCENERY_PASSES + 1):
        locate(pose.place, worlds.sectors, pose.x, pose.y)
        if passes == SCENERY_PASSES:
            break
        if passes < SCENERY_PASSES - CENTRE_PASSES:
            touch = scenery_touch(pose, worlds.sectors, worlds.obstacles)
        else:
            touch = wall_touch(pose, worlds.sectors, 0.0, 0.0)
        if touch.depth <= 1e-4:
            break
        collide(vehicle, pose, vehicle, pose, touch, 0.0)
    feel_ground(vehicle, pose, worlds.sectors[pose.place.sector])
