"""A TORCS track, version 3 or 4, in TORCS's own world coordinates."""

import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.core.settings import validated
from outbrake.formats.torcs.install import installed_file
from outbrake.formats.torcs.origin import lowest_corner
from outbrake.formats.torcs.params import Section, read_params
from outbrake.formats.torcs.pieces import Pieces, cut_into_pieces
from outbrake.formats.torcs.sides import Roadside, Roadsides, roadsides
from outbrake.formats.torcs.surfaces import surface_of
from outbrake.formats.track_pieces import CLOSABLE_GAP, CLOSABLE_TURN_DEG
from outbrake.track.curves import distances_along, divided
from outbrake.track.outline import MAX_WIDTH_M, Outline, PitLayout, Stretch, Verge
from outbrake.track.points import MAX_POINTS
from outbrake.track.road import SIDES
from outbrake.track.surfaces import SURFACES, Surface

MAX_SEGMENTS = 10_000
MAX_SAG_M = 0.02  # between a chord and the outer edge
MAX_STEP_TURN = 0.1  # rad; chords are then at most 0.04% shorter than their arcs
MIN_STEP_M = 0.3  # shorter pieces, which only trim a lap's closing error, get no point
JOIN_REACH_M = 40.0  # either side of the start line, over which a loop's ends are drawn together
JOIN_SLOPE = 0.002  # of that correction, which spreads further if it has to

PIT_LANE_SHARE = 0.7  # of the strip that TORCS uses as a pit lane; the rest is outside the pit wall
PIT_LANE_RANGE_M = (6.0, 12.0)
KERB_LOOK = SURFACES["kerb"].model_dump(include={"loose", "colour"})


def read_installed_track(name: str) -> Outline:
    return read_torcs_track(installed_file("track", name))


def read_torcs_track(path: PathLike) -> Outline:
    file = read_params(path)
    version, main, segments = _layout(file)
    pieces = cut_into_pieces(main, segments)
    sides = {side: roadsides(main, segments, side, version) for side in SIDES}
    index = _samples(pieces, main)
    xy, closed = _centre_line(pieces, index)
    piece_s = np.interp(np.arange(len(pieces.length) + 1), index, distances_along(xy))
    left, right = pieces.edge_heights(index).T
    corner = lowest_corner(pieces, sides, version)
    stretches = _stretches(main, segments, pieces, sides, piece_s)
    listing = file["Surfaces"] if version >= 4 else file["Surfaces"]["List"]
    pits = main["Pits"] if version >= 4 else main.prefixed("pit ")
    segment_s = piece_s[np.searchsorted(pieces.segment, np.arange(len(segments) + 1))]
    return Outline(
        xy=xy - corner[:2],
        width_left=pieces.width_m / 2,
        width_right=pieces.width_m / 2,
        closed=closed,
        name=file["Header"].text("name").strip()[:100] or Path(path).stem,
        height=(left + right) / 2 - corner[2],
        banking=np.arctan2(right - left, pieces.width_m),
        smooth=False,
        exact_heights=True,
        surfaces=_surfaces(listing, stretches, sides),
        stretches=stretches,
        pit=_pit(pits, segments, sides, segment_s) if closed else None,
        source=str(path),
    )


def _layout(file: Section) -> tuple[int, Section, list[Section]]:
    main = file["Main Track"]
    if not main.children:
        raise OutbrakeError(f"{file.place}: is not a TORCS track, as it has no 'Main Track'.")
    version = int(file["Header"].number("version", 0))
    if version > 4:
        file["Header"].refuse(f"gives version {version}. Only TORCS's 3 and 4 can be read.")
    listing = main["Track Segments" if version == 4 else "segments"]
    segments = [segment for segment in listing.children if "type" in segment]
    if not segments:
        listing.refuse(f"has no segments, which a version {version} track keeps there. Add them.")
    if len(segments) > MAX_SEGMENTS:
        listing.refuse(f"is over the limit of {MAX_SEGMENTS:,} segments. Join some.")
    return version, main, segments


def _samples(pieces: Pieces, main: Section) -> Floats:
    """Fractional piece numbers of points that follow both edges closely."""
    turn = np.abs(pieces.turn)
    sag = (pieces.length + turn * pieces.width_m / 2) * turn / 8
    parts = np.maximum(np.sqrt(sag / MAX_SAG_M), turn / MAX_STEP_TURN)
    if parts.sum() + len(parts) > MAX_POINTS or pieces.length.sum() < pieces.width_m:
        main.refuse("is far too long or too short for a track. Check its segments' units.")
    index = divided(parts)
    s = np.interp(index, np.arange(len(parts) + 1), np.cumsum(np.insert(pieces.length, 0, 0.0)))
    kept = (np.diff(s, prepend=-np.inf) >= MIN_STEP_M) & (s <= s[-1] - MIN_STEP_M)
    return np.append(index[kept], index[-1])


def _centre_line(pieces: Pieces, index: Floats) -> tuple[Floats, bool]:
    """TORCS leaves a small gap at the start line. Each end of the lap gives up half of it."""
    xy, heading = pieces.trace(index)
    s, gap = distances_along(xy), xy[-1] - xy[0]
    skew = math.degrees(math.remainder(heading[-1], math.tau))
    if math.hypot(*gap) > CLOSABLE_GAP * s[-1] or abs(skew) > CLOSABLE_TURN_DEG:
        return xy, False
    reach = min(max(JOIN_REACH_M, math.hypot(*gap) / JOIN_SLOPE), s[-1] / 2)
    pull = (1 - s / reach).clip(0) ** 2 - (1 - (s[-1] - s) / reach).clip(0) ** 2
    return xy + np.outer(pull / 2, gap), True


def _stretches(
    main: Section, segments: list[Section], pieces: Pieces, sides: Roadsides, piece_s: Floats
) -> tuple[Stretch, ...]:
    paving = list(
        itertools.accumulate(
            segments,
            lambda before, segment: segment.text("surface", before),
            initial=main.text("surface", "asphalt"),
        )
    )[1:]
    middles = pieces.share.mean(axis=1).tolist()

    def finish(piece: int) -> tuple[str, Verge, Verge]:
        segment = pieces.segment[piece]
        left, right = (_verge(sides[side][segment], middles[piece]) for side in SIDES)
        return paving[segment], left, right

    stretches = []
    for (surface, left, right), group in itertools.groupby(range(len(middles)), finish):
        run = list(group)
        start, end = piece_s[run[0]], piece_s[run[-1] + 1]
        if end - start >= MIN_STEP_M:
            stretch = Stretch(from_m=start, to_m=end, surface=surface, left=left, right=right)
            stretches.append(stretch)
    return tuple(stretches)


def _verge(side: Roadside, share: float) -> Verge:
    border, strip = (
        min(max(m, 0.0), MAX_WIDTH_M / 2) for m in (side.border_m, side.strip_m(share))
    )
    if border and side.border_style not in ("plan", "curb"):  # a wall at the road's edge
        return Verge(kerb_m=0.0, runoff_m=0.0, surface=side.surface)
    kerb = border if side.border_style == "curb" else 0.0
    surface = side.border_surface if border - kerb > strip else side.surface
    return Verge(kerb_m=kerb, runoff_m=border + strip, surface=surface)


def _surfaces(
    listing: Section, stretches: tuple[Stretch, ...], sides: Roadsides
) -> dict[str, Surface]:
    """Those in use. All of a track's kerbs are of one kind here: its commonest."""
    finishes = (part for one in stretches for part in (one, one.left, one.right) if part)
    names = dict.fromkeys(part.surface for part in finishes if part.surface is not None)
    surfaces = {name: surface_of(listing, name) for name in names}
    borders = itertools.chain(*sides.values())
    kerbs = Counter(one.border_surface for one in borders if one.border_style == "curb")
    for name, _ in kerbs.most_common(1):
        surfaces["kerb"] = surface_of(listing, name).model_copy(update=KERB_LOOK)
    return surfaces


def _pit(pits: Section, segments: list[Section], sides: Roadsides, segment_s: Floats) -> PitLayout:
    """As in TORCS, there is no pit lane unless all four of its segments are named rightly."""
    numbers = {segment.name: number for number, segment in enumerate(segments)}
    names = [pits.text(key) for key in ("entry", "start", "end", "exit")]
    if pits.text("type") == "no pits" or not all(name in numbers for name in names):
        return PitLayout(enabled=False)
    entry, start = (segment_s[numbers[name]] for name in names[:2])
    end, exit = (segment_s[numbers[name] + 1] for name in names[2:])
    boxes = round((end - start) % segment_s[-1] / pits.positive("length", 15.0))
    side = "right" if pits.text("side", "right") == "right" else "left"
    ground = sides[side][numbers[names[1]]]
    values = {
        "side": side,
        "width_m": np.clip(PIT_LANE_SHARE * (ground.border_m + ground.end_m), *PIT_LANE_RANGE_M),
        "movable": True,
        "entry_m": entry % segment_s[-1],
        "exit_m": exit % segment_s[-1],
        "speed_limit_kph": 3.6 * pits.number("speed limit", 25.0),
        "boxes": min(max(boxes, 1), 200),
    }
    return validated(PitLayout, values, pits.place)
