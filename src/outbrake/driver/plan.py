"""What a driver knows of the track: the racing line, a lane down each side, and their speeds.

The three share their stations. A path between them is a blend, `side`: -1 is the right lane, 0 the
racing line and 1 the left lane. Two cars in opposite lanes have room to run side by side.
"""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from outbrake.car.envelope import Envelope
from outbrake.core.records import Array, Double, Floats, Table, new_table
from outbrake.line.lanes import lane_path
from outbrake.line.model import Line, Path, Trace
from outbrake.line.solve import find_line
from outbrake.line.speed import speed_limits
from outbrake.track.corridor import corridor
from outbrake.track.model import Track

RIGHT_LANE, RACING_LINE, LEFT_LANE = 0, 1, 2
GRIP_LEVELS = (1.0, 0.9, 0.7, 0.3)  # fractions of the car's grip for which speeds are planned
SMOOTHNESS = 30.0  # a car needs time to change direction, which the fastest line does not allow
LINE_GRIP = 0.94  # the line is shaped for used tyres, so that flat-out bends stay flat out
PLANNED_BRAKING = 0.97  # a car that brakes late never gets the distance back
BREATHER = 10.0  # car lengths; a dip in curvature shorter than this is not one to brake hard in
BREATHER_FILL = 0.75

# In car widths.
EDGE_MARGIN = 0.05
SOLID_MARGIN = 0.4  # from a wall or an obstacle
LANE_GAP = 0.45  # between cars in opposite lanes
NARROWEST_LANE = 1.25


class Station:
    x: Double  # m
    y: Double
    forward_x: float
    forward_y: float
    curvature: float  # 1/m
    climb: float  # these four are as in `line.model.Path`
    bank: float
    dip: float
    grip: float
    resistance: float
    trust: float  # what practice has multiplied the grip by here
    offset: float  # m to the left of the centre line
    step: float  # m to the next station
    squares: Annotated[Array[float], (len(GRIP_LEVELS),)]  # the fastest safe speed, squared
    by_distance: int  # the station that lies this row's fraction of the way along the centre line


Plan = Table[Station]  # [station, lane]


@dataclasses.dataclass(frozen=True, eq=False)
class Ways:
    """The paths of a plan, which outlast changes to its speeds."""

    line: Line
    paths: tuple[Path, Path, Path]  # right lane, racing line, left lane
    length_m: float  # of the track


def own_terms(track: Track, envelope: Envelope) -> tuple[Track, Envelope, float]:
    """The road, the grip and the margin in metres for which a driver shapes a line."""
    road = _between(track, *_safe_edges(track, envelope.width_m))
    wary = dataclasses.replace(_braking_early(envelope), lateral=envelope.lateral * LINE_GRIP)
    return road, wary, EDGE_MARGIN * envelope.width_m


def own_line(
    track: Track, envelope: Envelope, method: str = "min-time", traces: Sequence[Trace] = ()
) -> Line:
    road, wary, margin_m = own_terms(track, envelope)
    return find_line(road, wary, method, margin_m=margin_m, smoothness=SMOOTHNESS, traces=traces)


def ways_for(
    track: Track, envelope: Envelope, *, lanes: bool = True, line: Line | None = None
) -> Ways:
    """Without `lanes`, all three paths are the racing line, which is found unless it is given."""
    line = line or own_line(track, envelope)
    if not lanes:
        return Ways(line, (line.path, line.path, line.path), track.length_m)
    width = envelope.width_m
    left, right = _safe_edges(track, width)
    lane = np.maximum((left - right - LANE_GAP * width) / 2, NARROWEST_LANE * width)
    lane = np.minimum(lane, left - right)
    right_lane = lane_path(_between(track, right + lane, right), envelope)
    left_lane = lane_path(_between(track, left, left - lane), envelope)
    return Ways(line, (right_lane, line.path, left_lane), track.length_m)


def plan_along(ways: Ways, envelope: Envelope, trust: Floats | None = None) -> Plan:
    """`trust` multiplies the car's grip, at evenly spaced points from the start to the finish."""
    distances, trust = ways.line.path.track_s_m, np.ones(2) if trust is None else trust
    plan = new_table(Station, len(distances), len(ways.paths))
    for index in RACING_LINE, RIGHT_LANE, LEFT_LANE:
        path = ways.paths[index]
        if index != RACING_LINE and path is ways.paths[RACING_LINE]:
            plan[:, index] = plan[:, RACING_LINE]
            continue
        _fill_lane(plan[:, index], path, _braking_early(envelope), ways, trust)
    evenly = (np.arange(len(distances)) + 0.5) * ways.length_m / len(distances)
    plan["by_distance"] = np.searchsorted(distances, evenly).clip(0, len(distances) - 1)[:, None]
    return plan


def _braking_early(envelope: Envelope) -> Envelope:
    return dataclasses.replace(envelope, braking=envelope.braking * PLANNED_BRAKING)


def _safe_edges(track: Track, car_width: float) -> tuple[Floats, Floats]:
    """The corridor, drawn back from anything solid as far as its width allows."""
    gates = track.gates()
    left, right = corridor(track, car_width)
    clear_left = np.where(left < gates["edge_left"], 0.0, gates["wall_left"] - left)
    clear_right = np.where(-right < gates["edge_right"], 0.0, gates["wall_right"] + right)
    most = np.maximum(left - right - car_width, 0.0) / 3
    return (
        left - np.clip(SOLID_MARGIN * car_width - clear_left, 0.0, most),
        right + np.clip(SOLID_MARGIN * car_width - clear_right, 0.0, most),
    )


def _between(track: Track, left: Floats, right: Floats) -> Track:
    """The track with its road cut down to these offsets."""
    sectors = np.array(track.sectors)
    main = sectors[: len(track.main)]
    for gate, rows in ("entry", slice(None, -1)), ("exit", slice(1, None)):
        main[gate]["edge_left"], main[gate]["edge_right"] = left[rows], -right[rows]
    return dataclasses.replace(track, sectors=sectors, obstacles=track.obstacles[:0])


def _without_breathers(path: Path, envelope: Envelope) -> Path:
    """Fill in short dips in curvature: a stab of the brakes between two bends unsettles a car."""
    half = round(BREATHER * envelope.length_m / path.step_m / 2)
    size = np.pad(np.abs(path.curvature), 2 * half, "wrap" if path.closed else "edge")
    widened = sliding_window_view(size, 2 * half + 1).max(axis=1)
    filled = sliding_window_view(widened, 2 * half + 1).min(axis=1)
    curvature = np.maximum(BREATHER_FILL * filled, np.abs(path.curvature))
    return dataclasses.replace(path, curvature=np.copysign(curvature, path.curvature))


def _fill_lane(
    lane: Array[Station], path: Path, envelope: Envelope, ways: Ways, trust: Floats
) -> None:
    distances, length = ways.line.path.track_s_m, ways.length_m
    along = np.maximum.accumulate(path.track_s_m)
    rows = np.arange(len(along) + path.closed, dtype=float)
    position = np.interp(distances, np.append(along, length)[: len(rows)], rows)

    def sampled(values: Floats) -> Floats:
        return np.asarray(np.interp(position, rows, np.resize(values, len(rows))))

    heading = np.exp(1j * path.heading_rad)
    lane["x"], lane["y"] = sampled(path.x_m), sampled(path.y_m)
    lane["forward_x"], lane["forward_y"] = sampled(heading.real), sampled(heading.imag)
    lane["offset"], lane["resistance"] = sampled(path.offset_m), sampled(path.rolling_resistance)
    for name in "curvature", "climb", "bank", "dip", "grip":
        lane[name] = sampled(getattr(path, name))
    lane["step"] = np.maximum(np.diff(position, append=len(along)), 0.01) * path.step_m
    trust = np.interp(along, np.linspace(0, length, len(trust)), trust)
    if path is ways.line.path and ways.line.trust is not None:
        trust = trust * ways.line.trust
    path = _without_breathers(path, envelope)
    lane["trust"] = sampled(trust)
    for level, grip in enumerate(GRIP_LEVELS):
        limits = speed_limits(dataclasses.replace(path, grip=path.grip * trust * grip), envelope)
        lane["squares"][:, level] = sampled(limits**2)
