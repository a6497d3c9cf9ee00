"""Lays a path over a track: evenly spaced stations, and the road under each."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from outbrake.car.envelope import Envelope
from outbrake.core.errors import OutbrakeError
from outbrake.core.kernels import entry_point, single
from outbrake.core.records import Array, Floats, new_records
from outbrake.line.model import Path
from outbrake.line.spline import Points, curvature_of
from outbrake.track.locate import distance_past, grip_on, ground_at, locate, slope_at
from outbrake.track.model import Track
from outbrake.track.sector import Gate, Place, Sector

Curve = Callable[[Floats, int], Points]  # position, or a derivative of it, at each parameter

FULL_SCALE_ROAD_M = 12.0
FULL_SCALE_CAR_M = 2.0
FULL_SCALE_LENGTH_M = 100.0  # a shorter track is stepped more finely, however wide it is
STATION_STEP_M = 1.5  # at full scale
ARC_SAMPLES = 4  # per span of a curve, to measure its length
NEWTON_STEPS = 4


class Spot:
    """The road at a point."""

    place: Place
    slope_x: float
    slope_y: float
    grip: float
    rolling_resistance: float


def scale_of(track: Track, envelope: Envelope) -> float:
    """The factor on every step size: 1 at full scale, and less for model cars on model tracks."""
    size = max(track.width_m / FULL_SCALE_ROAD_M, envelope.width_m / FULL_SCALE_CAR_M)
    return min(1.0, size, track.length_m / FULL_SCALE_LENGTH_M)


def path_through(track: Track, envelope: Envelope, points_m: ArrayLike) -> Path:
    """The path along a cubic spline through rows of x, y.

    The points are in driving order from at or near the start line. On a stage they end at or near
    the finish line.
    """
    from scipy.interpolate import CubicSpline  # slow to import, and `find_line` does not need it

    rows = np.asarray(points_m, float)
    if rows.ndim != 2 or rows.shape[1] != 2 or not np.isfinite(rows).all():
        raise OutbrakeError("The points of a path must be rows of two numbers, x and y.")
    points = rows[:, 0] + 1j * rows[:, 1]
    if track.closed:
        points = np.append(points, points[:1])
    points = points[np.abs(np.diff(points, append=np.inf)) > 1e-6]
    if len(points) < 4:
        raise OutbrakeError("A path needs at least four distinct points.")
    if track.closed:
        points[-1] = points[0]
    knots = np.append(0.0, np.abs(np.diff(points)).cumsum())
    spline = CubicSpline(knots, points, bc_type="periodic" if track.closed else "not-a-knot")
    return path_along(track, envelope, spline, knots)


def path_along(track: Track, envelope: Envelope, curve: Curve, knots: Floats) -> Path:
    """The path along a curve whose pieces join at the parameters `knots`."""
    first = _crossing(curve, knots[0], track.main[0].entry)
    if track.closed:
        knots = knots + (first - knots[0])
    else:
        last = _crossing(curve, knots[-1], track.main[-1].exit)
        knots = np.concatenate([[first], knots[(knots > first) & (knots < last)], [last]])
    t, step_m = _evenly_spaced(curve, knots, STATION_STEP_M * scale_of(track, envelope))
    t = t[:-1] if track.closed else t
    points, velocity = curve(t, 0), curve(t, 1)
    tangent = velocity / np.abs(velocity)
    spots = survey(track, envelope, points)
    slope = slopes_of(spots)
    change = (np.roll(slope, -1) - np.roll(slope, 1)) / 2 if track.closed else np.gradient(slope)
    climb, bank, dip = tilt_along(tangent, slope, change / step_m)
    sector, track_s_m = spots["place"]["sector"].astype(np.int64), spots["place"]["s"].copy()
    sector[0], track_s_m[0] = 0, 0.0  # rounding may put a point on a line to either side of it
    if not track.closed:
        sector[-1], track_s_m[-1] = len(track.main) - 1, track.length_m
    return Path(
        closed=track.closed,
        step_m=step_m,
        x_m=points.real.copy(),
        y_m=points.imag.copy(),
        heading_rad=np.angle(tangent),
        curvature=curvature_of(velocity, curve(t, 2)),
        sector=sector,
        track_s_m=track_s_m,
        offset_m=spots["place"]["offset"].astype(float),
        climb=climb,
        bank=bank,
        dip=dip,
        grip=spots["grip"].astype(float),
        rolling_resistance=spots["rolling_resistance"].astype(float),
    )


def survey(track: Track, envelope: Envelope, points: Points) -> Array[Spot]:
    """The road under each of a run of points, followed from the start line."""
    spots = new_records(Spot, len(points))
    loose_grip, bump_sensitivity = single(envelope.loose_grip), single(envelope.bump_sensitivity)
    _survey(spots, track.sectors, np.ascontiguousarray(points), loose_grip, bump_sensitivity)
    return spots


def slopes_of(spots: Array[Spot]) -> Points:
    return np.asarray(spots["slope_x"] + 1j * spots["slope_y"], np.complex128)


def tilt_along(
    tangent: Points, slope: Points, slope_per_m: Points
) -> tuple[Floats, Floats, Floats]:
    """Climb, bank and dip, from the ground's gradient and its change per metre travelled."""
    into_frame = tangent.conjugate()
    tilt = slope * into_frame
    return tilt.real.copy(), tilt.imag.copy(), (slope_per_m * into_frame).real.copy()


def _crossing(curve: Curve, guess: float, gate: Gate) -> float:
    """The parameter near `guess` at which the curve crosses the gate."""
    t = np.array([guess], float)
    for _ in range(NEWTON_STEPS):
        point, velocity = curve(t, 0)[0], curve(t, 1)[0]
        closing = velocity.real * gate.across_y - velocity.imag * gate.across_x
        t -= distance_past(gate, point.real, point.imag) / closing
    return float(t[0])


def _evenly_spaced(curve: Curve, knots: Floats, step_m: float) -> tuple[Floats, float]:
    """Parameters from the first knot to the last, about `step_m` apart, and their true spacing."""
    fine = np.arange((len(knots) - 1) * ARC_SAMPLES + 1) / ARC_SAMPLES
    t = np.interp(fine, np.arange(len(knots)), knots)
    arc = np.append(0.0, (np.abs(curve((t[1:] + t[:-1]) / 2, 1)) * np.diff(t)).cumsum())
    steps = max(2, round(arc[-1] / step_m))
    return np.interp(np.linspace(0.0, arc[-1], steps + 1), arc, t), float(arc[-1] / steps)


@entry_point
def _survey(
    spots: Array[Spot],
    sectors: Array[Sector],
    points: Points,
    loose_grip: float,
    bump_sensitivity: float,
) -> None:
    index = 0
    for row in range(len(spots)):
        spot = spots[row]
        place = spot.place
        place.sector = index
        locate(place, sectors, points[row].real, points[row].imag)
        index = place.sector
        ground = ground_at(sectors[index], place.along, place.offset)
        spot.slope_x, spot.slope_y = slope_at(sectors[index], place.along, place.offset)
        spot.grip = grip_on(ground, loose_grip, bump_sensitivity)
        spot.rolling_resistance = ground.rolling_resistance
