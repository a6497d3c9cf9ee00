"""The vehicle files of TUM's trajectory optimiser, as a grip envelope."""

import configparser
import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from outbrake.car.envelope import SPEED_ROWS, Envelope
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import read_text
from outbrake.core.records import Floats
from outbrake.core.settings import Settings, validated
from outbrake.formats.table import Table, read_table

SETTINGS_FILE = "racecar.ini"
# From any one of the files to the others: together, or as in TUM's repository.
NEARBY = (".", "params", "inputs/veh_dyn_info", "../inputs/veh_dyn_info", "../../params")
TYRE_COLUMNS = ("v_mps", "ax_max_mps2", "ay_max_mps2")
MACHINE_COLUMNS = ("v_mps", "ax_max_machines_mps2")
MAX_ACCELERATION = 200.0  # m/s²


class _Group(Settings):
    model_config = ConfigDict(extra="ignore")


class _Vehicle(_Group):
    v_max: float = Field(ge=0.1, le=300)
    length: float = Field(ge=0.005, le=30)
    width: float = Field(ge=0.005, le=30)
    mass: float = Field(ge=0.05, le=50_000)
    dragcoeff: float = Field(ge=0, le=50)  # N per (m/s)²
    curvlim: float = Field(gt=0)


class _Speeds(_Group):
    dyn_model_exp: float = Field(default=1.0, ge=1, le=2)


class _Optimiser(_Group):
    width_opt: float | None = Field(default=None, ge=0.005, le=30)  # with a safety margin


class _Options(_Group):
    ggv_file: str = "ggv.csv"
    ax_max_machines_file: str = "ax_max_machines.csv"
    veh_params: _Vehicle
    vel_calc_opts: _Speeds = Field(default_factory=_Speeds)
    optim_opts_mincurv: _Optimiser = Field(default_factory=_Optimiser)


def read_tum_envelope(path: Path) -> Envelope:
    """From any one of the three files, or their folder."""
    suffix = "" if path.is_dir() else path.suffix.lower()
    settings_file = _settings_file(path)
    options = _read_options(settings_file)
    files = {TYRE_COLUMNS: options.ggv_file, MACHINE_COLUMNS: options.ax_max_machines_file}
    given = read_table(path) if suffix == ".csv" else None
    if given and not any(_columns(given, names) for names in files):
        raise OutbrakeError(f"{path}: should have the columns of ggv.csv or ax_max_machines.csv.")
    tyres, machines = (
        _limits(
            given if given and _columns(given, names) else read_table(_nearby(path, file)), names
        )
        for names, file in files.items()
    )
    car, exponent = options.veh_params, options.vel_calc_opts.dyn_model_exp
    speeds = np.linspace(0.0, min(car.v_max, tyres[0, -1], machines[0, -1]), SPEED_ROWS)
    along = np.interp(speeds, tyres[0], tyres[1])
    return Envelope(
        name=settings_file.stem,
        width_m=options.optim_opts_mincurv.width_opt or car.width,
        length_m=car.length,
        top_speed_mps=float(speeds[-1]),
        lateral=np.interp(speeds, tyres[0], tyres[2]),
        braking=along,
        traction=along,
        drive=np.interp(speeds, *machines),
        drag=car.dragcoeff / car.mass * speeds**2,
        braking_exponent=exponent,
        traction_exponent=exponent,
        max_curvature=car.curvlim,
    )


def vehicle_tables(path: Path) -> list[Path]:
    options = _read_options(_settings_file(path))
    return [_nearby(path, name) for name in (options.ggv_file, options.ax_max_machines_file)]


def _settings_file(given: Path) -> Path:
    is_settings = given.suffix.lower() == ".ini" and not given.is_dir()
    return given if is_settings else _nearby(given, SETTINGS_FILE)


def _nearby(given: Path, name: str) -> Path:
    """Only the last part of `name` counts, so a settings file cannot point anywhere else."""
    folder, name = given if given.is_dir() else given.parent, Path(name).name[:200]
    for path in (folder / place / name for place in NEARBY):
        if path.is_file():
            return path
    raise OutbrakeError(
        f"{given}: a TUM vehicle also needs {name!r}. "
        f"Keep {SETTINGS_FILE}, ggv.csv and ax_max_machines.csv in one folder."
    )


def _read_options(path: Path) -> _Options:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_file(read_text(path).splitlines(), str(path))
    except configparser.Error as error:
        raise OutbrakeError(f"{path}: is not a valid INI file. {error.message:.300}") from None
    values: dict[str, Any] = {}
    for section in parser.values():
        for key in section.keys() & _Options.model_fields.keys():
            try:
                values[key] = json.loads(section[key])
            except (ValueError, RecursionError) as error:
                raise OutbrakeError(f"{path}: {key} is not valid JSON: {error}.") from None
    return validated(_Options, values, path)


def _columns(table: Table, names: tuple[str, ...]) -> list[int]:
    """Where these columns are, by name or else by position; nothing if it is another table."""
    for heading in table.headings:
        cells = [cell.strip("# ").lower() for cell in heading]
        if {*TYRE_COLUMNS[1:], *MACHINE_COLUMNS[1:]} & set(cells):
            table.require_no_more_than(len(cells))
            return [cells.index(name) for name in names] if set(names) <= set(cells) else []
    return table.filled_columns if len(table.filled_columns) == len(names) else []


def _limits(table: Table, names: tuple[str, ...]) -> Floats:
    """A row of rising speeds, then a row for each limit."""
    path, order = table.source, _columns(table, names)
    if not order:
        raise OutbrakeError(f"{path}: should have the columns {', '.join(names)}.")
    speeds, *limits = columns = np.array([table.numbers(index) for index in order])
    sound = (np.diff(speeds, prepend=-1e-9) > 0) & (np.max(limits, axis=0) <= MAX_ACCELERATION)
    may_fade = (speeds > 0) & (names == MACHINE_COLUMNS)  # an engine may give nothing flat out
    sound &= np.min(limits, axis=0) > np.where(may_fade, -1e-9, 0.0)
    if not sound.all() or len(speeds) < 2:
        raise OutbrakeError(
            f"{path}, line {table.lines[np.argmin(sound)]}: needs two or more rows, with speeds "
            f"that rise and accelerations between 0 and {MAX_ACCELERATION:.0f} m/s²."
        )
    return columns
