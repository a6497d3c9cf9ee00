from dataclasses import replace

import numpy as np
import pytest

from outbrake import load_track, pace_notes
from outbrake.track.build import build_track


def test_a_stage_is_called_as_it_was_built(winding):
    tightening = [(12, degrees) for degrees in np.linspace(4, 20, 10)]
    pieces = (200, 0), (47, -180), (300, 0), (200, 40), (150, 0), *tightening, (250, 0)
    outline = winding(*pieces)
    s = np.arange(len(outline.xy))
    humps = sum(3 * np.exp(-(((s - at) / 30) ** 2)) for at in (400, 640))
    notes = pace_notes(build_track(replace(outline, height=humps)))
    hairpin, crest, sweep, spiral = notes
    assert hairpin.call.startswith("hairpin right, 1") and hairpin.severity == 1
    assert crest.call.startswith("crest") and crest.at_m == pytest.approx(400, abs=6)
    assert hairpin.to_next_m == pytest.approx(153, abs=12)
    assert sweep.call.startswith("left 6") and "long over crest" in sweep.call
    assert (sweep.crest, sweep.length_m) == (True, pytest.approx(200, abs=15))
    assert (spiral.direction, spiral.change, spiral.crest) == ("left", "tightens", False)
    assert spiral.call.endswith("finish") and spiral.to_next_m == pytest.approx(250, abs=12)


def test_reversing_swaps_hands_and_spirals():
    def corners(**options):
        notes = pace_notes(load_track("pinecrest", **options))
        return [(note.direction, note.change) for note in notes if note.corner]

    other = {"left": "right", "right": "left", "tightens": "opens", "opens": "tightens", None: None}
    assert corners(reverse=True)[::-1] == [
        (other[hand], other[change]) for hand, change in corners()
    ]


def test_a_model_has_the_notes_of_the_real_track():
    full, model = (pace_notes(load_track("corkwood", scale=scale)) for scale in (1, 0.1))
    assert [n.call.split(",")[0] for n in full] == [n.call.split(",")[0] for n in model]


def test_notes_and_gaps_cover_a_lap(any_track):
    notes = pace_notes(any_track)
    covered = sum(note.length_m + note.to_next_m for note in notes)
    start = 0 if any_track.closed else notes[0].at_m
    assert start + covered == pytest.approx(any_track.length_m, rel=0.02)
