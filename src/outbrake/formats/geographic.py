"""Tracks in degrees: GeoJSON and GPX. They are projected to metres east and north of the start."""

import json
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import ElementTree
from pyproj import Proj

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_bytes, read_text
from outbrake.core.records import Floats
from outbrake.track.between import outline_between
from outbrake.track.curves import distances_along, norm
from outbrake.track.outline import Outline
from outbrake.track.points import MAX_POINTS

MAX_BYTES = 24_000_000
MAX_LINES = 2_000
MAX_REACH_M = 500_000.0  # from the start, where the projection stretches lengths by 0.3%
JOIN_M = 1.0  # ends this near belong to one road
EDGE_NAMES = (("left", "right"), ("inner", "outer"))
NESTING = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}


def projected(degrees: Floats, source: PathLike, origin: Floats | None = None) -> Floats:
    """Rows of longitude, latitude and anything else, with the first two made metres."""
    for point in np.flatnonzero(~(np.abs(degrees[:, :2]) <= (360, 90)).all(axis=1))[:1]:
        raise OutbrakeError(
            f"{source}, point {point + 1}: is not a longitude and a latitude in degrees. "
            "Save it in WGS 84, or as a CSV of x_m and y_m."
        )
    longitude, latitude = (np.median(degrees, axis=0) if origin is None else origin)[:2]
    to_metres = Proj(proj="tmerc", lon_0=longitude, lat_0=latitude, ellps="WGS84")
    xy = np.column_stack(to_metres(degrees[:, 0], degrees[:, 1]))
    for point in np.flatnonzero(~(norm(xy) < MAX_REACH_M))[:1]:
        problem = f"is over {MAX_REACH_M / 1000:.0f} km from the rest. Remove it."
        raise OutbrakeError(f"{source}, point {point + 1}: {problem}")
    return np.column_stack([xy - (xy[0] if origin is None else 0), degrees[:, 2:]])


def read_gpx(path: PathLike) -> Outline:
    """The longest track, with its segments joined; or else a route, or the waypoints."""
    content = read_bytes(path)
    _require_size(path, len(content))
    _require_count(path, max(content.count(b"lat="), 2))  # known without parsing, which is slow
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ParseError, LookupError, ValueError) as error:
        raise OutbrakeError(f"{path}: is not valid GPX ({error}). Export it again.") from None
    runs = [track.findall("{*}trkseg/{*}trkpt") for track in root.iterfind("{*}trk")]
    runs = runs if any(runs) else [route.findall("{*}rtept") for route in root.iterfind("{*}rte")]
    points = max(runs, key=len, default=[]) or root.findall("{*}wpt")
    _require_count(path, len(points))
    rows = np.array([_fix(path, number, point) for number, point in enumerate(points, 1)])
    unfixed = ~rows[:, :2].any(axis=1)  # receivers log 0°, 0° until they know where they are
    if np.abs(np.median(rows[:, :2], axis=0)).max() > 1:
        rows = rows[~unfixed]
    name = root.findtext("{*}trk/{*}name") if len(runs) == 1 else None
    return _trace(rows, name, path)


def _fix(path: PathLike, number: int, point: Element) -> tuple[float, float, float]:
    try:
        height = float((point.findtext("{*}ele") or "").strip() or "nan")
        return float(point.get("lon", "")), float(point.get("lat", "")), height
    except ValueError:
        problem = "its lat, lon or ele is not a number. Correct it."
        raise OutbrakeError(f"{path}, point {number}: {problem}") from None


def read_geojson(path: PathLike) -> Outline:
    """Two edges, if they are named so or are a polygon's rings; or else the longest line."""
    text = read_text(path)
    _require_size(path, len(text))
    if text.count("[") > MAX_POINTS + 3 * MAX_LINES:  # known without parsing, which is slow
        _require_count(path, text.count("["))
    try:
        features = [_feature(*found) for found in _geometries(json.loads(text), {})]
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg}). Correct it."
        raise OutbrakeError(f"{path}, line {error.lineno}: {problem}") from None
    except (RecursionError, TypeError, ValueError, OverflowError):
        problem = "is not GeoJSON with [longitude, latitude] coordinates. Export it again."
        raise OutbrakeError(f"{path}: {problem}") from None
    lines = [line for _, _, own in features for line in own]
    if not 0 < len(lines) <= MAX_LINES:
        problem = f"has {len(lines):,} lines. Expected GeoJSON with 1 to {MAX_LINES:,} LineStrings."
        raise OutbrakeError(f"{path}: {problem}")
    _require_count(path, sum(map(len, lines)))
    if edges := _edges(features):
        left, right = (np.nan_to_num(projected(edge, path, edges[0][0])) for edge in edges)
        return outline_between(left, right, str(path))
    names = {name for _, name, _ in features}
    return _trace(_longest_chain(lines, path), names.pop() if len(names) == 1 else None, path)


Feature = tuple[str, str, list[Floats]]  # its type, its name and its lines


def _geometries(node: Any, properties: Any) -> list[tuple[dict[str, Any], Any]]:
    if not isinstance(node, dict):
        return []
    if node.get("type") in NESTING:
        return [(node, properties)]
    children = node.get("features") or node.get("geometries") or [node.get("geometry")]
    properties = node.get("properties") or properties
    return [found for child in children for found in _geometries(child, properties)]


def _feature(geometry: dict[str, Any], properties: Any) -> Feature:
    lines: list[Any] = [geometry.get("coordinates")]
    for _ in range(NESTING[geometry["type"]]):
        lines = [line for group in lines for line in group]
    named = {str(key).lower(): value for key, value in dict(properties).items()}
    rows = [np.array([(x, y, *z, np.nan)[:3] for x, y, *z in line], float) for line in lines]
    name = str(named.get("side") or named.get("name") or "")
    return geometry["type"], name, [line for line in rows if len(line) > 1]


def _edges(features: list[Feature]) -> list[Floats]:
    for sides in EDGE_NAMES:
        found = [
            [line for _, name, own in features if side in name.lower().split() for line in own]
            for side in sides
        ]
        if all(len(lines) == 1 for lines in found) and found[0][0] is not found[1][0]:
            return [lines[0] for lines in found]
    kind, _, rings = features[0]
    return rings if len(features) == 1 and "Polygon" in kind and len(rings) == 2 else []


def _longest_chain(lines: list[Floats], path: PathLike) -> Floats:
    """The longest line, with the lines that carry on from its ends, as maps cut roads up."""
    flat = np.split(projected(np.vstack(lines), path), np.cumsum([len(one) for one in lines])[:-1])
    ends = np.array([line[[0, -1]] for line in flat])
    first = int(np.argmax([distances_along(line)[-1] for line in flat]))
    chain, tips = [(first, 1)], ends[first].copy()
    unused = np.arange(len(lines)) != first
    for tip in 1, 0:
        while norm(tips[0] - tips[1]) > JOIN_M:
            meeting = np.argwhere((norm(ends - tips[tip]) < JOIN_M) & unused[:, None])
            if len(meeting) > 1:
                problem = "its lines fork. Keep only those of one lap."
                raise OutbrakeError(f"{path}: {problem}")
            if len(meeting) == 0:
                break
            line, end = meeting[0]
            chain.insert(len(chain) * tip, (line, -1 if end == tip else 1))
            tips[tip], unused[line] = ends[line, 1 - end], False
    if norm(tips[0] - tips[1]) <= JOIN_M:  # a loop starts with its first line in the file
        start = chain.index(min(chain))
        chain = chain[start:] + chain[:start]
    return np.vstack([lines[line][::way] for line, way in chain])


def _require_size(path: PathLike, size: int) -> None:
    if size > MAX_BYTES:
        raise OutbrakeError(f"{path}: is over the limit of {MAX_BYTES // 10**6} MB. Thin it out.")


def _require_count(path: PathLike, count: int) -> None:
    if not 2 <= count <= MAX_POINTS:
        raise OutbrakeError(f"{path}: has {count:,} points. A track needs 2 to {MAX_POINTS:,}.")


def _trace(degrees: Floats, name: str | None, path: PathLike) -> Outline:
    rows = projected(degrees, path)
    return Outline(
        xy=rows[:, :2],
        width_left=np.nan,
        width_right=np.nan,
        name=(name or "").strip()[:100] or Path(path).stem,
        height=rows[:, 2],
        recorded=True,
        source=str(path),
    )
