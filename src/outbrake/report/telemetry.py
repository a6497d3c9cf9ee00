"""Writes a race's recording as CSV: one row for each car in each frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, replacing
from outbrake.race.recording import FRAME_RATE_HZ, STATE_NAMES
from outbrake.race.results import RaceResult

ROWS_PER_BATCH = 4096
PAD = 0  # fills each cell to its column's width, and is dropped on writing
MAX_MAGNITUDE = 1e12  # beyond this a number is written as an empty cell, as NaN is

Cells = NDArray[np.uint8]  # [character, row] of one column

# The columns after `state`: heading, field of `Frame`, decimals.
FURTHER_COLUMNS = (
    ("distance_m", "distance", 2),
    ("long_accel_mps2", "long_accel", 2),
    ("lateral_accel_mps2", "lateral_accel", 2),
    ("steer", "steer", 3),
    ("throttle", "throttle", 3),
    ("brake", "brake", 3),
    ("gear", "gear", 0),
    ("engine_rpm", "rpm", 0),
    ("slip", "slip", 2),
    ("tyre_temperature_c", "tyre_temperature", 1),
    ("tyre_wear", "tyre_wear", 4),
    ("fuel_kg", "fuel", 3),
    ("damage", "damage", 4),
    ("target_speed_mps", "target_speed", 2),
    ("shift_m", "shift", 2),
    ("look_ahead_m", "look_ahead", 2),
)


def write_telemetry(result: RaceResult, path: PathLike) -> None:
    """Write every recorded channel, ordered by time and then by car."""
    if not len(result.frames):
        raise OutbrakeError(f"{path}: the race has no frames to write. Run it with recording on.")
    frames_per_batch = max(1, ROWS_PER_BATCH // len(result.results))
    with replacing(path) as file:
        for first in range(0, len(result.frames), frames_per_batch):
            columns = _columns(result, first, frames_per_batch)
            if first == 0:
                file.write(",".join(columns).encode() + b"\n")
            file.write(_rows(list(columns.values())))


def _columns(result: RaceResult, first: int, count: int) -> dict[str, Cells]:
    frames = result.frames[first : first + count]
    frame, car = np.divmod(np.arange(frames["x"].size), len(result.results))
    watching = frames["watching"]
    return {
        "time_s": _numbers((first + frame) / FRAME_RATE_HZ, 2),
        "car": _numbers(car + 1, 0),
        "x_m": _numbers(frames["x"].astype(np.float64) + result.origin_m[0], 3),
        "y_m": _numbers(frames["y"].astype(np.float64) + result.origin_m[1], 3),
        "heading_rad": _numbers(frames["heading"], 4),
        "speed_mps": _numbers(frames["speed"], 3),
        "lap": _numbers(frames["lap"], 0),
        "state": _words(np.array(STATE_NAMES, np.bytes_)[frames["state"].ravel()]),
        **{name: _numbers(frames[field], decimals) for name, field, decimals in FURTHER_COLUMNS},
        "watching_car": _numbers(np.where(watching < 0, np.nan, watching + 1), 0),
    }


def _numbers(values: NDArray[Any], decimals: int) -> Cells:
    """Fixed-point text, a digit of every row at a time: several times faster than `np.savetxt`."""
    numbers = values.astype(np.float64).ravel()
    present = np.abs(numbers) < MAX_MAGNITUDE
    scaled = np.rint(np.where(present, numbers, 0.0) * 10**decimals)
    largest = int(np.abs(scaled).max())
    remaining = np.abs(scaled).astype(np.min_scalar_type(largest))
    backwards = []
    for place in range(max(len(str(largest)), decimals + 1)):
        if decimals and place == decimals:
            backwards.append(np.full(len(numbers), ord("."), np.uint8))
        higher = remaining // 10
        digit = (remaining - 10 * higher).astype(np.uint8) + ord("0")
        backwards.append(digit if place <= decimals else digit * (remaining > 0))
        remaining = higher
    backwards.append((scaled < 0) * np.uint8(ord("-")))
    cells: Cells = np.stack(backwards[::-1]) * present
    return cells


def _words(words: NDArray[np.bytes_]) -> Cells:
    return words.view(np.uint8).reshape(len(words), -1).T


def _rows(columns: list[Cells]) -> bytes:
    comma = np.full((1, columns[0].shape[1]), ord(","), np.uint8)
    table = np.concatenate([part for column in columns for part in (column, comma)])
    table[-1] = ord("\n")
    return table.T.tobytes().translate(None, delete=bytes([PAD]))
