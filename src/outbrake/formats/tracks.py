"""Loading a track by name or from a file."""

import pkgutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import Field

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import Settings, file_or_bundled, validated
from outbrake.formats.track_csv import read_track_table, require_known_widths
from outbrake.formats.track_toml import read_track_file
from outbrake.track import variations
from outbrake.track.build import build_track
from outbrake.track.model import Track
from outbrake.track.outline import MAX_WIDTH_M, Outline
from outbrake.track.points import MIN_WIDTH_M
from outbrake.track.recorded import tidied

BUNDLED = Path(__file__).parents[1] / "track" / "bundled"


def _lazy(name: str) -> Callable[..., Outline]:
    """The reader `module:function` of this package, imported only if it is used."""

    def read(*paths: PathLike) -> Outline:
        outline: Outline = pkgutil.resolve_name(f"outbrake.formats.{name}")(*paths)
        return outline

    return read


READERS: dict[str, Callable[[PathLike], Outline]] = {
    ".toml": read_track_file,
    ".xml": _lazy("torcs.track:read_torcs_track"),
    ".ai": _lazy("games.assetto_corsa:read_fast_lane"),
    ".pth": _lazy("games.live_for_speed:read_pth"),
    **dict.fromkeys((".tscn", ".tres"), _lazy("games.godot:read_godot_track")),
    **dict.fromkeys((".geojson", ".json"), _lazy("geographic:read_geojson")),
    ".gpx": _lazy("geographic:read_gpx"),
    **dict.fromkeys((".yaml", ".yml"), _lazy("track_yaml:read_yaml_track")),
    **dict.fromkeys((".png", ".pgm"), _lazy("track_yaml:read_map_image")),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ""), read_track_table),
}
# Tracks that are given as KIND:NAME.
NAMED: dict[str, Callable[[str], Outline]] = {
    "torcs": _lazy("torcs.track:read_installed_track"),
    "random": _lazy("track_random:read_random_track"),
}


class Variation(Settings):
    width_m: float | None = Field(ge=MIN_WIDTH_M, le=MAX_WIDTH_M)
    scale: float = Field(ge=1e-4, le=1e4)


def read_outline(source: PathLike, right: PathLike | None = None) -> Outline:
    """Read a bundled track or a track file, or a pair of files, without building it."""
    if right is not None:
        return _read_pair(Path(source), Path(right))
    kind, colon, name = str(source).partition(":")
    if colon and kind.lower() in NAMED:
        return NAMED[kind.lower()](name)
    path = file_or_bundled(source, BUNDLED, "track")
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        kinds = ", ".join(filter(None, READERS))
        raise OutbrakeError(f"{path}: is not a known kind of track file. Use one of {kinds}.")
    return reader(path)


def _read_pair(first: Path, second: Path) -> Outline:
    readers = {READERS.get(path.suffix.lower()) for path in (first, second)}
    if readers == {READERS[".csv"]}:
        return _lazy("track_edges:read_edge_files")(first, second)
    if readers == {READERS[".yaml"]}:
        return _lazy("track_yaml:read_yaml_track")(first, second)
    raise OutbrakeError(
        f"{first}, {second}: two files must be a left and a right edge as CSV, "
        "or a cone map and its boundaries as YAML."
    )


def load_track(
    source: PathLike,
    right: PathLike | None = None,
    *,
    width_m: float | None = None,
    reverse: bool = False,
    mirror: bool = False,
    scale: float = 1.0,
) -> Track:
    """Build a bundled track, given its name, or the track in a file.

    `right` is the right edge if `source` is the left, or a cone map's boundary lists. `width_m` is
    the road's width after scaling; it replaces any that the file gives.
    """
    asked = validated(Variation, {"width_m": width_m, "scale": scale}, source)
    outline = read_outline(source, right)
    if asked.width_m is not None:
        if READERS.get(Path(outline.source).suffix.lower()) is read_track_table:
            require_known_widths(outline)
        outline = variations.with_width(outline, asked.width_m / asked.scale)
    elif np.isnan(outline.width_left).all():
        raise OutbrakeError(
            f"{source}: does not say how wide the road is. Give --width (width_m) in metres, "
            "or, if this is the left edge, the right one with --right."
        )
    if asked.scale != 1:
        outline = variations.scaled(outline, asked.scale)
    if outline.recorded:
        outline = tidied(outline)
    if mirror:
        outline = variations.mirrored(outline)
    if reverse:
        outline = variations.turned_round(outline)
    return build_track(outline)
