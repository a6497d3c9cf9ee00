"""Points for a line to follow: a drawing, a line that was exported, or a log of laps."""

import re
from pathlib import Path

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.formats.lines.files import FORMATS, format_for, read_line
from outbrake.formats.table import Table, read_table
from outbrake.line.model import Trace

# Matched against a name's letters alone, in lower case.
COLUMN_NAMES = {
    "x": r"(pos|position|world)?(x|xref|east|easting)(pos|position)?m?",
    "y": r"(pos|position|world)?(y|yref|north|northing)(pos|position)?m?",
    "car": r"(car|driver|vehicle)(id|no|number)?",
    "lap": r"lap(no|number)?",
    "state": r"state",
    "trust": r"trust",
}
NOT_ON_THE_LINE = ("recover", "finished")  # states in our own telemetry
IN_DEGREES = (".gpx", ".geojson")
LEAST_TRUST, MOST_TRUST = 0.5, 1.5


def read_traces(path: PathLike) -> list[Trace]:
    """A trace for each lap of each car, if a table has columns for those, or else just one."""
    if Path(path).suffix.lower() in IN_DEGREES:
        raise OutbrakeError(
            f"{path}: points cannot be GPX or GeoJSON, as a track does not keep its place on the "
            "globe. Give a CSV of x_m and y_m. On a track made from degrees, those are metres east "
            "and north of its file's first point."
        )
    if format_for(path) is FORMATS["csv"]:
        table = read_table(path)
        if columns := _named_columns(table):
            return _traces(table, columns)
    return [Trace(read_line(path).xy, str(path))]


def _traces(table: Table, columns: dict[str, int]) -> list[Trace]:
    """Our own telemetry's first laps start on the grid, so they count only if they are all."""
    xy_m = np.column_stack([table.numbers(columns["x"]), table.numbers(columns["y"])])
    trust = table.numbers(columns["trust"]) if "trust" in columns else None
    if trust is not None and not LEAST_TRUST <= trust.min() <= trust.max() <= MOST_TRUST:
        raise OutbrakeError(f"{table.source}: trust must be from {LEAST_TRUST} to {MOST_TRUST}.")
    cars, states = (
        [row[columns[name]].lower() if name in columns else "" for row in table.rows]
        for name in ("car", "state")
    )
    laps = table.numbers(columns["lap"]) if "lap" in columns else np.zeros(len(xy_m))
    grid_lap = 1.0 if "state" in columns and laps.max() > 1 else None
    runs: dict[tuple[str, float], list[int]] = {}
    for row, (car, lap, state) in enumerate(zip(cars, laps.tolist(), states, strict=True)):
        if state not in NOT_ON_THE_LINE and lap != grid_lap:
            runs.setdefault((car, lap), []).append(row)
    if not runs:
        raise OutbrakeError(f"{table.source}: has no rows of a car racing. Record a whole lap.")
    return [
        Trace(xy_m[rows], str(table.source), None if trust is None else trust[rows])
        for rows in runs.values()
    ]


def _named_columns(table: Table) -> dict[str, int]:
    for heading in reversed(table.headings):
        names = [_meaning(cell) for cell in heading[: len(table.rows[0])]]
        if names.count("x") == names.count("y") == 1:
            table.require_no_more_than(len(heading))
            return {name: index for index, name in enumerate(names) if name}
    return {}


def _meaning(heading: str) -> str | None:
    letters = re.sub(r"[^a-z]", "", heading.lower())
    return next((name for name, form in COLUMN_NAMES.items() if re.fullmatch(form, letters)), None)
