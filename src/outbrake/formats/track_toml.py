"""Outbrake's own track file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from outbrake.core.files import PathLike
from outbrake.core.settings import read_settings
from outbrake.formats.track_pieces import outline_of_pieces, stretch_of
from outbrake.formats.track_schema import Point, TrackFile
from outbrake.track.outline import Outline


def read_track_file(path: PathLike) -> Outline:
    file = read_settings(TrackFile, path)
    shape = outline_of_pieces(file, path) if file.pieces else _outline_of_points(file)
    return replace(
        shape,
        name=file.name or Path(path).stem,
        source=str(path),
        exact_heights=file.exact_heights,
        surfaces=file.surfaces,
        stretches=(stretch_of(file), *shape.stretches, *file.stretches),
        obstacles=file.obstacles,
        pit=file.pit,
        grid=file.grid,
        splits_m=file.splits_m,
    )


def _outline_of_points(file: TrackFile) -> Outline:
    def half_width(point: Point, own: float | None) -> float:
        return (point.width_m or file.width_m) / 2 if own is None else own

    return Outline(
        xy=[(point.x_m, point.y_m) for point in file.points],
        width_left=[half_width(point, point.width_left_m) for point in file.points],
        width_right=[half_width(point, point.width_right_m) for point in file.points],
        closed=file.closed,
        height=np.array([point.height_m for point in file.points], float),
        banking=np.radians([point.banking_deg for point in file.points]),
        across=np.radians(np.array([point.across_deg for point in file.points], float)),
        smooth=None if file.smooth == "auto" else file.smooth,
    )
