"""Tracks in YAML: Formula Student cone maps with their boundary lists, and ROS occupancy maps."""

import contextlib
import pkgutil
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_text
from outbrake.core.records import Floats
from outbrake.track.between import outline_between
from outbrake.track.outline import Outline

MAX_BYTES = 1_000_000
MAX_DEPTH = 8
MAX_NEIGHBOURS = 50  # files looked at to find the one that describes an image
SUFFIXES = (".yaml", ".yml")
PARTNERS = {"boundaries": ("cone_map", "cones"), "cone_map|cones": ("boundaries",)}

Document = dict[str, Any]  # every value in it is text, a list or a mapping


def read_yaml_track(path: PathLike, other: PathLike | None = None) -> Outline:
    files = {Path(one): _document(one) for one in filter(None, (path, other))}
    path = Path(path)
    if other is None and "image" in files[path]:
        return _occupancy_map(path, files[path])
    if other is None and not _is_whole(files[path]):
        partner = _partner(path)
        files[partner] = _document(partner)
    lists = [name for name, document in files.items() if {"left", "right"} <= document.keys()]
    if len(lists) != 1:
        problem = "expected one file of cones, and one with the lists left and right."
        raise OutbrakeError(f"{', '.join(map(str, files))}: {problem}")
    boundaries = files.pop(lists[0])
    map_path, cones = next(iter(files.items()), (lists[0], boundaries.get("cones")))
    left, right = (_edge(lists[0], boundaries, side, map_path, cones) for side in ("left", "right"))
    return replace(outline_between(left, right, str(lists[0])), name=map_path.stem)


def read_map_image(image: PathLike) -> Outline:
    """An occupancy map, given its image. The YAML file beside it holds the scale."""
    image = Path(image)
    for path in filter(Path.is_file, map(image.with_suffix, SUFFIXES)):
        return _occupancy_map(path, _document(path), image)
    beside = sorted(path for path in image.parent.glob("*.y*ml") if path.is_file())
    for path in beside[:MAX_NEIGHBOURS]:
        with contextlib.suppress(OutbrakeError):  # it may be any other program's
            if image.name not in read_text(path) or "image" not in _document(path):
                continue
            break
    else:
        raise OutbrakeError(
            f"{image}: has no scale. Put the map's YAML file, with its image, resolution and "
            f"origin, beside it as {image.stem}.yaml."
        )
    return _occupancy_map(path, _document(path), image)


def map_image(path: Path) -> Path | None:
    """The image that this file describes, if it is an occupancy map's."""
    if not isinstance(name := _document(path).get("image"), str):
        return None
    image: Path = pkgutil.resolve_name("outbrake.formats.occupancy:image_of")(path, name)
    return image


def _occupancy_map(path: Path, document: Document, image: Path | None = None) -> Outline:
    read = pkgutil.resolve_name("outbrake.formats.occupancy:read_map")  # slow to import
    outline: Outline = read(path, document, image)
    return outline


def _document(path: PathLike) -> Document:
    text = read_text(path)
    if len(text) > MAX_BYTES:
        raise OutbrakeError(f"{path}: is over the limit of {MAX_BYTES // 10**6} MB for YAML.")
    try:
        _require_plain(path, text)
        document = yaml.load(text, yaml.CBaseLoader)  # builds only text, lists and mappings
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        reason = getattr(error, "problem", "it has a control character")
        raise OutbrakeError(f"{path}{place}: is not valid YAML ({reason}). Correct it.") from None
    if not isinstance(document, dict):
        raise OutbrakeError(f"{path}: is not a cone map, its boundaries or an occupancy map.")
    return {key.lower(): value for key, value in document.items()}


def _require_plain(path: PathLike, text: str) -> None:
    """Deep nesting would overflow the parser's stack, and aliases can multiply without bound."""
    depth = 0
    event: Any
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            problem = "has an alias, or is nested too deeply. Write the values out plainly."
            raise OutbrakeError(f"{path}, line {event.start_mark.line + 1}: {problem}")


def _is_whole(document: Document) -> bool:
    """Whether the boundaries come with their cones, or are lists of points themselves."""
    left = document.get("left")
    return isinstance(left, list) and ("cones" in document or list in map(type, left))


def _partner(path: Path) -> Path:
    for word, others in PARTNERS.items():
        for other in others:
            partner = path.with_name(re.sub(word, other, path.name, flags=re.IGNORECASE))
            if partner != path and partner.is_file():
                return partner
    raise OutbrakeError(
        f"{path}: is not a whole track. A cone map and its boundary lists go together: give both "
        "files, or name them as cone_map_1.yaml and boundaries_1.yaml. An occupancy map needs "
        "the key image."
    )


def _edge(path: Path, boundaries: Document, side: str, map_path: Path, cones: Any) -> Floats:
    if not isinstance(boundaries[side], list):
        raise OutbrakeError(f"{path}: {side} must be a list of cone ids, in driving order.")
    points = []
    for number, entry in enumerate(boundaries[side], 1):
        place, given = f"{path}: point {number} of {side}", entry
        if isinstance(entry, str):
            if not isinstance(cones, dict) or entry.lower() not in cones:
                problem = f"is cone {entry!r:.40}, which is not in {map_path}"
                raise OutbrakeError(f"{place} {problem}. Check that they are of one track.")
            place, given = f"{map_path}: cone {entry:.40}", cones[entry.lower()]
        try:
            x, y, *_ = np.asarray_chkfinite(given, float).reshape(-1).tolist()
        except (TypeError, ValueError):
            raise OutbrakeError(f"{place} is not [x, y] in metres. Correct it.") from None
        points.append((x, y))
    return np.array(points)
