"""The fastest speeds along a given path.

Each station has a cornering limit. A backward sweep lowers it to what the brakes can shed in time,
and a forward sweep to what the engine and tyres can reach. Both take Heun steps in speed squared.
"""

import math
from typing import TypeVar

import numpy as np

from outbrake.car.envelope import Envelope
from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.maths import clamp, greater, lerp, lesser
from outbrake.core.records import Array, Double, Floats, new_records
from outbrake.line.model import Path
from outbrake.line.physics import (
    MIN_LOAD,
    car_resistance,
    demands,
    relative_load,
    road_resistance,
    tyre_scale,
    with_less_grip,
)

T = TypeVar("T")

CRAWL_MPS = 0.1  # kept up even where the road is too steep or slippery for the car
BISECTIONS = 12  # of the range of speeds, before a last linear interpolation
MAX_LAPS = 50  # that a sweep runs before a flying lap joins up with itself
SETTLED = 1e-9  # relative change in speed squared from one lap of a sweep to the next
FORWARD, BACKWARD = 1, -1


class Station:
    curvature: Double
    climb: Double
    bank: Double
    dip: Double
    grip: Double
    rolling_resistance: Double


class Row:
    """The envelope's tables at one speed."""

    lateral: Double
    braking: Double
    traction: Double
    drive: Double
    drag: Double


class Limits:
    """The rest of the envelope."""

    top_speed_mps: Double
    downforce: Double
    load_exponent: Double
    braking_exponent: Double
    traction_exponent: Double
    braking_falloff: Double
    traction_falloff: Double
    cornering_drag: Double


def speed_profile(path: Path, envelope: Envelope) -> Floats:
    """Speeds over the surface on a flying lap, or on a stage from standstill."""
    return _swept(path, envelope, (BACKWARD, FORWARD))


def speed_limits(path: Path, envelope: Envelope) -> Floats:
    """The fastest speed at each station from which the car can still make every corner."""
    return _swept(path, envelope, (BACKWARD,))


def lap_time(path: Path, speeds: Floats) -> float:
    """Seconds to cover the path, at constant acceleration from each station to the next."""
    stretch = np.sqrt(1.0 + path.climb**2)
    times = path.step_m * (stretch + np.roll(stretch, -1)) / (speeds + np.roll(speeds, -1))
    return float(times.sum() if path.closed else times[:-1].sum())


def road_demands(path: Path, speeds: Floats) -> tuple[Floats, Floats]:
    """In m/s²: what the tyres must supply to the left, and what presses the car into the road."""
    return demands(speeds**2, path.curvature, path.climb, path.bank, path.dip)


def _swept(path: Path, envelope: Envelope, directions: tuple[int, ...]) -> Floats:
    stations = _packed(Station, path, len(path.curvature))
    rows = _packed(Row, envelope, len(envelope.lateral))
    car = _packed(Limits, envelope, 1)
    squares = np.empty(len(stations))
    _corner(squares, stations, rows, car)
    for direction in directions:
        if path.closed:
            first, steps = int(squares.argmin()), MAX_LAPS * len(squares)
        else:
            first, steps = 0 if direction == FORWARD else len(squares) - 1, len(squares) - 1
            if direction == FORWARD:
                squares[0] = 0.0
        _sweep(squares, stations, rows, car, float(path.step_m), first, direction, steps)
    return np.sqrt(squares)


def _packed(kind: type[T], source: object, count: int) -> Array[T]:
    """Records whose fields are the attributes of `source` that have the same names."""
    records = new_records(kind, count)
    for name in kind.__annotations__:
        records[name] = getattr(source, name)
    return records


@double_kernel
def _tyres(
    square: float, station: Station, rows: Array[Row], car: Limits
) -> tuple[float, float, float, float, float, float]:
    """At a speed squared: share of lateral grip used, load, then the limits and the resistance."""
    position = math.sqrt(square) / car.top_speed_mps * (len(rows) - 1)
    index = min(int(position), len(rows) - 2)
    low, high, fraction = rows[index], rows[index + 1], position - index
    across, press = demands(square, station.curvature, station.climb, station.bank, station.dip)
    load = relative_load(square, press, car.downforce)
    scale = tyre_scale(station.grip, load, car.load_exponent)
    lateral = scale * lerp(low.lateral, high.lateral, fraction)
    drag = car_resistance(lerp(low.drag, high.drag, fraction), across, lateral, car.cornering_drag)
    return (
        across / lateral,
        load,
        scale * lerp(low.braking, high.braking, fraction),
        scale * lerp(low.traction, high.traction, fraction),
        lerp(low.drive, high.drive, fraction),
        drag + road_resistance(press, station.climb, station.rolling_resistance),
    )


@entry_point
def _corner(
    squares: Floats, stations: Array[Station], rows: Array[Row], cars: Array[Limits]
) -> None:
    """The speed squared at which each station takes all the lateral grip or lifts the car."""
    car = cars[0]
    for index in range(len(stations)):
        station = stations[index]
        # Sliding down a bank is cured by more speed, so only the outward direction limits it.
        turning = demands(1.0, station.curvature, station.climb, station.bank, station.dip)[0]
        at_rest = demands(0.0, station.curvature, station.climb, station.bank, station.dip)[0]
        outward = 1.0 if turning >= at_rest else -1.0
        slow, slow_excess = CRAWL_MPS, 0.0
        fast, fast_excess = car.top_speed_mps, 1.0
        speed = fast
        for _ in range(BISECTIONS):
            used, load, _, _, _, _ = _tyres(speed * speed, station, rows, car)
            excess = greater(outward * used - 1.0, MIN_LOAD - load)
            if excess > 0.0:
                fast, fast_excess = speed, excess
            else:
                slow, slow_excess = speed, excess
            if slow == fast:
                break
            speed = 0.5 * (slow + fast)
        squares[index] = lerp(slow * slow, fast * fast, slow_excess / (slow_excess - fast_excess))


@double_kernel
def _gain(square: float, station: Station, rows: Array[Row], car: Limits, direction: int) -> float:
    """Growth of speed squared per metre of plan, flat out forwards or braking seen backwards."""
    used, _, braking, traction, drive, resisting = _tyres(square, station, rows, car)
    exponent = car.traction_exponent if direction == FORWARD else car.braking_exponent
    spare = greater(1.0 - abs(used) ** exponent, 0.0) ** (1.0 / exponent)
    falloff = car.traction_falloff if direction == FORWARD else car.braking_falloff
    spare *= with_less_grip(station.grip, falloff)
    along = lesser(spare * traction, drive) if direction == FORWARD else spare * braking
    return 2.0 * (along - direction * resisting) * math.sqrt(1.0 + station.climb * station.climb)


@entry_point
def _sweep(
    squares: Floats,
    stations: Array[Station],
    rows: Array[Row],
    cars: Array[Limits],
    step_m: float,
    index: int,
    direction: int,
    steps: int,
) -> None:
    """Lower each speed squared to what can be reached from the station before it."""
    for step in range(steps):
        following = (index + direction) % len(squares)
        here, limit = squares[index], squares[following]
        gain = _gain(here, stations[index], rows, cars[0], direction)
        guess = clamp(here + step_m * gain, CRAWL_MPS**2, limit)
        gain += _gain(guess, stations[following], rows, cars[0], direction)
        reached = clamp(here + 0.5 * step_m * gain, CRAWL_MPS**2, limit)
        squares[following] = reached
        if step >= len(squares) and reached >= limit * (1.0 - SETTLED):
            break
        index = following
