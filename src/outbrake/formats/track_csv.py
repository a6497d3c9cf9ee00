"""Centre-line tables: the TUM and F1TENTH forms, with columns by name or by position."""

import re
from pathlib import Path

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.formats.table import Table, read_table
from outbrake.track.outline import Outline

UNNAMED_COLUMNS = {
    3: ("x", "y", "width"),
    4: ("x", "y", "right", "left"),
    5: ("x", "y", "z", "right", "left"),
}
# Matched against a name's letters alone, in lower case.
COLUMN_NAMES = {
    "x": r"(x|xref|east|easting)m?",
    "y": r"(y|yref|north|northing)m?",
    "z": r"(z|zref|height|elevation|altitude)m?",
    "right": r"((w|wtr|width|trackwidth)?right|rightwidth|wr)m?",
    "left": r"((w|wtr|width|trackwidth)?left|leftwidth|wl)m?",
    "width": r"(w|wtr|width|trackwidth|totalwidth)m?",
    "banking_rad": r"(bank|banking)rad",
    "banking_deg": r"(bank|banking)deg",
}
EXPECTED = "Expected the columns x_m, y_m, w_tr_right_m and w_tr_left_m, or x_m, y_m and width_m."


def read_centre_line(path: PathLike) -> Outline:
    table = read_table(path)
    indices = _named_columns(table) or _unnamed_columns(table)
    columns = {name: table.numbers(index) for name, index in indices.items()}
    if "left" not in columns or "right" not in columns:
        columns["left"] = columns["right"] = columns["width"] / 2
    return Outline(
        xy=np.column_stack([columns["x"], columns["y"]]),
        width_left=columns["left"],
        width_right=columns["right"],
        height=columns.get("z", 0.0),
        banking=columns.get("banking_rad", np.radians(columns.get("banking_deg", 0.0))),
        name=Path(path).stem,
        source=str(path),
        lines=table.lines,
    )


def _meaning(heading: str) -> str | None:
    letters = re.sub(r"[^a-z]", "", heading.lower())
    return next((name for name, form in COLUMN_NAMES.items() if re.fullmatch(form, letters)), None)


def _named_columns(table: Table) -> dict[str, int] | None:
    for heading in reversed(table.headings):
        names = [_meaning(cell) for cell in heading]
        if "x" not in names or "y" not in names:
            continue
        columns = {name: index for index, name in enumerate(names) if name}
        if "width" not in columns and not {"left", "right"} <= columns.keys():
            raise OutbrakeError(f"{table.source}: has no columns for the road's width. {EXPECTED}")
        for name in columns:
            if names.count(name) > 1:
                raise OutbrakeError(f"{table.source}: has two columns for {name}. Remove one.")
        table.require_no_more_than(len(names))
        return columns
    return None


def _unnamed_columns(table: Table) -> dict[str, int]:
    filled = table.filled_columns
    # Rather than guess at `lat,lon,width` or `x_ft,y_ft,...`, refuse names that are not known.
    names = [cell for cell in table.headings[-1] if cell.strip("#")] if table.headings else []
    if len(names) == len(filled) and all(len(name.split()) <= 2 for name in names):
        found = ", ".join(names)
        raise OutbrakeError(f"{table.source}: its columns ({found:.80}) are not known. {EXPECTED}")
    if len(filled) not in UNNAMED_COLUMNS:
        raise OutbrakeError(f"{table.source}: has {len(filled)} unnamed columns. {EXPECTED}")
    return dict(zip(UNNAMED_COLUMNS[len(filled)], filled, strict=True))
