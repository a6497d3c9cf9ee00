"""Loading a track by name or from a file."""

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

READERS: dict[str, Callable[[PathLike], Outline]] = {
    ".toml": read_track_file,
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ""), read_centre_line),
}


def read_outline(source: PathLike) -> Outline:
    """Read a bundled track or a track file, without building it."""
    path = file_or_bundled(source, BUNDLED, "track")
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        kinds = ", ".join(filter(None, READERS))
        raise OutbrakeError(f"{path}: is not a known kind of track file. Use one of {kinds}.")
    return reader(path)


def load_track(source: PathLike) -> Track:
    """Build a bundled track, given its name, or the track in a file."""
    return build_track(read_outline(source))
