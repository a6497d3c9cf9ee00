"""Loading a track by name or from a file."""

from pathlib import Path

import numpy as np

from outbrake.core.files import PathLike
from outbrake.track.build import build_track
from outbrake.track.model import Track
from outbrake.track.outline import Outline


def load_track(source: PathLike) -> Track:
    rows = np.loadtxt(source, delimiter=",")
    return build_track(Outline(rows[:, :2], rows[:, 3], rows[:, 2], name=Path(source).stem))
