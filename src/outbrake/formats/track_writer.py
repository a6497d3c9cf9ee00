"""Writes any track as Outbrake's own TOML file."""

from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, replacing
from outbrake.core.settings import Settings, validated
from outbrake.formats.track_schema import TrackFile
from outbrake.formats.tracks import load_track
from outbrake.track.model import Track
from outbrake.track.outline import Outline

DECIMALS = 6
MAX_NAME_LENGTH = 100


def write_track(track: PathLike | Track, path: PathLike) -> None:
    """Write what the track was built from, so that loading the file builds the same track."""
    if Path(path).suffix.lower() != ".toml":
        raise OutbrakeError(f"{path}: a track is written as TOML. End the name in .toml.")
    track = track if isinstance(track, Track) else load_track(track)
    outline, width_m = track.outline, round(track.width_m, DECIMALS)
    stretches = map(_changes, outline.stretches)
    content = {
        "format_version": 1,
        "name": track.name[:MAX_NAME_LENGTH] or None,
        "closed": track.closed,
        "width_m": width_m,
        "smooth": "auto" if outline.smooth is None else outline.smooth,
        "exact_heights": outline.exact_heights or None,
        "splits_m": outline.splits_m,
        "points": _points(outline, width_m),
        "stretches": [one for one in stretches if one.keys() - {"from_m", "to_m"}] or None,
        "obstacles": list(map(_changes, outline.obstacles)) or None,
        "surfaces": {name: _changes(one) for name, one in outline.surfaces.items()} or None,
        "pit": None if outline.pit is None else _changes(outline.pit),
        "grid": _changes(outline.grid) or None,
    }
    content = {key: value for key, value in content.items() if value is not None}
    validated(TrackFile, content, path)  # never write what could not be loaded
    with replacing(path) as file:
        file.write(tomli_w.dumps(content).encode(errors="replace"))


def _changes(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(exclude_defaults=True)


def _points(outline: Outline, width_m: float) -> list[dict[str, float]]:
    """Columns that say nothing are left out, and so are heights that were never given."""
    x, y = np.asarray(outline.xy, float).T
    given = {
        "x_m": (x, np.nan),
        "y_m": (y, np.nan),
        "height_m": (outline.height, 0.0),
        "banking_deg": (np.degrees(np.asarray(outline.banking, float)), 0.0),
        "across_deg": (np.degrees(np.asarray(outline.across, float)), np.nan),
        "width_left_m": (outline.width_left, width_m / 2),
        "width_right_m": (outline.width_right, width_m / 2),
    }
    columns = {
        key: np.broadcast_to(np.asarray(values, float), len(x)).round(DECIMALS).tolist()
        for key, (values, usual) in given.items()
        if (np.asarray(values) != usual).any()
    }
    return [
        {key: value for key, value in zip(columns, row, strict=True) if not np.isnan(value)}
        for row in zip(*columns.values(), strict=True)
    ]
