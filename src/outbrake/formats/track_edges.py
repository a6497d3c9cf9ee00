"""A left and a right edge, in two tables or together in one."""

import re
from dataclasses import replace
from pathlib import Path

from outbrake.core.errors import OutbrakeError
from outbrake.formats.table import SAMPLE_LINES, Table, read_table
from outbrake.formats.track_columns import Columns, named_columns, places, unnamed_columns
from outbrake.track.between import outline_between
from outbrake.track.outline import Outline

UNNAMED_COLUMNS = {2: ("x", "y"), 3: ("x", "y", "z")}
SIDES = ("left", "right")
NAME_PAIRS = (SIDES, ("inner", "outer"))
LABELS = {
    **dict.fromkeys(("left", "l", "inner", "blue"), "left"),
    **dict.fromkeys(("right", "r", "outer", "yellow"), "right"),
    **dict.fromkeys(("orange", "big_orange", "small_orange", "car_start"), "neither"),
}
MIN_LABELLED = 0.25  # of the rows; a gear column has the odd R too

_SIDE_WORD = re.compile("left|right|inner|outer", re.IGNORECASE)
_TITLE_WORD = re.compile(rf"(?<![a-z])({_SIDE_WORD.pattern})(?![a-z])", re.IGNORECASE)


def other_edge(path: Path) -> Path | None:
    """The file beside this one whose name differs only by left and right, or inner and outer."""
    opposite = {word: pair[1 - index] for pair in NAME_PAIRS for index, word in enumerate(pair)}
    for found in reversed(list(_SIDE_WORD.finditer(path.stem))):
        word = opposite[found[0].lower()]
        word = word.upper() if found[0].isupper() else word.title() if found[0].istitle() else word
        other = path.with_stem(path.stem[: found.start()] + word + path.stem[found.end() :])
        if other.is_file():
            return other
    return None


def read_edge_files(first: Path, second: Path) -> Outline:
    """The first is the left edge, unless their names say otherwise."""
    sides = [_side_of(_SIDE_WORD, path.stem) for path in (first, second)]
    left, right = (second, first) if sides == ["right", "left"] else (first, second)
    tables = [read_table(left), read_table(right)]
    columns = [named_columns(one) or unnamed_columns(one, UNNAMED_COLUMNS) for one in tables]
    for table, own in zip(tables, columns, strict=True):
        if own.keys() & {"width", "left", "right", "left x"}:
            raise OutbrakeError(f"{table.source}: is a whole track, not one edge. Give it alone.")
    left_rows, right_rows = places(tables, columns)
    outline = outline_between(left_rows, right_rows, f"{left} and {right}")
    name = re.sub(r"[-_. ]*(left|inner)", "", left.stem, flags=re.IGNORECASE).strip("-_. ")
    return replace(outline, name=name or "track")


def edges_in(table: Table, named: Columns | None) -> Outline | None:
    """The road in a table that holds both edges: side by side, labelled, or under two titles."""
    if named and {"left x", "left y", "right x", "right y"} <= named.keys():
        columns = [
            {axis: named[f"{side} {axis}"] for axis in "xyz" if f"{side} {axis}" in named}
            for side in SIDES
        ]
        parts = [_filled_rows(table, own) for own in columns]
    else:
        label = _label_column(table)
        parts = (_labelled(table, label) if label >= 0 else []) or _titled(table)
        if not parts:
            return None
        columns = [named or unnamed_columns(parts[0], UNNAMED_COLUMNS, skip=label)] * 2
    left, right = places(parts, columns)
    return outline_between(left, right, str(table.source))


def _side_of(words: re.Pattern[str], text: str) -> str | None:
    found = words.findall(text)
    return LABELS[found[-1].lower()] if found else None


def _filled_rows(table: Table, columns: Columns) -> Table:
    """The shorter edge leaves its cells empty."""
    x, y = columns["x"], columns["y"]
    return table.part(i for i, row in enumerate(table.rows) if any(row[x : x + 1] + row[y : y + 1]))


def _label_column(table: Table) -> int:
    """The column that names the edges, or -1."""
    sample = table.rows[:: len(table.rows) // SAMPLE_LINES + 1]
    counts = [sum(cell.lower() in LABELS for cell in cells) for cells in zip(*sample, strict=True)]
    return counts.index(max(counts)) if max(counts) > MIN_LABELLED * len(sample) else -1


def _labelled(table: Table, column: int) -> list[Table]:
    sides = [LABELS.get(row[column].lower()) for row in table.rows]
    if None in sides:
        line = table.lines[sides.index(None)]
        raise OutbrakeError(f"{table.source}, line {line}: names no edge. Label it left or right.")
    if not set(SIDES) <= set(sides):
        return []
    return [table.part(i for i, own in enumerate(sides) if own == side) for side in SIDES]


def _titled(table: Table) -> list[Table]:
    """One edge under a title such as `# left`, and then the other under its own."""
    first = _side_of(_TITLE_WORD, " ".join(cell for row in table.headings for cell in row))
    if first is None:
        return []
    rows = dict(zip(table.lines, map(" ".join, table.rows), strict=True))
    titles = {line: text for line, text in rows.items() if not re.search(r"\d", text)}
    for line, text in sorted((titles | table.comments).items()):
        if _side_of(_TITLE_WORD, text) not in (None, first):
            numbers = [(i, at) for i, at in enumerate(table.lines) if at not in titles]
            before = table.part(i for i, at in numbers if at < line)
            after = table.part(i for i, at in numbers if at > line)
            return [before, after] if first == "left" else [after, before]
    return []
