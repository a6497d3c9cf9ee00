"""A Godot `Curve3D` as a road's centre line, and a line as a Godot 4 `Path3D`."""

from pathlib import Path

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.formats.games.axes import Y_UP
from outbrake.formats.games.godot_scene import read_curve
from outbrake.formats.lines.points import LinePoints, points_from
from outbrake.formats.lines.stations import Stations
from outbrake.track.curves import divided, hermite
from outbrake.track.outline import Outline
from outbrake.track.points import MAX_POINTS

MAX_SAG_M = 0.01  # between a chord and the curve
MAX_SAG_SHARE = 1e-5  # of the curve's length, which is less on a model track


def read_godot_track(path: PathLike) -> Outline:
    """A curve has no width, so the loader must be given one."""
    curve = read_curve(path)
    rows = np.arange(len(curve.tilts) + curve.closed) % len(curve.tilts)
    behind, ahead, position = (Y_UP.ours(curve.controls[rows, part]) for part in range(3))
    leaving, arriving = ahead[:-1] - position[:-1], position[1:] - behind[1:]
    parts = _parts(np.diff(position, axis=0), leaving, arriving)
    if parts.sum() + len(parts) > MAX_POINTS:
        raise OutbrakeError(f"{path}: the curve is too long, or its handles are. Check its scale.")
    index = divided(parts)
    # A Bézier span is the cubic whose end slopes are three times its handles.
    span = np.minimum(index.astype(int), len(parts) - 1)
    ends = np.stack([position[:-1], position[1:]], axis=1).reshape(-1, 3)
    slopes = 3 * np.stack([leaving, arriving], axis=1).reshape(-1, 3)
    xyz = hermite(np.arange(len(ends), dtype=float), ends, slopes, index + span)
    return Outline(
        xy=xyz[:, :2],
        width_left=np.nan,
        width_right=np.nan,
        closed=curve.closed or None,
        name=Path(path).stem,
        height=xyz[:, 2],
        banking=-np.interp(index, np.arange(len(rows)), curve.tilts[rows]),  # tilt lifts the left
        smooth=False,
        source=str(path),
    )


def _parts(chords: Floats, leaving: Floats, arriving: Floats) -> Floats:
    """How many chords each span needs, by how far its handles stand off its own chord."""
    lengths = np.linalg.norm(chords, axis=1)
    sag = max(min(MAX_SAG_M, MAX_SAG_SHARE * lengths.sum()), 1e-9)
    along = chords / np.maximum(lengths, 1e-9)[:, None]
    aside = sum(
        np.linalg.norm(handle - along * (handle * along).sum(axis=1, keepdims=True), axis=1)
        for handle in (leaving, arriving)
    )
    return np.asarray(np.sqrt(1.5 * aside / sag))


def read_line(path: PathLike) -> LinePoints:
    curve = read_curve(path)
    return points_from(path, Y_UP.ours(curve.controls[:, 2]), curve.speeds, curve.closed or None)


def encode_scene(stations: Stations) -> bytes:
    return (
        '[gd_scene load_steps=2 format=3]\n\n[sub_resource type="Curve3D" id="Curve3D_line"]\n'
        f'{_properties(stations)}\n[node name="RacingLine" type="Path3D"]\n'
        'curve = SubResource("Curve3D_line")\n'
    ).encode()


def encode_resource(stations: Stations) -> bytes:
    return f'[gd_resource type="Curve3D" format=3]\n\n[resource]\n{_properties(stations)}'.encode()


def _properties(stations: Stations) -> str:
    """A loop repeats its first point, since Godot had no `closed` until after 4.3."""
    path, rows = stations.line.path, stations.round_trip
    handle = Y_UP.theirs(stations.forward) * (path.step_m * np.hypot(1.0, path.climb) / 3)[:, None]
    points = np.hstack([-handle, handle, Y_UP.theirs(stations.xyz)])
    extras = {
        "speed_mps": stations.line.speed_mps,
        "left_m": stations.edge_m("left"),
        "right_m": stations.edge_m("right"),
    }
    lines = [
        "_data = {",
        f'"points": PackedVector3Array({_listed(points[rows])}),',
        f'"tilts": PackedFloat32Array({_listed(np.arctan(path.bank)[rows])})',
        "}",
        f"point_count = {len(rows)}",
        *(f"metadata/{key} = PackedFloat32Array({_listed(m[rows])})" for key, m in extras.items()),
    ]
    return "\n".join(lines) + "\n"


def _listed(values: Floats) -> str:
    return ", ".join(f"{value:.4f}" for value in values.ravel().tolist())
