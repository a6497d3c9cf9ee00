"""Finds each corner's limit over laps of practice."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from outbrake.core.records import Array, Floats, Integers
from outbrake.core.settings import Settings
from outbrake.line.model import Line
from outbrake.pilot.cockpit import Sample

POINT_SPACING = 2.5  # car lengths between the points at which trust is kept
LEAST_DIP = 0.97  # of the speed before it; a smaller dip in speed is not a corner of its own
EASY_ERROR, TOO_MUCH_ERROR = 0.3, 0.5  # car widths off the path
LEAST_ROOM = 0.1  # car widths from the car's centre to the edge
BY_A_WALL = 0.7  # and at which its body could touch one
HEAVY_HARM = 0.005  # damage in one step
TOO_MUCH_SLIDE = 0.25  # rad between where the car points and where it goes
STEP_UP, STEP_DOWN, CRASH_STEP = 1.025, 0.975, 0.92
SLOWER = 1.004  # times a stretch's best time: trying harder has stopped paying
LEAST_FOR_UNTIDINESS = 0.92  # an error that slowing this far has not cured is not due to speed
LEAST_TRUST, MOST_TRUST = 0.4, 1.6


class Lessons(Settings):
    """What driving has taught about one car on one track."""

    format_version: Literal[1] = 1
    grip: float = Field(ge=0.1, le=3)  # times what the car's data promises, everywhere
    trust: tuple[Annotated[float, Field(ge=0.1, le=3)], ...] = Field(min_length=2)  # along the lap


class Practice:
    """The lap is cut into stretches, each from one braking point to the next."""

    def __init__(self, line: Line, length_m: float, car_size_m: tuple[float, float]) -> None:
        self.width_m = car_size_m[1]
        self.starts_m = _braking_points(line)
        self.points_m = np.linspace(
            0, length_m, round(length_m / POINT_SPACING / car_size_m[0]) + 2
        )
        self.levels = np.ones(len(self.starts_m))
        self.ceilings = np.full(len(self.starts_m), MOST_TRUST)
        self.best_levels = self.levels.copy()
        self.best_times_s = np.full(len(self.starts_m), np.inf)

    def _stretch_of(self, s_m: Floats) -> Integers:
        return (np.searchsorted(self.starts_m, s_m, side="right") - 1) % len(self.starts_m)

    @property
    def trust(self) -> Floats:
        return self.levels[self._stretch_of(self.points_m)]

    @property
    def proven_trust(self) -> Floats:
        """Each stretch as it was when it was driven fastest without trouble."""
        proven = np.where(np.isfinite(self.best_times_s), self.best_levels, self.levels)
        return np.asarray(np.minimum(proven, self.ceilings)[self._stretch_of(self.points_m)])

    def take_up(self, trust: Floats) -> None:
        along = np.interp(self.points_m, np.linspace(0, self.points_m[-1], len(trust)), trust)
        for stretch in range(len(self.levels)):
            inside = along[self._stretch_of(self.points_m) == stretch]
            self.levels[stretch] = np.median(inside) if len(inside) else 1.0

    def review(self, lap: Array[Sample], *, pushing: bool) -> bool:
        """Ease off where the lap went wrong and, if `pushing`, try harder where it was easy."""
        before = self.levels.copy()
        stretches = self._stretch_of(lap["s"])
        errors = np.abs(lap["error"]) / self.width_m
        slides = np.abs(lap["side_speed"]) / np.maximum(lap["speed"], 10.0)
        # Light damage in the middle of the road is the floor scraping, and no reason to slow.
        harm = np.diff(lap["damage"], prepend=lap["damage"][0])
        by_a_wall = lap["room"] < BY_A_WALL * self.width_m
        crashes = (lap["room"] < 0) | (
            harm > np.where(by_a_wall & (errors > EASY_ERROR / 2), 0, HEAVY_HARM)
        )
        troubles = (errors > TOO_MUCH_ERROR) | (slides > TOO_MUCH_SLIDE)
        troubles |= lap["room"] < LEAST_ROOM * self.width_m
        times_s = self._times_s(lap)
        for stretch in np.unique(stretches):
            rows = np.flatnonzero(stretches == stretch)
            if lap["in_traffic"][rows].any() or errors[rows[0]] > 2 * TOO_MUCH_ERROR:
                continue  # not this corner's doing
            if troubles[rows].any() or crashes[rows].any():
                bad = crashes[rows].any() and errors[rows].max() > EASY_ERROR
                if bad or self.levels[stretch] > LEAST_FOR_UNTIDINESS:
                    self._back_off(stretch, CRASH_STEP if bad else STEP_DOWN)
            elif pushing:
                self._press_on(stretch, times_s[stretch], easy=errors[rows].max() < EASY_ERROR)
        return bool((self.levels != before).any())

    def _times_s(self, lap: Array[Sample]) -> Floats:
        """The time spent in each stretch, to a fraction of a step."""
        length_m, margin_m = self.points_m[-1], self.points_m[1] / 2  # a step may span the line
        bounds = np.clip([0, *self.starts_m, length_m], margin_m, length_m - margin_m)
        pieces = np.diff(np.interp(bounds, np.maximum.accumulate(lap["s"]), lap["time"]))
        pieces[-1] += pieces[0]
        return np.asarray(pieces[1:])

    def _back_off(self, stretch: int, step: float) -> None:
        self.ceilings[stretch] = max(self.levels[stretch] * STEP_DOWN, LEAST_TRUST)
        self.levels[stretch] = max(self.levels[stretch] * step, LEAST_TRUST)

    def _press_on(self, stretch: int, time_s: float, *, easy: bool) -> None:
        level, best = self.levels[stretch], self.best_levels[stretch]
        if time_s <= self.best_times_s[stretch]:
            self.best_times_s[stretch], self.best_levels[stretch] = time_s, level
        elif time_s > SLOWER * self.best_times_s[stretch] and level > best * STEP_UP:
            self.ceilings[stretch] = best
        self.levels[stretch] = min(level * (STEP_UP if easy else 1), self.ceilings[stretch])


def _braking_points(line: Line) -> Floats:
    """Distances along the track at which the line's speed peaks before a real fall."""
    speeds, peaks, peak, falling = line.speed_mps, [], 0, False
    trough = speeds[0]
    for station, speed in enumerate(speeds.tolist()):
        if falling:
            trough = min(trough, speed)
            if speed * LEAST_DIP > trough:
                falling, peak = False, station
        elif speed >= speeds[peak]:
            peak = station
        elif speed < LEAST_DIP * speeds[peak]:
            peaks.append(peak)
            falling, trough = True, speed
    lead = 0.4 * speeds[peaks or [0]]  # m; the driver brakes a little before the fastest line does
    return np.sort(np.maximum(line.path.track_s_m[peaks or [0]] - lead, 0.0))
