"""A lap's shape seen from above, fitted to every range reading at once.

The car's heading changes smoothly, and its wheels and steering tell roughly how. The road's heading
is the car's less the angle between them, which is exact, so even a bend's sudden start is kept.
Range finders correct the drift, give the widths, and calibrate the wheels and steering.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import cumulative_trapezoid
from scipy.linalg import solveh_banded
from scipy.ndimage import uniform_filter1d

from outbrake.core.records import Floats, new_records
from outbrake.driver.profile import Profile
from outbrake.pilot import mapping_rays as rays
from outbrake.pilot.mapping_glimpse import RAY_ANGLES
from outbrake.pilot.mapping_rays import HEADING, LEFT, NODES_PER_KNOT, RIGHT, UNKNOWNS


class Round(NamedTuple):
    every: int  # glimpse that is used, unless they are noisy
    knots: int  # to look ahead
    blur: float  # in knot spacings


ROUNDS = (
    Round(8, 4, 0.2),
    Round(8, 8, 0.1),
    Round(6, 12, 0.05),
    Round(4, rays.MOST_KNOTS, 0.02),
    Round(3, rays.MOST_KNOTS, 0.01),
    Round(2, rays.MOST_KNOTS, 0.007),
)
NOISY = 0.02  # of a reading; then twice as many glimpses are used
FIRST_DRIFT, LEAST_DRIFT = 0.005, 4e-4  # rad that the car's sense of turning may be out at a knot
FIRST_FLARE, LEAST_FLARE = 0.04, 3e-4  # by which a half width may change per metre
NEIGHBOURS = 7  # knots over which those two are judged
MEDIAN_OF_SECOND_DIFFERENCE = 0.6745 * 6**0.5  # in standard deviations


class Lap(NamedTuple):
    """Glimpses that cover a loop. Only those in `onward` reach new ground."""

    log: NDArray[Any]
    distances: Floats  # m from the first glimpse
    onward: NDArray[np.intp]
    length_m: float

    def along(self, values: Floats, distances: Floats) -> Floats:
        return np.interp(distances, self.distances[self.onward], values[self.onward])


class Draft:
    """Arrays by node run from where the lap began round to the same place."""

    def __init__(self, lap: Lap, profile: Profile) -> None:
        self.lap, log = lap, lap.log
        knots = max(round(lap.length_m / (2 * float(profile.half_length))), rays.BAND)
        self.node_m = np.linspace(0.0, lap.length_m, knots * NODES_PER_KNOT + 1)
        self.knot_m, self.spacing = self.node_m[::NODES_PER_KNOT], lap.length_m / knots
        self._turns = _turning_signs(log, profile)
        self._knot_turns = np.column_stack([lap.along(one, self.knot_m) for one in self._turns.T])
        self._gains = np.eye(self._turns.shape[1])[0]
        self._drift = np.zeros(knots + 1)
        outermost = log["ranges"][:, [0, -1]] @ np.abs(np.sin(RAY_ANGLES[[0, -1]]))
        self.widths = np.full((2, knots + 1), np.median(outermost[outermost > 0]) / 2, float)
        self._noise = _noise_in(log["ranges"][lap.onward, 0])
        self._drift_doubt = np.full(knots, FIRST_DRIFT)
        self._flare_doubt = np.full((2, knots), FIRST_FLARE * self.spacing)
        self._trace()

    def fit(self) -> None:
        for number, one in enumerate(ROUNDS):
            self._improve(self._readings(one), closing=number > 1)
            self._drift_doubt = _typical(np.diff(self._drift), LEAST_DRIFT).clip(max=FIRST_DRIFT)
            self._flare_doubt = _typical(np.diff(self.widths), LEAST_FLARE * self.spacing)
            self._trace()

    def _trace(self) -> None:
        lap = self.lap
        drift = np.interp(lap.distances, self.knot_m, self._drift)
        self.car_headings = self._turns @ self._gains + drift  # at each glimpse
        self.headings = lap.along(self.car_headings - lap.log["turned"], self.node_m)
        self.forward = np.exp(1j * self.headings)
        self.centre = cumulative_trapezoid(self.forward, self.node_m, initial=0)
        left, right = (np.interp(lap.distances, self.knot_m, side) for side in self.widths)
        self.offsets = lap.log["across"] * np.where(lap.log["across"] > 0, left, right)

    def _readings(self, one: Round) -> rays.Normal:
        lap, size = self.lap, UNKNOWNS * len(self.knot_m)
        nodes = new_records(rays.Node, len(self.node_m))
        left, right = (np.interp(self.node_m, self.knot_m, side) for side in self.widths)
        points = self.centre + 1j * self.forward * [left, -right]
        for name, values in zip(("left", "right", "forward"), (*points, self.forward), strict=True):
            nodes[f"{name}_x"][:], nodes[f"{name}_y"][:] = values.real, values.imag
        rows = lap.onward[:: one.every // 2 if self._noise > NOISY else one.every]
        distances, views = lap.distances[rows], new_records(rays.View, len(rows))
        across = 1j * np.exp(1j * (self.car_headings[rows] - lap.log["turned"][rows]))
        places = np.interp(distances, self.node_m, self.centre) + across * self.offsets[rows]
        views["x"], views["y"] = places.real, places.imag
        views["heading"] = self.car_headings[rows]
        views["knot"] = np.minimum(distances, lap.length_m) / self.spacing
        row = np.zeros(rays.BAND, np.int64), np.zeros(rays.BAND)
        normal = rays.Normal(np.zeros((size, rays.BAND)), np.zeros(size), *row)
        trust = rays.Trust(self.spacing, float(one.knots), self._noise, one.blur * self.spacing)
        rays.weigh_rays(lap.log[rows], views, nodes, trust, normal)
        return normal

    def _improve(self, normal: rays.Normal, *, closing: bool) -> None:
        """One Gauss-Newton step. The gains and the closing of the loop border the banded system."""
        weights = self._drift_doubt**-2
        _hold_steady(normal, HEADING, self._drift, weights)
        for side, widths, doubt in zip((LEFT, RIGHT), self.widths, self._flare_doubt, strict=True):
            _hold_steady(normal, side, widths, doubt**-2)
        normal.bands[HEADING, 0] += weights.max()  # which way is north does not matter
        normal.bands[:, 0] += 1e-6 * normal.bands[:, 0].min() + 1e-9

        steps = np.diff(self._knot_turns, axis=0)
        weighted, gains = steps * weights[:, None], len(self._gains)
        rows, gaps = self._closure() if closing else (np.zeros((len(self.knot_m), 0)), np.zeros(0))
        border = np.zeros((len(normal.pulls), gains + len(gaps)))
        border[HEADING::UNKNOWNS] = np.hstack(
            [np.diff(weighted, axis=0, prepend=0, append=0), rows]
        )
        corner = np.zeros((border.shape[1],) * 2)
        corner[:gains, :gains] = steps.T @ weighted + np.eye(gains)  # gains stay of the order of 1
        wanted = np.concatenate([weighted.T @ np.diff(self._drift), gaps])
        solved = solveh_banded(normal.bands.T, np.column_stack([normal.pulls, border]), lower=True)
        extra = np.linalg.solve(corner - border.T @ solved[:, 1:], wanted - border.T @ solved[:, 0])
        change = (solved[:, 0] - solved[:, 1:] @ extra).reshape(-1, UNKNOWNS).T
        self._gains = self._gains + extra[:gains]
        self._drift = self._drift + change[HEADING] - self._knot_turns @ extra[:gains]
        self.widths = np.maximum(self.widths + change[[LEFT, RIGHT]], self.widths / 2)

    def _closure(self) -> tuple[Floats, Floats]:
        """How each knot's heading moves the lap's end and turns it, and what would close it."""
        moves = 1j * self.forward[::NODES_PER_KNOT] * self.spacing
        moves[[0, -1]] /= 2
        turns = np.zeros(len(moves))
        turns[[0, -1]] = -1, 1
        skew, gap = np.angle(self.forward[0] / self.forward[-1]), -self.centre[-1]
        return np.column_stack([moves.real, moves.imag, turns]), np.array(
            [gap.real, gap.imag, skew]
        )


def _turning_signs(log: NDArray[Any], profile: Profile) -> Floats:
    """Columns that some blend of makes the car's heading. The first alone is nearly right."""
    speed, wheels = log["speed"].astype(float), log["wheel_speeds"].astype(float)
    steer = np.tan(log["steer"] * profile.steering_lock)
    front, rear = (wheels[:, [1, 3]] - wheels[:, [0, 2]]).T / (2 * profile.half_track)
    steered, sliding = speed * steer / profile.wheelbase, log["side_speed"] / profile.wheelbase
    slips = wheels.reshape(-1, 2, 2).mean(axis=2).T / np.maximum(speed, profile.crawl_speed) - 1
    cornering = steered * speed / profile.top_speed
    rates = [steered, front, rear, sliding, front * steer**2, *(slips * cornering), speed / 1000]
    times = np.cumsum(log["step"], dtype=float)
    turns = cumulative_trapezoid(np.column_stack(rates), times, axis=0, initial=0)
    return np.column_stack([turns, np.column_stack([steered, front]) * np.median(log["step"])])


def _noise_in(readings: Floats) -> float:
    logs = np.log(readings[readings > 0])
    return float(np.median(np.abs(np.diff(logs, 2)))) / MEDIAN_OF_SECOND_DIFFERENCE


def _typical(steps: Floats, least: float) -> Floats:
    return np.asarray(np.sqrt(np.abs(uniform_filter1d(steps**2, NEIGHBOURS)) + least**2))


def _hold_steady(normal: rays.Normal, unknown: int, values: Floats, weights: Floats) -> None:
    """Add that the step in `values` from each knot to the next should be small."""
    bands, pulls = normal.bands[unknown::UNKNOWNS], normal.pulls[unknown::UNKNOWNS]
    bands[:-1, 0] += weights
    bands[1:, 0] += weights
    bands[:-1, UNKNOWNS] -= weights
    pulls += np.diff(weights * np.diff(values), prepend=0, append=0)
