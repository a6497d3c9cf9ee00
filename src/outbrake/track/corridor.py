"""The usable road: what is left between the edges once the obstacles are carved out."""

from collections.abc import Iterator

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.track.model import Track
from outbrake.track.sector import Obstacle

TAPER = 0.15  # m across per m along, by which the corridor opens again past an obstacle
LEAST_PAST_SWALLOWTAIL = 1.5  # car widths of road
ROUNDING_M = 1e-5  # widths are float32


def corridor(track: Track, car_width_m: float) -> tuple[Floats, Floats]:
    """Offsets (left, right) of the usable road's edges on each of `track.gates()`.

    Both are positive to the left of the centre line. Each obstacle is passed on its roomier side.
    """
    gates = track.gates()
    s = gates["s"]
    edges = gates["edge_left"].astype(float), -gates["edge_right"].astype(float)
    _require_room(track, s, edges[0] - edges[1], car_width_m, "the road is", "Widen the road")
    edges = _clear_of_swallowtails(track, *edges, car_width_m)
    # A taper that squeezes a slalom shut gives way to a steeper one.
    for taper in (TAPER, 2 * TAPER, 4 * TAPER):
        left, right = _carved(track, s, *edges, taper)
        if (left - right).min() >= car_width_m:
            break
    _require_room(track, s, left - right, car_width_m, "obstacles leave a gap", "Move them")
    return left, right


def _clear_of_swallowtails(
    track: Track, left: Floats, right: Floats, car_width_m: float
) -> tuple[Floats, Floats]:
    """These are no real barrier, so they give way wherever they would shut the road."""
    cuts = np.array([left - track.clear_m["left"], -right - track.clear_m["right"]]).clip(0.0)
    spare = np.maximum(left - right - LEAST_PAST_SWALLOWTAIL * car_width_m, 0.0)
    cuts *= np.minimum(spare / np.maximum(cuts.sum(axis=0), ROUNDING_M), 1.0)
    return left - cuts[0], right + cuts[1]


def _carved(
    track: Track, s: Floats, road_left: Floats, road_right: Floats, taper: float
) -> tuple[Floats, Floats]:
    left, right = road_left.copy(), road_right.copy()
    reach = float((left - right).max()) / taper
    # From the edges inwards, so that a row of obstacles is passed on one side as a whole.
    for obstacle in sorted(track.obstacles, key=lambda obstacle: -abs(obstacle.offset)):
        inner, outer = obstacle.offset - obstacle.radius, obstacle.offset + obstacle.radius
        here_left, here_right = np.interp(obstacle.s, s, left), np.interp(obstacle.s, s, right)
        if inner >= here_left or outer <= here_right:
            continue
        for near, clear_m in _gates_near(track, s, obstacle, reach):
            if here_left - outer >= inner - here_right:
                right[near] = np.maximum(right[near], outer - taper * clear_m)
            else:
                left[near] = np.minimum(left[near], inner + taper * clear_m)
    return left, right


def _gates_near(
    track: Track, s: Floats, obstacle: Obstacle, reach: float
) -> Iterator[tuple[slice, Floats]]:
    """Runs of gates, with their distances from the sectors that the obstacle stands in."""
    length = track.length_m
    ends = np.array([obstacle.s - obstacle.radius, obstacle.s + obstacle.radius])
    laps, within = np.divmod(ends, length) if track.closed else (np.zeros(2), ends)
    enclosing = np.clip(np.searchsorted(s, within) - [1, 0], 0, len(s) - 1).astype(int)
    for lap in (-1, 0, 1) if track.closed else (0,):
        start, end = s[enclosing] + (laps + lap) * length
        near = slice(*np.searchsorted(s, [start - reach, end + reach]))
        yield near, np.maximum(np.maximum(start - s[near], s[near] - end), 0.0)


def _require_room(
    track: Track, s: Floats, width: Floats, car_width_m: float, what: str, cure: str
) -> None:
    narrow = np.flatnonzero(width < car_width_m - ROUNDING_M)
    if len(narrow) == 0:
        return
    run = narrow[narrow - narrow[0] == np.arange(len(narrow))]
    start, end = s[run[0]], s[run[-1]]
    place = f"from {start:.0f} to {end:.0f} m" if len(run) > 1 else f"at {start:.0f} m"
    raise OutbrakeError(
        f"{track.name}: {what} {width[run].min():.2f} m wide {place}, but the car is "
        f"{car_width_m:.2f} m wide. {cure} or choose a narrower car."
    )
