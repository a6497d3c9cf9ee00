"""Where TORCS puts a track in its world: with the lowest corner of a bounding box on the origin.

The box is found here just as TORCS finds it, oddities included, so that positions can be passed
between the two programs unchanged.
"""

import numpy as np

from outbrake.core.records import Floats
from outbrake.formats.torcs.pieces import Pieces
from outbrake.formats.torcs.sides import Roadside, Roadsides
from outbrake.track.road import SIDES

ARC_STEPS = 36  # points tried along a bend; only the end of a straight is


def lowest_corner(pieces: Pieces, sides: Roadsides, version: int) -> Floats:
    """The x, y and z to take from the track's own."""
    counts = np.where(pieces.turn == 0, 1, ARC_STEPS)
    piece = np.repeat(np.arange(len(counts)), counts)
    index = np.interp(
        np.arange(len(piece)) + 1, np.cumsum(np.insert(counts, 0, 0)), np.arange(len(counts) + 1)
    )
    xy, heading = pieces.trace(index)
    across = np.column_stack([-np.sin(heading), np.cos(heading)])
    turn, points = pieces.turn[piece], [np.zeros((1, 2))]
    for side, sign in SIDES.items():
        border, outer = _offsets(pieces, sides[side])
        widest = np.where(pieces.turn == 0, outer[:, 1], outer.max(axis=1))
        for beyond in (np.zeros(len(piece)), border[piece], widest[piece]):
            offset = sign * (pieces.width_m / 2 + beyond)
            points.append(xy + offset[:, None] * across)
            if version < 4 and side == "right":
                # Inside a right-hand bend, version 3 mirrors y about the bend's centre.
                mirrored = (turn < 0) & (beyond != 0)
                radius = pieces.length[piece][mirrored] / -turn[mirrored] + offset[mirrored]
                points[-1][mirrored, 1] -= 2 * radius * across[mirrored, 1]
    return np.append(np.concatenate(points).min(axis=0), _lowest_height(pieces, sides))


def _offsets(pieces: Pieces, side: list[Roadside]) -> tuple[Floats, Floats]:
    """Metres from the road to the outside of each piece's border, and of its strip at each end."""
    rows = np.array([(one.border_m, one.start_m, one.end_m) for one in side])[pieces.segment]
    border, start, end = rows.T[:, :, None]
    return border[:, 0], border + start + (end - start) * pieces.share


def _lowest_height(pieces: Pieces, sides: Roadsides) -> float:
    """The road counts only where segments begin; borders and strips, at every piece's end."""
    heights = [pieces.height[pieces.share[:, 0] == 0, 0].ravel()]
    for edge, side in enumerate(sides.values()):
        border, outer = _offsets(pieces, side)
        own, other = pieces.height[:, 1, edge], pieces.height[:, 1, 1 - edge]
        tilt = (own - other) / pieces.width_m * side[0].follows_banking
        heights.append((own + tilt * border)[border != 0])
        heights.append((own + tilt * outer[:, 1])[outer.max(axis=1) != 0])
    return float(np.concatenate(heights).min(initial=0.0))
