"""How far a curve is from the edges of the usable road. The car is a disc of its own width."""

import math
from dataclasses import dataclass

import numpy as np

from outbrake.car.envelope import Envelope
from outbrake.core.errors import OutbrakeError
from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.maths import clamp
from outbrake.core.records import Floats, Integers
from outbrake.line.model import Path
from outbrake.line.path import path_along, survey
from outbrake.line.speed import lap_time, speed_profile
from outbrake.line.spline import Points, Spline
from outbrake.track.corridor import corridor
from outbrake.track.model import Track, points_across

CHECKS_PER_SPAN = 2  # on each side, each at the tightest place in its part of the span
CHORDS_PER_CHECK = 2
SEARCH_WIDTHS = 1.5  # road widths along the track within which an edge can be the nearest
LEGAL_OVERSHOOT = 0.01  # car widths past an edge, beyond which a line is not returned
MARGIN_SHARE = 0.4  # of the spare width, the most that the margin takes on each side


@dataclass(frozen=True, eq=False)
class Room:
    """The tightest places along a spline. Arrays are [side, check, span], with left first."""

    clear_m: Floats  # from the car to the edge; negative beyond it
    margin_m: Floats  # how much of that is to be kept
    t: Floats  # where, from 0 to 1 within the span


class Edges:
    def __init__(self, track: Track, envelope: Envelope, margin_m: float) -> None:
        if not 0.0 <= margin_m < math.inf:
            raise OutbrakeError(f"margin_m must be zero or more, not {margin_m}.")
        self.track, self.envelope, self.margin_m = track, envelope, margin_m
        gates = track.gates()
        self.s = gates["s"].copy()
        self.offsets = corridor(track, envelope.width_m)
        self.left, self.right = (
            points_across(gates, offset).view(np.complex128)[:, 0] for offset in self.offsets
        )
        self._nearby = self._nearby_gates()
        self._last: tuple[Points, Room] | None = None

    def _nearby_gates(self) -> Integers:
        """For each sector, the first and last gate to search. A loop's count on past its ends."""
        s, sectors = self.s, len(self.s) - 1
        width = np.abs(self.left - self.right)
        reach = SEARCH_WIDTHS * np.maximum(width[:-1], width[1:])
        laps, shift = s, 0
        if self.track.closed:
            laps, shift = np.concatenate([s[:-1] - s[-1], s[:-1], s + s[-1]]), sectors
        first = np.searchsorted(laps, s[:-1] - reach, side="right") - 1
        last = np.searchsorted(laps, s[1:] + reach)
        nearby: Integers = np.column_stack([first, last]).clip(0, len(laps) - 1) - shift
        return nearby

    def path(self, spline: Spline) -> Path:
        return path_along(self.track, self.envelope, spline, spline.knots)

    def lap_time_s(self, spline: Spline) -> float:
        path = self.path(spline)
        return lap_time(path, speed_profile(path, self.envelope))

    def room(self, spline: Spline) -> Room:
        """The tightest places. The last answer is kept, as a line is often asked about twice."""
        if self._last is None or not np.array_equal(self._last[0], spline.controls):
            self._last = spline.controls, self._measured(spline)
        return self._last[1]

    def blocked_at_m(self, spline: Spline) -> float | None:
        """Where along the track the car is furthest over an edge, or None for a legal line."""
        clear_m = self.room(spline).clear_m.min(axis=(0, 1))
        if clear_m.min() >= -LEGAL_OVERSHOOT * self.envelope.width_m:
            return None
        spots = survey(self.track, self.envelope, spline(spline.knots))
        return float(spots["place"]["s"][clear_m.argmin()])

    def _measured(self, spline: Spline) -> Room:
        per_span = CHECKS_PER_SPAN * CHORDS_PER_CHECK
        samples = np.arange(spline.spans * per_span + 1) / per_span
        if not spline.closed:  # no chord follows the last, so it has to start on the finish line
            samples[-2] = samples[-1] - 1e-3
        points = spline(samples)
        places = survey(self.track, self.envelope, points)["place"]
        sector = (np.searchsorted(self.s, places["s"]) - 1).clip(0, len(self.s) - 2)
        left, right = (np.interp(places["s"], self.s, offset) for offset in self.offsets)
        inside = np.stack([places["offset"] < left, places["offset"] > right])
        distance, fraction = np.empty((2, 2, len(points) - 1))
        for side, edge in enumerate((self.left, self.right)):
            _approach(distance[side], fraction[side], points, edge, self._nearby[sector])
        clear = np.where(inside[:, :-1] & inside[:, 1:], distance, -distance)
        clear -= self.envelope.width_m / 2
        margin = np.clip(MARGIN_SHARE * clear.sum(axis=0), 0.0, self.margin_m)
        tightest = (clear - margin).reshape(2, -1, CHORDS_PER_CHECK).argmin(axis=2)
        chord = tightest + np.arange(0, len(margin), CHORDS_PER_CHECK)

        def picked(values: Floats) -> Floats:
            return values.reshape(2, -1, CHECKS_PER_SPAN).transpose(0, 2, 1)

        t = np.take_along_axis(samples[:-1] % 1 + fraction * np.diff(samples), chord, 1)
        return Room(picked(np.take_along_axis(clear, chord, 1)), picked(margin[chord]), picked(t))


@double_kernel
def _nearest(point: complex, line: complex) -> tuple[float, float]:
    """Squared distance from `point` to the segment from 0 to `line`, and how far along it."""
    length_squared = line.real * line.real + line.imag * line.imag
    fraction = clamp((point.real * line.real + point.imag * line.imag) / length_squared, 0.0, 1.0)
    x, y = point.real - fraction * line.real, point.imag - fraction * line.imag
    return x * x + y * y, fraction


@entry_point
def _approach(
    distance: Floats, fraction: Floats, points: Points, edge: Points, nearby: Integers
) -> None:
    """How close each chord between two points comes to the edge, and how far along the chord.

    The closest approach is from a corner of the edge to the chord, or from an end of the chord to
    the edge. The far end is left to the next chord.
    """
    sectors = len(edge) - 1
    for row in range(len(distance)):
        start, chord = points[row], points[row + 1] - points[row]
        least, where = math.inf, 0.0
        gate = nearby[row, 0] % sectors
        for _ in range(nearby[row, 1] - nearby[row, 0]):
            from_corner, along = _nearest(edge[gate] - start, chord)
            from_start, _ = _nearest(start - edge[gate], edge[gate + 1] - edge[gate])
            if from_corner < least:
                least, where = from_corner, along
            if from_start < least:
                least, where = from_start, 0.0
            gate = gate + 1 if gate + 1 < sectors else 0
        distance[row], fraction[row] = math.sqrt(least), where
