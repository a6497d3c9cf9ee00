"""A track in a table: a centre line with widths, a recorded path without, or two edges."""

from pathlib import Path

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.formats.table import Table, read_table
from outbrake.formats.track_columns import (
    EXPECTED,
    Columns,
    named_columns,
    places,
    unnamed_columns,
)
from outbrake.formats.track_edges import edges_in, other_edge, read_edge_files
from outbrake.track.outline import Outline

UNNAMED_COLUMNS = {
    2: ("x", "y"),
    3: ("x", "y", "width"),
    4: ("x", "y", "right", "left"),
    5: ("x", "y", "z", "right", "left"),
}
WIDTHS = {"width", "left", "right"}


def read_track_table(path: PathLike) -> Outline:
    table = read_table(path)
    named = named_columns(table)
    if not WIDTHS & (named or {}).keys() and (both := edges_in(table, named)):
        return both
    columns = named or unnamed_columns(table, UNNAMED_COLUMNS)
    if not WIDTHS & columns.keys() and (other := other_edge(Path(path))):
        return read_edge_files(Path(path), other)
    return _centre_line(table, columns)


def require_known_widths(outline: Outline) -> None:
    """Before widths are replaced: an unnamed third column that varies may have been heights."""
    if outline.lines is None or not np.ptp(np.asarray(outline.width_left)) > 0:
        return
    table = read_table(outline.source)
    if len(table.filled_columns) == 3 and not named_columns(table):
        raise OutbrakeError(
            f"{table.source}: column 3 has no name, and --width would discard it. "
            "Add the header x_m,y_m,z_m if it holds heights, or else x_m,y_m,width_m."
        )


def _centre_line(table: Table, columns: Columns) -> Outline:
    given = WIDTHS & columns.keys()
    if {"left", "right"} <= given:
        left, right = table.numbers(columns["left"]), table.numbers(columns["right"])
    elif "width" in given:
        left = right = table.numbers(columns["width"]) / 2
    elif given:
        raise OutbrakeError(f"{table.source}: gives the width to one side only. {EXPECTED}")
    else:
        left = right = np.array(np.nan)
    banking = np.array(0.0)
    if "banking_rad" in columns:
        banking = table.numbers(columns["banking_rad"])
    elif "banking_deg" in columns:
        banking = np.radians(table.numbers(columns["banking_deg"]))
    (points,) = places([table], [columns])
    return Outline(
        xy=points[:, :2],
        width_left=left,
        width_right=right,
        height=points[:, 2],
        banking=banking,
        recorded=not given,
        name=Path(table.source).stem,
        source=str(table.source),
        lines=table.lines,
    )
