"""Rally pace notes: what a co-driver would call for each corner and crest."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from outbrake.core.records import Floats
from outbrake.track.corners import line_radius
from outbrake.track.curves import blurred, derivative, runs_of
from outbrake.track.model import Corner, Track
from outbrake.track.sector import CornerType

# In road widths.
SEVERITY_RADII = (3.5, 5.5, 8.5, 13.0, 22.0)  # of the widest arc: under the first is a 1
LENGTHS = {"short": 4.0, None: 11.0, "long": 20.0, "very long": np.inf}  # the most for each word
INTO = 2.5  # a shorter gap is called "into"
CREST_RADIUS = 130.0  # a rounder brow is not worth a call
CREST_REACH = 2.0  # before a corner, within which a crest is called with it
STEP = 0.5
SMOOTHING = 1.0

CREST_GRADE_CHANGE = 0.04  # the least by which the gradient falls over a crest
SHORT_ANGLE_DEG = 60.0  # a corner that turns further is not short, however tight
CHANGES: dict[CornerType, Literal["tightens", "opens"]] = {
    CornerType.TIGHTENING: "tightens",
    CornerType.OPENING: "opens",
}
NAMED_TYPES = (CornerType.CHICANE, CornerType.ESSES, CornerType.KINK)


@dataclass(frozen=True)
class PaceNote:
    """A corner, or a crest on a straight, which has no direction."""

    at_m: float
    end_m: float  # before `at_m` when it spans the start line
    corner: int | None = None  # its number
    direction: Literal["left", "right"] | None = None
    severity: int | None = None  # from 1, the slowest, to 6
    length: str | None = None  # short, long or very long
    length_m: float = 0.0
    change: Literal["tightens", "opens"] | None = None
    crest: bool = False
    to_next_m: float = 0.0  # from its end to the next note, or to a stage's finish
    call: str = ""  # all of it in words


def pace_notes(track: Track) -> tuple[PaceNote, ...]:
    """In driving order from the start line."""
    crests = _crests(track)
    alone, notes = np.ones(len(crests), bool), []
    for corner in track.corners:
        reach = CREST_REACH * track.width_m
        length_m = _ahead(track, corner.start_m, corner.end_m) or track.length_m
        past = np.array([_ahead(track, corner.start_m - reach, crest) for crest in crests])
        within = alone & (past >= 0) & (past <= reach + length_m)
        alone &= ~within
        notes.append(_corner_note(track, corner, length_m, bool(within.any())))
    notes += [PaceNote(at_m, at_m, crest=True, call="crest") for at_m in crests[alone].tolist()]
    notes.sort(key=lambda note: note.at_m)
    following = [*notes[1:], notes[0] if track.closed else None] if notes else []
    return tuple(_linked(track, *pair) for pair in zip(notes, following, strict=True))


def _ahead(track: Track, from_m: float, to_m: float) -> float:
    return (to_m - from_m) % track.length_m if track.closed else to_m - from_m


def _crests(track: Track) -> Floats:
    """Where the road falls away sharply enough to hide what follows, or to make a car light."""
    gates, width = track.gates(), track.width_m
    s = np.linspace(0.0, track.length_m, int(track.length_m / (STEP * width)) + 3)
    height = blurred(np.interp(s, gates["s"], gates["z"]), SMOOTHING / STEP, track.closed)
    brow = -derivative(derivative(height, s[1], track.closed), s[1], track.closed)[:-1]
    first = int(brow.argmin()) if track.closed else 0  # so that no crest spans the ends
    brow, s = np.roll(brow, -first), np.roll(s[:-1], -first)
    sharp = 1 / (CREST_RADIUS * width)
    return np.array(
        [
            s[start + brow[start:stop].argmax()]
            for start, stop in runs_of((brow > sharp / 2).astype(np.int64))
            if brow[start:stop].max() > sharp
            and brow[start:stop].sum() * STEP * width > CREST_GRADE_CHANGE
        ]
    )


def _corner_note(track: Track, corner: Corner, length_m: float, crest: bool) -> PaceNote:
    hairpin = corner.type == CornerType.HAIRPIN
    radius = line_radius(corner.radius_m / track.width_m, corner.angle_deg)
    severity = 1 if hairpin else 1 + int(np.searchsorted(SEVERITY_RADII, radius))
    length = next(word for word, most in LENGTHS.items() if length_m <= most * track.width_m)
    if length == "short" and corner.angle_deg > SHORT_ANGLE_DEG:
        length = None
    change = CHANGES.get(corner.type)
    words = [
        corner.type.name.lower() if hairpin or corner.type in NAMED_TYPES else None,
        corner.direction,
        None if hairpin else str(severity),
        length,
        change,
        "over crest" if crest else None,
    ]
    return PaceNote(
        at_m=corner.start_m,
        end_m=corner.end_m,
        corner=corner.number,
        direction=corner.direction,
        severity=severity,
        length=length,
        length_m=length_m,
        change=change,
        crest=crest,
        call=" ".join(filter(None, words)),
    )


def _linked(track: Track, note: PaceNote, following: PaceNote | None) -> PaceNote:
    next_m = following.at_m if following else track.length_m
    start_to_start = _ahead(track, note.at_m, next_m) or track.length_m * track.closed
    gap_m = max(start_to_start - note.length_m, 0.0)
    # Called in round numbers: tens of metres at full size, and metres on a 1:10 track.
    unit_m = 10.0 ** round(np.log10(track.width_m))
    distance = f"{max(round(gap_m / unit_m), 1) * unit_m:g}"
    link = "into" if gap_m < INTO * track.width_m else distance
    link = link if following else f"{link} finish"
    return replace(note, to_next_m=gap_m, call=f"{note.call}, {link}")
