"""Lays straights and arcs end to end, and closes a loop that nearly meets itself."""

import math
from dataclasses import dataclass

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats, Integers
from outbrake.formats.track_schema import Piece, Start, TrackFile
from outbrake.track.curves import distances_along, moving_average
from outbrake.track.outline import Finish, Outline, Stretch
from outbrake.track.points import MAX_POINTS
from outbrake.track.road import FINE_SAG, MAX_SECTOR_LENGTH

BLEND = 3.0  # road widths either side of a joint, over which width and banking change
MAX_STEP_TURN = math.radians(10)
# Gaps are shares of the length.
CLOSABLE_GAP = 0.02
CLOSABLE_TURN_DEG = 10.0
MEANT_AS_LOOP_GAP = 0.2  # with about a full turn made, a gap this small is taken for a mistake
MEANT_AS_LOOP_TURN_DEG = 45.0


@dataclass(frozen=True, eq=False)
class _Steps:
    """The short chords that the pieces are cut into."""

    piece: Integers
    turn: Floats  # rad
    length: Floats  # m

    def traced(self, start: Start, turn: Floats) -> Floats:
        heading = math.radians(start.heading_deg) + np.cumsum(turn) - turn / 2
        chords = self.length[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
        return np.cumsum(np.vstack([(start.x_m, start.y_m), chords]), axis=0)


def outline_of_pieces(file: TrackFile, source: PathLike) -> Outline:
    start, steps = file.start or Start(), _steps(file, source)
    xy, closed = _centre_line(file, steps, start, source)
    s = distances_along(xy)
    joints = np.searchsorted(steps.piece, np.arange(len(file.pieces) + 1))

    def blended(per_piece: list[float]) -> Floats:
        values = np.array(per_piece)[steps.piece]
        ends = values[[-1, 0]] if closed else values[[0, -1]]
        values = (np.insert(values, 0, ends[0]) + np.append(values, ends[1])) / 2
        for _ in range(2):
            values = moving_average(s, values, BLEND * file.width_m / 2, closed)
        return values

    width = blended([piece.width_m or file.width_m for piece in file.pieces])
    banking = [
        -piece.banking_deg if piece.right_deg else piece.banking_deg for piece in file.pieces
    ]
    height = np.full(len(xy), np.nan)
    height[joints] = np.array([start.height_m, *(piece.height_m for piece in file.pieces)], float)
    if closed and not np.isnan(height[-1]):
        height[0] = height[-1]
    return Outline(
        xy=xy,
        width_left=width / 2,
        width_right=width / 2,
        closed=closed,
        height=height,
        banking=np.radians(blended(banking)),
        smooth=False,
        stretches=tuple(
            stretch_of(piece, s[joints[index]], s[joints[index + 1]])
            for index, piece in enumerate(file.pieces)
            if piece.model_fields_set & Finish.model_fields.keys()
        ),
    )


def stretch_of(finish: Finish, from_m: float = 0.0, to_m: float | None = None) -> Stretch:
    values = {key: getattr(finish, key) for key in Finish.model_fields}
    return Stretch(from_m=from_m, to_m=to_m, **values)


def _steps(file: TrackFile, source: PathLike) -> _Steps:
    counts = [_step_count(piece, file.width_m) for piece in file.pieces]
    if sum(counts) >= MAX_POINTS:
        raise OutbrakeError(f"{source}: the pieces are too long for the road's width. Check both.")
    turns, lengths = zip(*map(_cut, file.pieces, counts), strict=True)
    piece = np.repeat(np.arange(len(counts)), counts)
    return _Steps(piece, np.concatenate(turns), np.concatenate(lengths))


def _step_count(piece: Piece, width_m: float) -> int:
    longest = 0.95 * MAX_SECTOR_LENGTH * width_m  # leaves room to stretch when the loop is closed
    if piece.radius_m is None:
        return math.ceil((piece.straight_m or 0.0) / longest)
    radius = max(piece.radius_m, piece.end_radius_m or 0.0)
    step = min(math.sqrt(8 * FINE_SAG * width_m / (radius + width_m / 2)), longest / radius)
    return math.ceil(
        math.radians(piece.left_deg or piece.right_deg or 0.0) / min(step, MAX_STEP_TURN)
    )


def _cut(piece: Piece, count: int) -> tuple[Floats, Floats]:
    if piece.radius_m is None:
        return np.zeros(count), np.full(count, (piece.straight_m or 0.0) / count)
    turn = math.radians((piece.left_deg or 0.0) - (piece.right_deg or 0.0)) / count
    radius = np.linspace(piece.radius_m, piece.end_radius_m or piece.radius_m, 2 * count + 1)[1::2]
    return np.full(count, turn), 2 * radius * math.sin(abs(turn) / 2)


def _centre_line(
    file: TrackFile, steps: _Steps, start: Start, source: PathLike
) -> tuple[Floats, bool]:
    xy, length = steps.traced(start, steps.turn), steps.length.sum()
    turned = math.degrees(steps.turn.sum())
    gap, skew = math.dist(xy[0], xy[-1]), math.remainder(turned, 360)
    if file.closed is False:
        return xy, False
    if gap <= CLOSABLE_GAP * length and abs(skew) <= CLOSABLE_TURN_DEG:
        # The arcs share the missing angle. The gap is then spread along the whole lap, which
        # leaves straights straight and makes no kink.
        shares = np.abs(steps.turn) / np.abs(steps.turn).sum()
        xy = steps.traced(start, steps.turn - math.radians(skew) * shares)
        return xy - np.outer(distances_along(xy) / length, xy[-1] - xy[0]), True
    goes_round = abs(turned) > 180 and abs(skew) <= MEANT_AS_LOOP_TURN_DEG
    if file.closed or (goes_round and gap <= MEANT_AS_LOOP_GAP * length):
        miss_x, miss_y = xy[-1] - xy[0]
        raise OutbrakeError(
            f"{source}: the pieces do not make a loop. They end {gap:.1f} m from the start "
            f"({miss_x:+.1f} m in x, {miss_y:+.1f} m in y), having turned {turned:+.1f} degrees. "
            f"Bring them within {CLOSABLE_GAP * length:.1f} m, and {CLOSABLE_TURN_DEG:.0f} degrees "
            "of the starting direction, or set closed = false."
        )
    return xy, False
