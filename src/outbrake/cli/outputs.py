"""Refuses output files that cannot work, before any work is done or any file is written."""

import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from outbrake.core.errors import OutbrakeError

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

LineFormat = Annotated[
    str | None,
    Parameter(
        help="Of the output, if not by its suffix: csv, tum, f1tenth (.csv); assetto-corsa (.ai); "
        "godot (.tscn); godot-curve (.tres); json, unity, unreal, godot-json (.json); svg; toml."
    ),
]


def check_line_format(output: Path | None, format: str | None) -> None:
    if output:
        from outbrake.formats.lines.files import format_for

        format_for(output, format)
    elif format:
        raise OutbrakeError(f"--format {format} needs a file to write. Add -o FILE.")


def check_outputs(outputs: list[Path | None], inputs: list[str], plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise OutbrakeError(f"{plot}: a plot's name must end in {', '.join(PLOT_SUFFIXES)}.")
    given = [Path(name) for name in inputs if os.path.exists(name)]  # noqa: PTH110
    if given and any(map(os.path.exists, filter(None, outputs))):
        from outbrake.formats.companions import companions_of

        given += [other for path in given for other in companions_of(path)]
    taken = {path.resolve() for path in given if path.is_file()}
    for path in filter(None, outputs):
        target = Path(os.path.realpath(path))
        if target in taken:
            raise OutbrakeError(f"{path}: this command already uses that file. Give another name.")
        taken.add(target)
        # Path's own methods raise on overlong names and loops of links.
        if os.path.lexists(target) and not os.path.isfile(target):  # noqa: PTH113
            raise OutbrakeError(f"{path}: is not a regular file. Give a file name.")
        if not os.access(os.path.join(target.parent, "."), os.W_OK):  # noqa: PTH118
            raise OutbrakeError(f"{path}: its folder is missing or cannot be written to.")
