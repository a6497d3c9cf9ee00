"""A line on its road as a drawing, with north up and one unit to the metre."""

from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml.ElementTree import fromstring

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_bytes
from outbrake.core.records import Floats
from outbrake.formats.lines.points import LinePoints, points_from
from outbrake.formats.lines.stations import Stations
from outbrake.track.model import points_across
from outbrake.track.road import SIDES

NAMESPACE = "http://www.w3.org/2000/svg"
DOWNWARD = np.array([1.0, -1.0])  # a drawing's y runs down the page
LONG_SIDE_PX = 1000
MARGIN = 0.03  # of the long side
ROAD_COLOUR, LINE_COLOUR, START_COLOUR = "#c9ccd1", "#d8322c", "#1c1e21"


def encode(stations: Stations) -> bytes:
    """Drawn from a corner of its own, kept as `data-origin-m`: viewers blur large coordinates."""
    track, edges = stations.track, []
    if track:
        gates = track.gates()
        edges = [points_across(gates, sign * gates[f"edge_{side}"]) for side, sign in SIDES.items()]
    everything = np.vstack([stations.xy, *edges]) * DOWNWARD
    span = np.ptp(everything, axis=0).max()
    corner = (everything.min(axis=0) - MARGIN * span).round(4)
    size = everything.max(axis=0) + MARGIN * span - corner
    width, height = (f"{pixels:.0f}" for pixels in size * LONG_SIDE_PX / size.max())
    root = Element("svg", xmlns=NAMESPACE, width=width, height=height)
    root.set("viewBox", f"0 0 {_listed(size[None])}")
    root.set("data-origin-m", _listed(corner[None] * DOWNWARD))

    def draw(tag: str, name: str, xy: Floats, fill: str = "none", stroke: str = "none") -> None:
        style = {"fill": fill, "stroke": stroke, "stroke-width": f"{span / LONG_SIDE_PX * 1.5:.3g}"}
        SubElement(root, tag, style, id=name, points=_listed(xy * DOWNWARD - corner))

    if track:
        SubElement(root, "title").text = "".join(filter(str.isprintable, track.name))
        draw("polygon", "road", np.vstack([edges[0], edges[1][::-1]]), fill=ROAD_COLOUR)
        draw("polyline", "start", np.array([edge[0] for edge in edges]), stroke=START_COLOUR)
    shape = "polygon" if stations.line.path.closed else "polyline"
    draw(shape, "line", stations.xy, stroke=LINE_COLOUR)
    indent(root)
    return (tostring(root, encoding="unicode") + "\n").encode()


def _listed(rows: Floats) -> str:
    return " ".join(f"{x:.4f},{y:.4f}" for x, y in rows.tolist())


def read_line(path: PathLike) -> LinePoints:
    content = read_bytes(path)
    try:
        root = fromstring(content)
    except (ParseError, ValueError, LookupError) as error:  # entities and encodings too
        raise OutbrakeError(f"{path}: is not plain, valid XML ({error}).") from None
    shape = root.find("*[@id='line'][@points]")
    if shape is None or "transform" in shape.attrib or "data-origin-m" not in root.attrib:
        raise OutbrakeError(
            f"{path}: is not a drawing as Outbrake writes it, with a polygon or polyline "
            "whose id is 'line', in no group and with no transform."
        )
    try:
        numbers = f"{root.get('data-origin-m')} {shape.get('points')}".replace(",", " ").split()
        rows = np.array(numbers, float).reshape(-1, 2)
    except ValueError:
        raise OutbrakeError(f"{path}: the line's points should be pairs of numbers.") from None
    return points_from(path, rows[:1] + rows[1:] * DOWNWARD, None, shape.tag.endswith("polygon"))
