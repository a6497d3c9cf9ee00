"""Solves a long stage as overlapping pieces, so that the time grows only as its length does.

Solved whole, it would outgrow the processor's cache, and every part of it would take as many steps
as its hardest corner.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.matching import abreast, track_distances
from outbrake.line.path import scale_of
from outbrake.line.spline import Points, Spline, spline_near
from outbrake.track.model import Route
from outbrake.track.sector import NO_SECTOR

# At full scale.
LONGEST_PIECE_M = 12_000.0
OVERLAP_M = 600.0  # to each side of a join; a piece's false start and finish are felt for less
FADE_M = 150.0  # to each side of a join, over which one piece gives way to the next


def in_pieces(solve: Callable[[Edges], Spline], edges: Edges) -> Spline:
    scale = scale_of(edges.track, edges.envelope)
    count = math.ceil(((edges.s[-1] - edges.s[0]) / scale - 3 * OVERLAP_M) / LONGEST_PIECE_M)
    if edges.track.closed or count <= 1:
        return solve(edges)
    joins_m = np.linspace(edges.s[0], edges.s[-1], count + 1)
    pieces = []
    for start_m, end_m in itertools.pairwise(joins_m):
        part = _part(edges, start_m - OVERLAP_M * scale, end_m + OVERLAP_M * scale)
        curve = solve(part)
        pieces.append((curve, track_distances(part, curve)))
    knots, first = [], 0
    for (before, after), join_m in zip(itertools.pairwise(pieces), joins_m[1:], strict=False):
        last, fade, following = _faded(*before, *after, join_m + FADE_M * scale * np.array([-1, 1]))
        knots += [before[0](before[0].knots[first:last]), fade]
        first = following
    final = pieces[-1][0]
    return spline_near(np.concatenate([*knots, final(final.knots[first:])]), closed=False)


def _part(edges: Edges, start_m: float, end_m: float) -> Edges:
    """A stretch of the usable road as a stage of its own. Distances along it stay as they were."""
    first = max(int(np.searchsorted(edges.s, start_m)) - 1, 0)
    end = min(int(np.searchsorted(edges.s, end_m)), len(edges.s) - 1)
    sectors = np.array(edges.track.main[first:end])
    index = np.arange(len(sectors))
    sectors["next"] = np.append(index[1:], NO_SECTOR)
    sectors["previous"] = np.append(NO_SECTOR, index[:-1])
    sectors["left"]["beyond"] = sectors["right"]["beyond"] = NO_SECTOR
    left, right = (offset[first : end + 1] for offset in edges.offsets)
    for gate, rows in ("entry", slice(None, -1)), ("exit", slice(1, None)):
        sectors[gate]["edge_left"], sectors[gate]["edge_right"] = left[rows], -right[rows]
    track = dataclasses.replace(
        edges.track,
        sectors=sectors,
        routes=(Route("main", 0, len(sectors)),),
        obstacles=edges.track.obstacles[:0],
        clear_m={side: clear[first : end + 1] for side, clear in edges.track.clear_m.items()},
    )
    return Edges(track, edges.envelope, edges.margin_m)


def _faded(
    before: Spline, before_m: Floats, after: Spline, after_m: Floats, ends_m: Floats
) -> tuple[int, Points, int]:
    """The knot at which to leave one piece, knots that lead on to the next, and its next knot."""
    first, last = np.searchsorted(before_m, ends_m)
    leaving = before.knots[first : last + 1]
    joining = abreast(after, after_m, before(leaving), before_m[first : last + 1])
    following = math.floor(joining[-1])
    share = np.sin(np.linspace(0.0, np.pi / 2, len(leaving))) ** 2
    # The spacing of the knots fades from one piece's to the other's, as the line itself does.
    count = np.append(0.0, (1.0 + share[1:] * (np.diff(joining) - 1.0)).cumsum())
    total = float(np.interp(following, joining, count))
    places = np.linspace(0.0, total, round(total), endpoint=False)
    old, new = before(np.interp(places, count, leaving)), after(np.interp(places, count, joining))
    return int(first), old + np.interp(places, count, share) * (new - old), following
