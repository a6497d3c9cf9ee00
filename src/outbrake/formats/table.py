"""Tables of numbers in text files, as people and spreadsheets save them."""

import contextlib
import csv
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_text
from outbrake.core.records import Floats

MAX_LINES = 250_000
MAX_LINE_LENGTH = 10_000
SEPARATORS = (";", "\t", "|", ",", " ")  # a comma comes late, as it may be the decimal mark
SAMPLE_LINES = 50

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")  # but not a spreadsheet's #REF!
_SPACED_GROUP = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " "})


@dataclass(frozen=True, eq=False)
class Table:
    source: PathLike
    headings: list[list[str]]  # the rows above the numbers: titles, comments, names and units
    rows: list[list[str]]  # all of one length
    lines: list[int]  # where each row is in the file
    decimal_mark: str
    comments: dict[int, str]  # those among the rows, by line

    @property
    def filled_columns(self) -> list[int]:
        return [index for index in range(len(self.rows[0])) if any(r[index] for r in self.rows)]

    def part(self, rows: Iterable[int]) -> "Table":
        kept = list(rows)
        return replace(self, rows=[self.rows[i] for i in kept], lines=[self.lines[i] for i in kept])

    def numbers(self, column: int) -> Floats:
        """A column's values, all finite, or a refusal that names the line."""
        if self.decimal_mark == ".":
            with contextlib.suppress(ValueError, IndexError):  # most files need no cell looked at
                return np.asarray_chkfinite([row[column] for row in self.rows], float)
        return np.array([self._number(row, column) for row in range(len(self.rows))])

    def require_no_more_than(self, count: int) -> None:
        """A value too many means that the others have slipped into the wrong columns."""
        for line, row in zip(self.lines, self.rows, strict=True):
            if any(row[count:]) and not row[count].startswith("#"):
                raise OutbrakeError(
                    f"{self.source}, line {line}: has more values than there are columns. "
                    "Remove the extra ones; with decimal commas, separate values by semicolons."
                )

    def _number(self, row: int, column: int) -> float:
        cell = self.rows[row][column] if column < len(self.rows[row]) else ""
        try:
            value = float(_plain(cell, self.decimal_mark))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"{cell!r:.40} is not a number" if cell else "a value is missing"
            raise OutbrakeError(
                f"{self.source}, line {self.lines[row]}, column {column + 1}: {found}. "
                "Correct it or remove the row."
            )
        return value


def read_table(path: PathLike) -> Table:
    """Read past titles, `#` comments and empty rows, whatever the separator and decimal mark."""
    text = read_text(path)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:  # counted first, as splitting is slow
        raise OutbrakeError(f"{path}: is over the limit of {MAX_LINES:,} lines. Thin the rows out.")
    lines = text.translate(_TYPOGRAPHY).splitlines()
    if max(map(len, lines), default=0) > MAX_LINE_LENGTH:
        raise OutbrakeError(f"{path}: has a line too long for a table. Put each row on its own.")
    separator = _separator(lines)
    headings: list[list[str]] = []
    rows: dict[int, list[str]] = {}
    comments: dict[int, str] = {}
    heading_line = 0
    for number, line in enumerate(lines, 1):
        cells = _cells(line, separator)
        first = next(filter(None, cells), "")
        if first and not _COMMENT.match(first) and (rows or _is_numeric(cells)):
            rows[number] = cells
        elif first and not rows:
            headings.append(cells[1:] if separator == " " and first == "#" else cells)
            heading_line = 0 if _COMMENT.match(first) or separator == " " else number
        elif first:
            comments[number] = line
    if not rows:
        raise OutbrakeError(f"{path}: has no rows of numbers. Expected a table, a point to a row.")
    width = max(map(len, rows.values()))
    above = headings[-1] if heading_line else []
    if len(above) == width and above.count("") <= 1 and _number_count(above):
        rows = {heading_line: headings.pop(), **rows}  # a first row too faulty to look like one
    even = [cells + [""] * (width - len(cells)) for cells in rows.values()]
    return Table(path, headings, even, list(rows), _decimal_mark(even, separator), comments)


def _cells(line: str, separator: str) -> list[str]:
    if '"' in line:
        cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(None if separator == " " else separator)
    return [cell.strip() for cell in cells]


def _number_count(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(_SPACED_GROUP.sub("", cell))) for cell in cells)


def _is_numeric(cells: list[str]) -> bool:
    """Whether a row is data, even if faulty, rather than a title."""
    return _number_count(cells) >= max(2, sum(map(bool, cells)) / 3)


def _separator(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    sample = filled[:: len(filled) // SAMPLE_LINES + 1]

    def rows_of_numbers(separator: str) -> int:
        return sum(_is_numeric(_cells(line, separator)) for line in sample)

    def is_decimal_comma(line: str) -> bool:
        return re.fullmatch(r"\s*[-+]?\d+(,\d+)?(\s+[-+]?\d+(,\d+)?)+\s*", line) is not None

    counts = {separator: rows_of_numbers(separator) for separator in SEPARATORS}
    if sum(map(is_decimal_comma, sample)) > len(sample) / 2:
        del counts[","]
    return next(one for one, count in counts.items() if count >= max(counts.values()) / 2)


def _decimal_mark(rows: list[list[str]], separator: str) -> str:
    """A comma, if one is the last mark in a number and cannot be grouping thousands."""
    with_commas = [cell for row in rows for cell in row if cell.rfind(",") > cell.rfind(".")]
    with_commas = [cell for cell in with_commas if _number_count([cell])]
    if not all(map(_GROUPED["."].fullmatch, with_commas)):
        return ","
    has_points = any("." in cell for row in rows for cell in row)
    return "," if with_commas and not has_points and separator != "," else "."


def _plain(cell: str, decimal_mark: str) -> str:
    cell = _SPACED_GROUP.sub("", cell)
    if _GROUPED[decimal_mark].fullmatch(cell):
        cell = cell.replace("," if decimal_mark == "." else ".", "")
    return cell.replace(decimal_mark, ".")
