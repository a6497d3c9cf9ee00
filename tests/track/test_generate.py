import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely

from outbrake import OutbrakeError, load_track
from outbrake.track.model import points_across
from outbrake.track.sector import CornerType


def test_tracks_are_varied_and_valid():
    tracks = [load_track(f"random:{seed}") for seed in range(40)]
    assert sum(not track.closed for track in tracks) == 8
    assert {corner.type for t in tracks for corner in t.corners} == set(list(CornerType)[1:])
    lengths = [track.length_m for track in tracks]
    assert max(lengths) > 3 * min(lengths)
    for track in tracks:
        gates = track.gates()
        edges = points_across(gates, gates["edge_left"]), points_across(gates, -gates["edge_right"])
        assert shapely.multilinestrings(edges).is_simple


def test_a_seed_is_one_track():
    first, again = (load_track(name).gates() for name in ("random:7", "RANDOM:circuit:7"))
    assert np.array_equal(first["x"], again["x"])
    assert load_track("random:circuit:4").closed and not load_track("random:stage:7").closed


@pytest.mark.parametrize("name", ["random:", "random:-1", "random:1.5", "random:oval:3"])
def test_a_bad_seed_is_explained(name):
    with pytest.raises(OutbrakeError, match="whole number"):
        load_track(name)


def test_lines_are_legal_and_laps_clean():
    script = Path(__file__).parents[2] / "benchmarks" / "generated.py"
    done = subprocess.run([sys.executable, script, "12", "6"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
