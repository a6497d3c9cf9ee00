"""What the columns of a track's table mean, by name or by position."""

import pkgutil
import re
from collections.abc import Mapping

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Floats
from outbrake.formats.table import Table

# Matched against a name's letters alone, in lower case.
COLUMN_NAMES = {
    "x": r"(x|xref|east|easting|posx|positionx|xpos)m?",
    "y": r"(y|yref|north|northing|posy|positiony|ypos)m?",
    "z": r"(z|zref|posz|positionz|zpos|height|elevation|elev|ele|altitude|alt)m?",
    "z_ft": r"(z|height|elevation|elev|ele|altitude|alt)(ft|feet)",
    "longitude": r"(gps)?(lon|lng|long|longitude)(deg|degrees)?",
    "latitude": r"(gps)?(lat|latitude)(deg|degrees)?",
    "right": r"((w|wtr|width|trackwidth)?right|rightwidth|wr)m?",
    "left": r"((w|wtr|width|trackwidth)?left|leftwidth|wl)m?",
    "width": r"(w|wtr|width|trackwidth|totalwidth)m?",
    "banking_rad": r"(bank|banking)(angle)?(rad|radians)",
    "banking_deg": r"(bank|banking)(angle)?(deg|degrees)",
}
EDGE_COLUMN_NAMES = {
    f"{side} {axis}": rf"(edge|bound|boundary)?({axis}m?({word})|({word})(edge|bound)?{axis})m?"
    for side, word in (("left", "left|l|inner"), ("right", "right|r|outer"))
    for axis in "xyz"
}
PLACES = ({"x", "y"}, {"longitude", "latitude"}, {"left x", "left y", "right x", "right y"})
EXPECTED = "Expected the columns x_m, y_m, w_tr_right_m and w_tr_left_m, or x_m, y_m and width_m."
FOOT_M = 0.3048
METRES = r"(metres?|meters?)$"
OTHER_LENGTHS = r"(ft|feet|in|inch|inches|yd|yards|mm|cm|km)$"
UNITS = rf"m|deg|degrees|rad|radians|{METRES}|{OTHER_LENGTHS}"
BANKING = r"(bank|banking)(angle)?(pct|percent)?"
# Any one of these makes a column for the same thing in other units needless.
ALIKE = ({"z", "z_ft"}, {"banking_deg", "banking_rad"})

Columns = dict[str, int]


def named_columns(table: Table) -> Columns | None:
    for heading in reversed(_with_units(table.headings)):
        names = [_meaning(cell) for cell in heading]
        if not any(place <= set(names) for place in PLACES):
            continue
        columns = {name: index for index, name in enumerate(names) if name}
        for name in columns:
            if names.count(name) > 1:
                raise OutbrakeError(f"{table.source}: has two columns for {name}. Remove one.")
        table.require_no_more_than(len(names))
        _require_known_units(table, heading, columns)
        return columns
    return None


def unnamed_columns(table: Table, forms: Mapping[int, tuple[str, ...]], skip: int = -1) -> Columns:
    """The meanings that `forms` gives to this many columns, apart from column `skip`."""
    filled = table.filled_columns
    # Rather than guess at `x_ft,y_ft,...`, refuse names that are not known.
    names = [cell for cell in table.headings[-1] if cell.strip("#")] if table.headings else []
    if len(names) == len(filled) and all(len(name.split()) <= 2 for name in names):
        found = ", ".join(names)
        raise OutbrakeError(f"{table.source}: its columns ({found:.80}) are not known. {EXPECTED}")
    filled = [column for column in filled if column != skip]
    if len(filled) not in forms:
        raise OutbrakeError(f"{table.source}: has {len(filled)} unnamed columns. {EXPECTED}")
    return dict(zip(forms[len(filled)], filled, strict=True))


def places(tables: list[Table], columns: list[Columns]) -> list[Floats]:
    """Each table's rows of x, y and z in metres. Degrees are projected, all about one origin."""
    in_degrees = {not {"x", "y"} <= own.keys() for own in columns}
    if len(in_degrees) > 1:
        raise OutbrakeError(f"{tables[0].source}: give both edges in metres, or both in degrees.")
    axes = ("longitude", "latitude", "z") if True in in_degrees else ("x", "y", "z")
    parts = [
        np.column_stack(
            [table.numbers(own[axis]) if axis in own else [0.0] * len(table.rows) for axis in axes]
        )
        for table, own in zip(tables, columns, strict=True)
    ]
    for part, table, own in zip(parts, tables, columns, strict=True):
        if "z_ft" in own and "z" not in own:
            part[:, 2] = FOOT_M * table.numbers(own["z_ft"])
    if False in in_degrees:
        return parts
    project = pkgutil.resolve_name("outbrake.formats.geographic:projected")  # slow to import
    metres = project(np.vstack(parts), tables[0].source)
    return np.split(metres, np.cumsum([len(part) for part in parts])[:-1])


def _with_units(headings: list[list[str]]) -> list[list[str]]:
    """A row of units below the names becomes part of those that mean something else with it."""
    if len(headings) < 2:
        return headings
    *titles, names, units = headings
    joined = list(names)
    for index, (name, unit) in enumerate(zip(names, map(_letters, units), strict=False)):
        both = f"{name} ({unit})"
        new = re.fullmatch(UNITS, unit) and not _letters(name).endswith(unit)
        if new and (_meaning(both) or _meant(both)[0]):
            joined[index] = both
    return [*titles, joined, units]


def _require_known_units(table: Table, heading: list[str], columns: Columns) -> None:
    """Other columns are ignored, but not one that would change the road if it could be read."""
    for index, cell in enumerate(heading):
        meant, cure = _meant(cell)
        alike = next((names for names in ALIKE if meant in names), {meant})
        unread = meant and not _meaning(cell) and not alike & columns.keys()
        if unread and index in table.filled_columns and table.numbers(index).any():
            raise OutbrakeError(f"{table.source}: cannot read the column {cell!r:.40}. {cure}")


def _meant(heading: str) -> tuple[str | None, str]:
    """What a column would mean in a unit that is read, and how to get it there."""
    letters = _letters(heading)
    if re.fullmatch(BANKING, letters):
        return "banking_deg", "Give an angle, and name it banking_deg or banking_rad."
    in_metres, changed = re.subn(OTHER_LENGTHS, "m", letters)
    return _meaning(in_metres) if changed else None, "Convert it to metres, and end its name in _m."


def _letters(heading: str) -> str:
    return re.sub(r"[^a-z]", "", heading.lower().replace("°", "deg"))


def _meaning(heading: str) -> str | None:
    letters = re.sub(METRES, "m", _letters(heading))
    forms = (COLUMN_NAMES | EDGE_COLUMN_NAMES).items()
    return next((name for name, form in forms if re.fullmatch(form, letters)), None)
