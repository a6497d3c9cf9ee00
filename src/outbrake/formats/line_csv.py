"""Writes a line as a plain CSV file."""

import numpy as np

from outbrake.core.files import PathLike, replacing
from outbrake.line.model import Line


def write_line(line: Line, path: PathLike) -> None:
    """One row a station, in the track's own coordinates. A loop does not repeat its first row."""
    stations = line.path
    columns = {
        "s_m": np.arange(len(stations.x_m)) * stations.step_m,
        "x_m": stations.x_m,
        "y_m": stations.y_m,
        "speed_mps": line.speed_mps,
        "heading_rad": stations.heading_rad,
        "curvature_radpm": stations.curvature,
        "track_s_m": stations.track_s_m,
        "offset_m": stations.offset_m,
    }
    with replacing(path) as file:
        rows = np.column_stack(list(columns.values()))
        np.savetxt(file, rows, "%.7f", ",", header=",".join(columns), comments="")
