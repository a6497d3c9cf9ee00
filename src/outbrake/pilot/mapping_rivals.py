"""Follows rivals along a map, from their distances in slices of bearing.

A distance is nearly exact, but a bearing is known only to its slice. So each rival is followed in
the track's own coordinates, and is moved sideways little more than it takes to stay in its slice.
"""

import math

from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.maths import clamp
from outbrake.core.records import Array, Double
from outbrake.pilot.mapping_glimpse import BEARINGS, SLICE, Glimpse
from outbrake.pilot.mapping_pose import put_on_track
from outbrake.sensing.pose import Pose
from outbrake.track.locate import edges_at, position_in
from outbrake.track.sector import NO_SECTOR, Sector

SIGHT = 70.0  # half lengths of a car
RANGE_NOISE = 0.02  # of the distance
ACCEL_NOISE = 30.0  # m²/s³: how quickly a rival's speed becomes unknown
FIRST_SPEED_DOUBT = 30.0  # m/s
CENTRING_RATE, SHIFTING_RATE = 1.0, 15.0  # 1/s: towards a slice's middle, and into the slice
MEMORY_S = 0.5  # for a car that is hidden behind another
PROVING_S = 0.1  # a new car is kept from the driver until its speed is roughly known
WIDEST_DOUBT = 0.6  # half widths that are added to a car whose bearing is unsure


class Trace:
    pose: Pose
    speed: Double  # m/s along the track
    doubt_s: Double  # the Kalman filter's covariances, of place and speed
    doubt_both: Double
    doubt_speed: Double
    age: Double  # s
    unseen: Double  # s
    alive: bool


@entry_point
def follow_rivals(
    traces: Array[Trace],
    rivals: Array[Pose],
    own: Pose,
    glimpse: Glimpse,
    sectors: Array[Sector],
    lap_length: float,
) -> None:
    """Rivals are taken to be of our own size. `lap_length` is infinite on a stage."""
    for index in range(len(traces)):
        if traces[index].alive:
            _predict(traces[index], sectors, glimpse.step, lap_length)
    for piece in range(BEARINGS):
        distance, bearing = glimpse.nearest[piece], math.pi - (piece + 0.5) * SLICE
        if 0 < distance < SIGHT * own.half_length:
            index = _likeliest(traces, own, distance, bearing)
            if index >= 0:
                _correct(traces[index], own, sectors, distance, bearing, glimpse.step)
            else:
                _begin(traces, own, sectors, distance, bearing, glimpse.speed)
    for index in range(len(traces)):
        _publish(traces[index], rivals[index], own)


@double_kernel
def _predict(trace: Trace, sectors: Array[Sector], step: float, lap_length: float) -> None:
    place = trace.pose.place
    s = place.s + trace.speed * step
    s = s % lap_length if math.isfinite(lap_length) else s
    put_on_track(trace.pose, sectors, s, place.offset, 0.0)
    trace.doubt_s += step * (2 * trace.doubt_both + step * trace.doubt_speed)
    trace.doubt_both += step * trace.doubt_speed
    trace.doubt_speed += step * ACCEL_NOISE
    trace.age, trace.unseen = trace.age + step, trace.unseen + step
    trace.alive = trace.unseen < MEMORY_S


@double_kernel
def _seen_at(own: Pose, pose: Pose, bearing: float) -> tuple[float, float]:
    """A pose's distance, and the angle by which it lies to the left of a bearing."""
    x, y = pose.x - own.x, pose.y - own.y
    angle = math.atan2(y, x) - math.atan2(own.forward_y, own.forward_x) - bearing
    return math.hypot(x, y), (angle + math.pi) % math.tau - math.pi


@double_kernel
def _point_at(own: Pose, distance: float, bearing: float) -> tuple[float, float]:
    angle = math.atan2(own.forward_y, own.forward_x) + bearing
    return own.x + distance * math.cos(angle), own.y + distance * math.sin(angle)


@double_kernel
def _likeliest(traces: Array[Trace], own: Pose, distance: float, bearing: float) -> int:
    best, least = -1, 1.5 * own.half_length + 4 * RANGE_NOISE * distance
    for index in range(len(traces)):
        if traces[index].alive and traces[index].unseen > 0:
            expected, angle = _seen_at(own, traces[index].pose, bearing)
            miss = math.hypot(expected - distance, max(abs(angle) - SLICE / 2, 0.0) * distance)
            if miss < least:
                best, least = index, miss
    return best


@double_kernel
def _correct(
    trace: Trace, own: Pose, sectors: Array[Sector], distance: float, bearing: float, step: float
) -> None:
    pose, place = trace.pose, trace.pose.place
    angle = clamp(_seen_at(own, pose, bearing)[1], -SLICE / 2, SLICE / 2)
    x, y = _point_at(own, distance, bearing + angle * (1 - CENTRING_RATE / SHIFTING_RATE))
    ahead = (x - pose.x) * pose.forward_x + (y - pose.y) * pose.forward_y
    aside = (y - pose.y) * pose.forward_x - (x - pose.x) * pose.forward_y
    doubt = trace.doubt_s + (RANGE_NOISE * (distance + 2 * own.half_length)) ** 2
    gain_s, gain_speed = trace.doubt_s / doubt, trace.doubt_both / doubt
    trace.speed += gain_speed * ahead
    trace.doubt_speed -= gain_speed * trace.doubt_both
    trace.doubt_s, trace.doubt_both = trace.doubt_s * (1 - gain_s), trace.doubt_both * (1 - gain_s)
    trace.unseen = 0.0
    offset = place.offset + aside * min(SHIFTING_RATE * step, 1.0)
    put_on_track(pose, sectors, place.s + gain_s * ahead, offset, 0.0)


@double_kernel
def _begin(
    traces: Array[Trace],
    own: Pose,
    sectors: Array[Sector],
    distance: float,
    bearing: float,
    speed: float,
) -> None:
    """Follow a new car, unless it is on another part of the circuit or we follow enough."""
    x, y = _point_at(own, distance, bearing)
    sector = _nearest_sector(sectors, own.place.sector, x, y, 2 * distance + 4 * own.half_length)
    along, offset = position_in(sectors[sector], x, y)
    left, right = edges_at(sectors[sector], along)
    entry, exit = sectors[sector].entry, sectors[sector].exit
    leeway = SLICE * distance
    if math.hypot(x - entry.x, y - entry.y) > max(left, right) + leeway + exit.s - entry.s:
        return
    spare, farthest = -1, distance + 4 * own.half_length
    for index in range(len(traces)):
        away = _seen_at(own, traces[index].pose, 0.0)[0] if traces[index].alive else math.inf
        if away > farthest:
            spare, farthest = index, away
    if spare >= 0:
        trace = traces[spare]
        trace.pose.place.sector = sector
        offset = clamp(0.0, offset - leeway / 4, offset + leeway / 4)
        put_on_track(trace.pose, sectors, entry.s + along * (exit.s - entry.s), offset, 0.0)
        trace.speed, trace.age, trace.unseen, trace.alive = speed, 0.0, 0.0, True
        trace.doubt_s, trace.doubt_both = (leeway / 4) ** 2, 0.0
        trace.doubt_speed = min(abs(speed) + own.half_length, FIRST_SPEED_DOUBT) ** 2


@double_kernel
def _nearest_sector(sectors: Array[Sector], start: int, x: float, y: float, reach: float) -> int:
    """Among those within `reach` m along the track from sector `start`."""
    best, least = start, math.inf
    for direction in range(2):
        index, walked = start, 0.0
        while index != NO_SECTOR and walked < reach:
            entry, exit = sectors[index].entry, sectors[index].exit
            away = ((entry.x + exit.x) / 2 - x) ** 2 + ((entry.y + exit.y) / 2 - y) ** 2
            if away < least:
                best, least = index, away
            walked += (exit.s - entry.s) * (index != start)
            index = sectors[index].next if direction else sectors[index].previous
    return best


@double_kernel
def _publish(trace: Trace, rival: Pose, own: Pose) -> None:
    pose = trace.pose
    rival.ghost = not (trace.alive and trace.age >= PROVING_S)
    rival.x, rival.y, rival.place.sector = pose.x, pose.y, pose.place.sector
    rival.forward_x, rival.forward_y = pose.forward_x, pose.forward_y
    rival.velocity_x, rival.velocity_y = trace.speed * pose.forward_x, trace.speed * pose.forward_y
    unsure = SLICE / 2 * math.hypot(pose.x - own.x, pose.y - own.y)
    rival.half_length = own.half_length
    rival.half_width = own.half_width + min(unsure / 2, WIDEST_DOUBT * own.half_width)
