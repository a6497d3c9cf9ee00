"""Live For Speed's `.pth` files: the old `LFSPTH` format, and `SRPATH` from version 0.8."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.formats.games.binary import BinaryFile
from outbrake.formats.games.centring import centred, surveyed, unit_normals
from outbrake.track.curves import distances_along, dot, norm, to_left
from outbrake.track.outline import MAX_WIDTH_M, GridLayout, Hand, Outline, PitLayout, Stretch, Verge
from outbrake.track.points import MIN_WIDTH_M, checked_points, refuse

MAX_NODES = 10_000  # the game's own tracks have about a thousand at most
UNITS_PER_METRE = 65536
NO_NODE = 0xFFFFFFFF
LOOP_FLAG = 1
NEWEST_REVISION = 252

# Limits are metres to the right of the node: first the left one, then the right.
NODE = np.dtype(
    [("position", "<i4", 3), ("direction", "<f4", 3), ("outer", "<f4", 2), ("road", "<f4", 2)]
)
FLAGGED_NODE = np.dtype([("flags", "<u4"), ("node", NODE)])
NEW_HEADER = np.dtype(
    [
        ("flags", "<u4"),
        ("minor_revision", "<u4"),
        ("counts", "<u2", 4),  # the main path, two pit lanes, and padding
        ("finish", "<u4"),
        ("splits", "<u4", 3),
        ("pole", "<i4", 3),
        ("pole_heading", "<f4"),
    ]
)


@dataclass(frozen=True, eq=False)
class _Paths:
    main: NDArray[Any]
    finish: int
    closed: bool | None = None
    pit: NDArray[Any] | None = None
    splits: tuple[int, ...] = ()
    pole: Floats | None = None


def read_pth(path: PathLike) -> Outline:
    file = BinaryFile(path)
    magic = file.take("u1", 8, "the header").tobytes()
    if magic[:6] not in (b"LFSPTH", b"SRPATH"):
        raise OutbrakeError(f"{path}: is not a Live For Speed path, which begins LFSPTH or SRPATH.")
    is_old = magic[:6] == b"LFSPTH"
    if magic[6] or magic[7] > (0 if is_old else NEWEST_REVISION):
        raise OutbrakeError(f"{path}: is version {magic[6]}.{magic[7]}, too new to be read.")
    paths = _old_paths(file) if is_old else _new_paths(file)
    file.require_end()
    return _outline(file, paths)


def _old_paths(file: BinaryFile) -> _Paths:
    count = file.count("the number of nodes", 2, MAX_NODES)
    finish = file.count("the finish node", 0, count - 1)
    return _Paths(file.take(NODE, count, f"its {count:,} nodes"), finish)


def _new_paths(file: BinaryFile) -> _Paths:
    header = file.take(NEW_HEADER, 1, "the header")[0]
    counts = header["counts"][:3].tolist()
    last = file.within(counts[0], "the number of nodes", 2, MAX_NODES) - 1
    main, *pits = (file.take(FLAGGED_NODE, n, f"a path of {n:,} nodes")["node"] for n in counts)
    finish, splits = int(header["finish"]), header["splits"].tolist()
    return _Paths(
        main,
        0 if finish == NO_NODE else file.within(finish, "the finish node", 0, last),
        closed=bool(header["flags"] & LOOP_FLAG),
        pit=next((lane for lane in pits if len(lane) > 1), None),
        splits=tuple(file.within(n, "a split's node", 0, last) for n in splits if n != NO_NODE),
        pole=header["pole"] / UNITS_PER_METRE if header["pole"].any() else None,
    )


def _guide(file: BinaryFile, nodes: NDArray[Any], closed: bool | None) -> Outline:
    xyz, road = nodes["position"] / UNITS_PER_METRE, file.floats(nodes["road"], "a road limit")
    left, right = (road * (-1, 1)).clip(0.0).T
    name, source = Path(file.path).stem, str(file.path)
    return Outline(xyz[:, :2], left, right, closed, name, xyz[:, 2], smooth=True, source=source)


def _outline(file: BinaryFile, paths: _Paths) -> Outline:
    closed = checked_points(_guide(file, paths.main, paths.closed)).closed
    first = paths.finish if closed else 0  # a loop's node 0 is not its start line
    survey = surveyed(_guide(file, np.roll(paths.main, -first), closed))
    numbers = (survey.rows + first) % len(paths.main)
    ahead = file.floats(paths.main["direction"], "the direction")[numbers, :2]
    for point in np.flatnonzero(dot(to_left(ahead), survey.across) < 0.1)[:1]:
        refuse(survey.outline, "a node does not face along the path.", int(numbers[point]))
    left, right = map(survey.column, (survey.outline.width_left, survey.outline.width_right))
    outline = centred(survey, to_left(ahead) / norm(ahead)[:, None], left, right, 0 * left)

    xyz = np.column_stack([outline.xy, outline.height])
    s = distances_along(xyz[:, :2])
    outer = file.floats(paths.main["outer"], "an outer limit")[numbers] * (-1, 1)
    splits = sorted(s[np.argmin(np.abs(numbers - node))] for node in paths.splits)
    pole_side = None if paths.pole is None else _side_of(xyz, closed, paths.pole[None])
    return replace(
        outline,
        stretches=_verges(s, outer - np.column_stack([left, right])),
        pit=_pit(file, xyz, paths.pit) if closed and paths.pit is not None else None,
        splits_m=tuple(splits) or None,
        grid=GridLayout(pole_side=pole_side),
    )


def _verges(s: Floats, runoff: Floats) -> tuple[Stretch, ...]:
    """Walls stand on the outer limits."""
    between = np.minimum(runoff[:-1], runoff[1:]).clip(0.0, MAX_WIDTH_M).tolist()
    return tuple(
        Stretch(from_m=start, to_m=end, left=Verge(runoff_m=left), right=Verge(runoff_m=right))
        for start, end, (left, right) in zip(s[:-1].tolist(), s[1:].tolist(), between, strict=True)
    )


def _nearest(xyz: Floats, points: Floats) -> list[int]:
    return [int(np.argmin(((xyz - point) ** 2).sum(axis=1))) for point in points]


def _side_of(xyz: Floats, closed: bool, points: Floats) -> Hand:
    nearest = _nearest(xyz, points)
    offsets = dot(points - xyz[nearest], unit_normals(xyz[:, :2], closed)[nearest])
    return "left" if np.median(offsets) > 0 else "right"


def _pit(file: BinaryFile, xyz: Floats, lane: NDArray[Any]) -> PitLayout:
    """The lane keeps its side, its width and as much of its length as fits beside the road."""
    points = lane["position"] / UNITS_PER_METRE
    entry, exit = distances_along(xyz[:, :2])[_nearest(xyz[:-1], points[[0, -1]])]
    width = np.median(np.diff(file.floats(lane["road"], "a pit lane limit")))
    return PitLayout(
        side=_side_of(xyz, True, points[:: len(points) // 20 + 1]),
        entry_m=entry,
        exit_m=exit,
        width_m=min(width, MAX_WIDTH_M) if width >= MIN_WIDTH_M else None,
        movable=True,
    )
