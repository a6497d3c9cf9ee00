"""ROS occupancy maps: the ring of free space in an image is the road."""

import io
import os
import warnings
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import contourpy
import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from pydantic import ConfigDict, Field

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import read_bytes
from outbrake.core.records import Floats
from outbrake.core.settings import Settings, validated
from outbrake.track.between import outline_between
from outbrake.track.curves import (
    blurred_rows,
    cross,
    distances_along,
    dot,
    norm,
    rows_at,
    started_at,
)
from outbrake.track.outline import Outline, Post
from outbrake.track.points import MAX_COORDINATE_M

MAX_PIXELS = 40_000_000
MAX_BOUNDARY_PIXELS = 400_000  # where free meets not free; a photograph has more
UNKNOWN_GREY = 205
IMAGE_FORMATS = ("PNG", "PPM", "BMP", "JPEG")

# In pixels.
WALL_GAPS = (0, 1, 2, 4)  # half of the gaps in a wall that are closed, until a ring is found
STAIRCASE = 1.5  # along an edge, over which the pixels' steps are smoothed
TOLERANCE = 0.35  # by which an edge may move to spare a vertex
SPECK_AREA = 3.0  # smaller things on the road are sensor noise
MIN_WIDTH = 3.0
MIN_OUTLINE_POINTS = 40

# In road widths.
CRANNY = 0.25  # the radius of the disc that must fit wherever the road goes
MAX_OBSTACLE_RADIUS = 0.75
MIN_INFIELD = 0.1  # of the ring's length: less, and it is a room with a pillar

MAX_BORDER_SHARE = 0.25  # of a ring's outer edge; with more it is the ground round the track
ALONG_X = np.cos(np.radians(10))  # a robot that made the map set off from the origin along +x
MAX_OBSTACLES = 1_000


class MapFile(Settings):
    model_config = ConfigDict(extra="ignore")

    image: str
    resolution: float = Field(ge=1e-4, le=100)  # m per pixel
    origin: list[float] = Field(default=[0, 0, 0], min_length=2, max_length=3)  # x, y, yaw
    negate: bool = False
    free_thresh: float = Field(default=0.196, gt=0, le=1)


def read_map(path: Path, document: dict[str, Any], image: Path | None) -> Outline:
    file = validated(MapFile, document, path)
    if max(map(abs, file.origin)) > MAX_COORDINATE_M:
        raise OutbrakeError(f"{path}: origin is over the limit of {MAX_COORDINATE_M:,.0f} m.")
    image = image or image_of(path, file.image)
    road = _road(_free_pixels(image, file), image)
    width = _width(road) * file.resolution
    road = shapely.transform(road, lambda pixels: _in_metres(pixels, file))
    infield, *things = _holes(road)
    left, right = _directed(road.exterior, infield.exterior, width)
    outline = outline_between(left, right, str(image), closed=True)
    things = [thing for thing in things if thing.area > SPECK_AREA * file.resolution**2]
    if len(things) > MAX_OBSTACLES:
        raise OutbrakeError(f"{image}: has over {MAX_OBSTACLES:,} obstacles. Clean the road up.")
    return replace(outline, obstacles=tuple(_post(thing, outline, width) for thing in things))


def image_of(path: Path, name: str) -> Path:
    """Only in the YAML file's own folder or below: mapping tools save their own machine's path."""
    given, folder = PureWindowsPath(name), path.parent
    within = not given.anchor and ".." not in given.parts
    image = folder.joinpath(*given.parts) if within else folder / given.name
    if not os.path.isfile(image):  # noqa: PTH113 (Path's methods raise on overlong names)
        raise OutbrakeError(f"{path}: its image {given.name!r:.80} is missing. Put it beside it.")
    return image


def _free_pixels(path: Path, file: MapFile) -> NDArray[np.bool_]:
    """Rows from the bottom up."""
    too_large = OutbrakeError(f"{path}: is over the limit of {MAX_PIXELS:,} pixels. Shrink it.")
    content = io.BytesIO(read_bytes(path))
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(content, formats=IMAGE_FORMATS)
        grey = _grey(image) if image.width * image.height <= MAX_PIXELS else None
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise OutbrakeError(f"{path}: is damaged, or not a PNG or PGM. Save it again.") from None
    if grey is None:
        raise too_large
    occupancy = np.arange(256) / 255 if file.negate else 1 - np.arange(256) / 255
    # Newer tools save free_thresh 0.25, which would count their own grey for unknown as free.
    free = (occupancy < file.free_thresh) & (np.arange(256) != UNKNOWN_GREY)
    return np.asarray(free[grey[::-1]])


def _grey(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith("I"):  # 16 bits
        return np.asarray(np.asarray(image) >> 8, np.uint8)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    grey, alpha = np.moveaxis(np.asarray(image.convert("LA")), 2, 0)
    return np.where(alpha < 128, np.uint8(UNKNOWN_GREY), grey)


def _road(free: NDArray[np.bool_], path: Path) -> shapely.Polygon:
    """The ring, in pixels, without the crannies that stray laser beams leave."""
    changes = np.count_nonzero(free[1:] != free[:-1]) + np.count_nonzero(
        free[:, 1:] != free[:, :-1]
    )
    if changes > MAX_BOUNDARY_PIXELS:
        problem = f"has over the limit of {MAX_BOUNDARY_PIXELS:,} pixels of wall edge."
        raise OutbrakeError(f"{path}: {problem} Clean it up, or shrink it.")
    regions, frame = _regions(free), shapely.box(0, 0, *free.shape[::-1]).exterior
    for gap in WALL_GAPS:
        parts = shapely.get_parts(shapely.buffer(regions, -gap, quad_segs=2)) if gap else regions
        if ring := _best_ring(parts, frame.buffer(gap + 1)):
            break
    else:
        raise OutbrakeError(
            f"{path}: has no ring of free space between two closed walls. Close any gap in them, "
            "and check negate and free_thresh."
        )
    infield, *things = _holes(ring)
    ring = shapely.Polygon(ring.exterior, [infield.exterior])
    radius = CRANNY * _width(ring)
    for opening in radius, radius / 4, 0.0:  # a road that is pinched must stay whole
        parts = shapely.get_parts(ring.buffer(-opening, quad_segs=4))
        if core := _best_ring(parts, shapely.Polygon()):
            ring = _regrown(core, opening, gap, ring)
            break
    kept = [thing.buffer(-gap) for thing in things if ring.contains(thing)]
    holes = [thing.exterior for thing in shapely.get_parts(kept) if not thing.is_empty]
    return shapely.Polygon(ring.exterior, [_holes(ring)[0].exterior, *holes])


def _regions(free: NDArray[np.bool_]) -> NDArray[np.object_]:
    """Every connected patch of free pixels that is large enough to hold a road."""
    padded = np.pad(free, 1).view(np.uint8)
    tracer = contourpy.contour_generator(z=padded, fill_type="OuterOffset")
    # Just over a half, so that a wall drawn as a diagonal of single pixels holds.
    filled: Any = tracer.filled(0.501, 2)
    regions = []
    for own, cuts in zip(*filled, strict=True):
        if len(own) > MIN_OUTLINE_POINTS:
            outer, *holes = (
                blurred_rows(ring, STAIRCASE, True) if len(ring) > MIN_OUTLINE_POINTS else ring
                for ring in np.split(own - 0.5, cuts[1:-1])
            )
            regions.append(shapely.Polygon(outer, holes))
    return np.asarray(shapely.simplify(np.array(regions, object), TOLERANCE))


def _holes(region: shapely.Polygon) -> list[shapely.Polygon]:
    """Longest first."""
    return sorted(map(shapely.Polygon, region.interiors), key=lambda hole: -hole.length)


def _width(ring: shapely.Polygon) -> float:
    return float(2 * ring.area / (ring.exterior.length + _holes(ring)[0].length))


def _best_ring(regions: NDArray[np.object_], border: shapely.Polygon) -> shapely.Polygon | None:
    """The one with most free space round a long hole: not the gap in a wall drawn double."""
    rings = [
        region
        for region in regions
        if len(region.interiors)
        and _holes(region)[0].length > MIN_INFIELD * region.exterior.length
        and _width(region) > MIN_WIDTH * (not border.is_empty)
        and border.intersection(region.exterior).length < MAX_BORDER_SHARE * region.exterior.length
    ]
    return max(rings, key=lambda ring: ring.area, default=None)


def _regrown(
    core: shapely.Polygon, opening: float, gap: int, ring: shapely.Polygon
) -> shapely.Polygon:
    """Each edge is grown back by itself, so that a thin wall between two roads survives."""
    outer = shapely.Polygon(core.exterior).buffer(opening + gap, quad_segs=4)
    inner = max(shapely.get_parts(_holes(core)[0].buffer(-opening - gap)), key=shapely.area)
    inner = _holes(ring)[0] if inner.is_empty else inner
    return shapely.Polygon(outer.exterior, [inner.exterior])


def _in_metres(pixels: Floats, file: MapFile) -> Floats:
    x, y, yaw = (*file.origin, 0.0)[:3]
    points = complex(x, y) + file.resolution * np.exp(1j * yaw) * (pixels @ [1, 1j])
    return np.column_stack([points.real, points.imag])


def _directed(outer: shapely.LinearRing, inner: shapely.LinearRing, width: float) -> list[Floats]:
    """Left and right edges from beside the map's origin. Clockwise, but see ALONG_X."""
    rings = [ring.reverse() if ring.is_ccw else ring for ring in (outer, inner)]
    origin = shapely.Point(0, 0)
    start = rings[0].project(origin)
    behind, ahead = (rings[0].interpolate((start + way) % outer.length) for way in (-width, width))
    on_road = max(ring.distance(origin) for ring in rings) < 1.5 * width
    if on_road and behind.x - ahead.x > ALONG_X * behind.distance(ahead):
        rings = [ring.reverse() for ring in rings[::-1]]
    left, right = (shapely.get_coordinates(ring) for ring in rings)
    return [started_at(left, rings[0].project(origin)), right]


def _post(thing: shapely.Polygon, outline: Outline, width: float) -> Post:
    disc, radius = shapely.minimum_bounding_circle(thing), shapely.minimum_bounding_radius(thing)
    point = shapely.get_coordinates(disc.centroid)[0]
    if radius > MAX_OBSTACLE_RADIUS * width:
        problem = f"the road forks near x = {point[0]:.1f}, y = {point[1]:.1f}. Wall off one way."
        raise OutbrakeError(f"{outline.source}: {problem}")
    xy, heading = np.asarray(outline.xy, float), np.asarray(outline.across, float)
    across = np.column_stack([np.cos(heading), np.sin(heading)])
    past = cross(point - xy, across)  # the gate that it has just passed is followed by one ahead
    passed = (past[:-1] >= 0) & (past[1:] < 0)
    gate = int(np.argmin(norm(point - xy[:-1]) + 2 * width * ~passed))
    index = np.array([gate + passed[gate] * past[gate] / (past[gate] - past[gate + 1] or 1)])
    offset = dot(point - rows_at(xy, index), rows_at(across, index))[0]
    at_m = np.interp(index, range(len(xy)), distances_along(xy))[0]
    return Post(at_m=at_m, offset_m=offset, radius_m=radius)
