"""Writing a line in any format, and reading one back. A format's code loads when it is used."""

import pkgutil
from pathlib import Path
from typing import NamedTuple

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, replacing
from outbrake.formats.lines.points import LinePoints
from outbrake.formats.lines.stations import Stations
from outbrake.formats.tracks import load_track
from outbrake.line.model import Line
from outbrake.track.model import Track


class Format(NamedTuple):
    suffix: str
    module: str  # of `outbrake.formats`; it has `read_line` too
    encoder: str = "encode"
    arguments: tuple[str, ...] = ()


FORMATS = {  # a suffix stands for the first format that has it
    "csv": Format(".csv", "lines.tables", "encode_plain"),
    "tum": Format(".csv", "lines.tables", "encode_tum"),
    "f1tenth": Format(".csv", "lines.tables", "encode_f1tenth"),
    "assetto-corsa": Format(".ai", "games.assetto_corsa"),
    "godot": Format(".tscn", "games.godot", "encode_scene"),
    "godot-curve": Format(".tres", "games.godot", "encode_resource"),
    "json": Format(".json", "lines.engine_json", arguments=("outbrake",)),
    "unity": Format(".json", "lines.engine_json", arguments=("unity",)),
    "unreal": Format(".json", "lines.engine_json", arguments=("unreal",)),
    "godot-json": Format(".json", "lines.engine_json", arguments=("godot",)),
    "svg": Format(".svg", "lines.svg"),
    "toml": Format(".toml", "lines.own_toml"),
}
BY_SUFFIX = {
    **{one.suffix: one for one in reversed(FORMATS.values())},
    **dict.fromkeys((".txt", ".tsv", ".dat", ""), FORMATS["csv"]),
}
SUFFIXES = ", ".join(dict.fromkeys(one.suffix for one in FORMATS.values()))


def format_for(path: PathLike, name: str | None = None) -> Format:
    """The named format, or else the one that the file's suffix stands for."""
    suffix = Path(path).suffix.lower()
    if name is None:
        if suffix not in BY_SUFFIX:
            raise OutbrakeError(f"{path}: is not a known kind of line file. Use one of {SUFFIXES}.")
        return BY_SUFFIX[suffix]
    if name not in FORMATS:
        raise OutbrakeError(f"{name!r:.40} is not a format for lines. Use {', '.join(FORMATS)}.")
    chosen = FORMATS[name]
    if suffix and BY_SUFFIX.get(suffix, chosen).suffix != chosen.suffix:
        raise OutbrakeError(f"{path}: a file in the format {name} should end in {chosen.suffix}.")
    return chosen


def write_line(
    line: Line, path: PathLike, format: str | None = None, *, track: PathLike | Track | None = None
) -> None:
    """Formats for games hold heights and edges too, and need the `track` that the line is on."""
    chosen = format_for(path, format)
    if track is not None and not isinstance(track, Track):
        track = load_track(track)
    encode = pkgutil.resolve_name(f"outbrake.formats.{chosen.module}:{chosen.encoder}")
    content = encode(Stations(line, track), *chosen.arguments)
    with replacing(path) as file:
        file.write(content)


def read_line(path: PathLike) -> LinePoints:
    """The points of a line in any format that `write_line` writes, in Outbrake's axes."""
    read = pkgutil.resolve_name(f"outbrake.formats.{format_for(path).module}:read_line")
    points: LinePoints = read(path)
    return points
