"""Loading a track by name or from a file."""

import pkgutil
from collections.abc import Callable
from pathlib import Path

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import file_or_bundled
from outbrake.formats.track_csv import read_centre_line
from outbrake.formats.track_toml import read_track_file
from outbrake.track.build import build_track
from outbrake.track.model import Track
from outbrake.track.outline import Outline

BUNDLED = Path(__file__).parents[1] / "track" / "bundled"


def _lazy(name: str) -> Callable[[PathLike], Outline]:
    """The reader `module:function` of this package, imported only if it is used."""

    def read(path: PathLike) -> Outline:
        outline: Outline = pkgutil.resolve_name(f"outbrake.formats.{name}")(path)
        return outline

    return read


READERS: dict[str, Callable[[PathLike], Outline]] = {
    ".toml": read_track_file,
    ".xml": _lazy("torcs.track:read_torcs_track"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ""), read_centre_line),
}


def read_outline(source: PathLike) -> Outline:
    """Read a bundled track or a track file, without building it."""
    if str(source).lower().startswith("torcs:"):
        return _lazy("torcs.track:read_installed_track")(str(source).partition(":")[2])
    path = file_or_bundled(source, BUNDLED, "track")
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        kinds = ", ".join(filter(None, READERS))
        raise OutbrakeError(f"{path}: is not a known kind of track file. Use one of {kinds}.")
    return reader(path)


def load_track(source: PathLike) -> Track:
    """Build a bundled track, given its name, or the track in a file."""
    return build_track(read_outline(source))
