"""The sensors that look out of the car: range finders, focus and opponents, with SCR's noise."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from outbrake.bridges.scr.protocol import (
    FOCUS_RAYS,
    NO_READING,
    OPPONENT_SECTORS,
    RAYS,
    REACH_M,
    Readings,
)
from outbrake.core.kernels import double_kernel, entry_point, single
from outbrake.core.random import uniform
from outbrake.core.records import Array, Double
from outbrake.pilot.mapping_pose import put_on_track
from outbrake.sensing.pose import Pose
from outbrake.sensing.ranges import Ray, range_edges
from outbrake.track.locate import edges_at
from outbrake.track.sector import Sector

TRACK_NOISE, OPPONENT_NOISE, FOCUS_NOISE = 0.1, 0.02, 0.01  # standard deviations, as fractions
FOCUS_REST_S = 1.0
WIDEST_FOCUS_DEG = 90


class Sensors:
    """One client's."""

    pose: Pose  # placed on the main route, even in the pit lane
    rays: Annotated[Array[Ray], (RAYS,)]  # sorted, without repeats
    ray_count: int
    ray_of: Annotated[Array[int], (RAYS,)]  # for each angle that the client gave
    focus_rays: Annotated[Array[Ray], (FOCUS_RAYS,)]
    ranges: Annotated[Array[float], (RAYS,)]
    next_focus: Double  # s since the lights
    noisy: bool
    seed: int
    draws: int


def aim(sensors: Sensors, angles_deg: ArrayLike) -> None:
    angles = np.radians(-np.asarray(angles_deg, float) % 360)
    angles, sensors.ray_of[:] = np.unique(angles, return_inverse=True)
    sensors.ray_count = len(angles)
    rays = sensors.rays[: len(angles)]
    rays["ahead"], rays["aside"] = np.cos(angles), np.sin(angles)


@entry_point
def look_from_place(
    sensors: Array[Sensors],
    readings: Array[Readings],
    sectors: Array[Sector],
    poses: Array[Pose],
    car: int,
    focus_deg: float,
    time_s: float,
) -> None:
    """For another simulator: the rays start from where it says that the car is on the road."""
    eye, own = sensors[0].pose, readings[0]
    put_on_track(eye, sectors, own.dist_from_start, 0.0, -own.angle)
    offset = own.track_pos * edges_at(sectors[eye.place.sector], eye.place.along)[0]
    put_on_track(eye, sectors, own.dist_from_start, offset, -own.angle)
    look_around(sensors[0], own, sectors, poses, car, focus_deg, time_s)


@double_kernel
def look_around(
    sensors: Sensors,
    readings: Readings,
    sectors: Array[Sector],
    poses: Array[Pose],
    car: int,
    focus_deg: float,
    time: float,
) -> None:
    """Fill in `track`, `focus` and `opponents`. `track_pos` must be there already."""
    _find_opponents(sensors, readings, poses, car)
    on_road = abs(readings.track_pos) <= 1
    rays = sensors.rays[: sensors.ray_count]
    range_edges(sensors.pose, sectors, rays, single(REACH_M), sensors.ranges)
    for ray in range(RAYS):
        distance = sensors.ranges[sensors.ray_of[ray]] * _noise(sensors, TRACK_NOISE)
        readings.track[ray] = distance if on_road else NO_READING
    for ray in range(FOCUS_RAYS):
        readings.focus[ray] = NO_READING
    if on_road and time >= sensors.next_focus and abs(focus_deg) < WIDEST_FOCUS_DEG + 1:
        sensors.next_focus = time + FOCUS_REST_S
        _focus(sensors, readings, sectors, int(focus_deg))


@double_kernel
def _focus(sensors: Sensors, readings: Readings, sectors: Array[Sector], degrees: int) -> None:
    for ray in range(FOCUS_RAYS):
        angle = math.radians(ray - FOCUS_RAYS // 2 - degrees)
        sensors.focus_rays[ray].ahead = math.cos(angle)
        sensors.focus_rays[ray].aside = math.sin(angle)
    range_edges(sensors.pose, sectors, sensors.focus_rays, single(REACH_M), sensors.ranges)
    for ray in range(FOCUS_RAYS):
        readings.focus[ray] = sensors.ranges[FOCUS_RAYS - 1 - ray] * _noise(sensors, FOCUS_NOISE)


@double_kernel
def _find_opponents(sensors: Sensors, readings: Readings, poses: Array[Pose], car: int) -> None:
    own = poses[car]
    for sector in range(OPPONENT_SECTORS):
        readings.opponents[sector] = REACH_M
    for index in range(len(poses)):
        if index != car and not poses[index].ghost:
            x, y = poses[index].x - own.x, poses[index].y - own.y
            ahead, right = (
                x * own.forward_x + y * own.forward_y,
                x * own.forward_y - y * own.forward_x,
            )
            turns = math.atan2(right, ahead) / math.tau + 0.5
            sector = int(turns * OPPONENT_SECTORS) % OPPONENT_SECTORS
            readings.opponents[sector] = min(readings.opponents[sector], math.sqrt(x * x + y * y))
    for sector in range(OPPONENT_SECTORS):
        readings.opponents[sector] *= _noise(sensors, OPPONENT_NOISE)


@double_kernel
def _noise(sensors: Sensors, spread: float) -> float:
    """A factor near 1, by the Box-Muller transform."""
    if not sensors.noisy:
        return 1.0
    sensors.draws += 1
    size, turn = (
        uniform(sensors.seed, 0, 0, sensors.draws),
        uniform(sensors.seed, 0, 1, sensors.draws),
    )
    return 1 + spread * math.sqrt(-2 * math.log(1 - size)) * math.cos(math.tau * turn)
