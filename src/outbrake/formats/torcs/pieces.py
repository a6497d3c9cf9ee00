"""Cuts a track's segments into the same straights and arcs as TORCS does, with their heights."""

import math
from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats, Integers
from outbrake.formats.torcs.params import Section
from outbrake.track.curves import hermite
from outbrake.track.road import SIDES

MAX_PIECES = 50_000
TURNS = {"str": 0.0, "lft": 1.0, "rgt": -1.0}


@dataclass(frozen=True, eq=False)
class Pieces:
    """A row for each piece. Pairs are its start and end, then the left and right edge."""

    width_m: float
    segment: Integers
    share: Floats  # [piece, end], of the way through its segment
    length: Floats  # m, on the centre line
    turn: Floats  # rad, to the left
    height: Floats  # m, [piece, end, edge]

    def trace(self, index: Floats) -> tuple[Floats, Floats]:
        """Points and headings of the centre line at fractional piece numbers.

        It starts along +x, with the road's right edge on the origin.
        """
        heading = np.cumsum(self.turn) - self.turn
        chords = _chords(heading, self.length, self.turn)
        starts = np.cumsum(chords, axis=0) - chords + (0.0, self.width_m / 2)
        piece, part = self.split(index)
        turn = part * self.turn[piece]
        within = _chords(heading[piece], part * self.length[piece], turn)
        return starts[piece] + within, heading[piece] + turn

    def edge_heights(self, index: Floats) -> Floats:
        piece, part = self.split(index)
        start, end = self.height[piece, 0], self.height[piece, 1]
        return np.asarray(start + part[:, None] * (end - start))

    def split(self, index: Floats) -> tuple[Integers, Floats]:
        piece = np.minimum(index.astype(np.int64), len(self.length) - 1)
        return piece, index - piece


def _chords(heading: Floats, length: Floats, turn: Floats) -> Floats:
    chord, direction = length * np.sinc(turn / (2 * np.pi)), heading + turn / 2
    return np.column_stack([chord * np.cos(direction), chord * np.sin(direction)])


def cut_into_pieces(main: Section, segments: list[Section]) -> Pieces:
    profile = _Profile(main.positive("width", 15.0))
    columns, total = [], 0
    for number, segment in enumerate(segments):
        length = _nominal_length(segment)
        count = _piece_count(main, segment, length)
        total += count
        if total > MAX_PIECES:
            segment.refuse(f"takes the track past {MAX_PIECES:,} pieces. Use longer profil steps.")
        shares = np.linspace(0.0, 1.0, count + 1)
        heights = profile.heights(segment, length, shares)
        shape = _shape(segment, length, count)
        columns.append((np.full(count, number), _ends(shares), *shape, _ends(heights)))
    return Pieces(profile.width_m, *map(np.concatenate, zip(*columns, strict=True)))


def _ends(values: Floats) -> Floats:
    return np.stack([values[:-1], values[1:]], axis=1)


def _radii(segment: Section) -> tuple[float, float]:
    radius = segment.positive("radius")
    return radius, segment.positive("end radius", radius)


def _nominal_length(segment: Section) -> float:
    kind = segment.text("type")
    if kind not in TURNS:
        segment.refuse(f"has the type {kind!r:.40}. Use str, lft or rgt.")
    key = "lg" if kind == "str" else "arc"
    if segment.number(key) < 0:
        segment.refuse(f"has a negative {key!r}. Correct it.")
    return segment.number(key) * (1.0 if kind == "str" else sum(_radii(segment)) / 2)


def _is_spline(segment: Section) -> bool:
    return segment.text("profil", "spline") == "spline"


def _piece_count(main: Section, segment: Section, length: float) -> int:
    if not _is_spline(segment):
        return 1
    count = int(segment.number("profil steps", 1))
    step = segment.number("profil steps length", main.number("profil steps length", 0.0))
    if count == 1 and step > 1e-9:
        # In single precision, as TORCS rounds: the count changes the length of a spiral.
        return int(np.float32(length) / np.float32(step)) + 1
    return max(count, 1)


def _shape(segment: Section, length: float, count: int) -> tuple[Floats, Floats]:
    """Lengths and turns. A bend of changing radius is equally long arcs, not a clothoid."""
    sign = TURNS[segment.text("type")]
    if not sign:
        return np.full(count, length / count), np.zeros(count)
    radii = np.linspace(*_radii(segment), count)
    each = segment.number("arc") / (1 / radii).sum() if count > 1 else length
    return np.full(count, each), sign * each / radii


class _Profile:
    """The heights, slopes and grade that one segment hands on to the next."""

    def __init__(self, width_m: float) -> None:
        self.width_m = width_m
        self.height, self.slope = np.zeros(2), np.zeros(2)  # of the left and right edge
        self.grade: float | None = None

    def heights(self, segment: Section, length: float, shares: Floats) -> Floats:
        """Rows of both edges' heights, at shares of the way through the next segment."""
        start = _per_edge(segment, "z start", self.height)
        end = _per_edge(segment, "z end", self.height)
        if "grade" in segment:
            self.grade = segment.number("grade")
        if "z end" not in segment and self.grade is not None:
            end += start.mean() + length * self.grade - end.mean()
        start = self._banked(segment, "banking start", start)
        end = self._banked(segment, "banking end", end)
        if _is_spline(segment):
            keys = ("profil start tangent", "profil end tangent")
            slopes = np.array([_per_edge(segment, key, self.slope) for key in keys])
        else:
            slopes = np.tile((end - start) / max(length, 1e-9), (2, 1))
        self.height, self.slope = end, slopes[1]
        return hermite(np.array([0.0, length]), np.array([start, end]), slopes, shares)

    def _banked(self, segment: Section, key: str, edges: Floats) -> Floats:
        if key not in segment:
            return edges
        rise = math.tan(segment.number(key)) * self.width_m / 2
        return np.asarray(edges.mean() + np.array([rise, -rise]))


def _per_edge(segment: Section, key: str, before: Floats) -> Floats:
    """A value for both edges, or else each edge's own, or else what it was before."""
    own = [segment.number(f"{key} {side}", old) for side, old in zip(SIDES, before, strict=True)]
    return np.array([segment.number(key, value) for value in own])
