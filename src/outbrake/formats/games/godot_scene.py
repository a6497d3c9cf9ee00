"""Finds the one `Curve3D` in a text scene or resource of Godot 3 or 4, placed as its node is."""

import re
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_text
from outbrake.core.records import Floats
from outbrake.track.points import MAX_COORDINATE_M, MAX_POINTS

MAX_BYTES = 32_000_000
MAX_MARKS = 500_000

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|;[^\n]*+', re.DOTALL)
_HEADING = re.compile(r"^[ \t]*+\[([a-z_]++)([^\n]*)\][ \t\r]*+$", re.MULTILINE)
_ATTRIBUTE = re.compile(r'\b(\w++) *+= *+("(?:[^"\\]|\\.)*+"|[^\s]++)')


@dataclass(frozen=True, eq=False)
class Curve:
    """In Godot's axes. Handles are positions here, not offsets."""

    name: str
    controls: Floats  # [point, (in handle, out handle, position), axis]
    tilts: Floats  # rad
    closed: bool
    speeds: Floats | None  # m/s, from the metadata that Outbrake writes


@dataclass(frozen=True)
class _Block:
    path: PathLike
    line: int
    tag: str
    attributes: dict[str, str]
    body: str

    def find(self, key: str, value: str) -> re.Match[str] | None:
        return re.search(rf'(?:^|[{{,])[ \t]*+"?{key}"? *+[=:] *+{value}', self.body, re.MULTILINE)

    def numbers(self, key: str) -> Floats | None:
        found = self.find(key, r"\w++\(([^()]*+)")
        if found is None:
            return None
        if not self.body.startswith(")", found.end()):
            self.refuse(f"its {key} are cut short. Save the file from Godot again.")
        if found[1].count(",") > 9 * MAX_POINTS:
            self.refuse(f"is over the limit of {MAX_POINTS:,} points. Thin them out.")
        try:
            values = np.array(found[1].split(",") if found[1].strip() else [], float)
        except ValueError:
            values = np.array([np.nan])
        if not (np.abs(values) <= MAX_COORDINATE_M).all():
            self.refuse(f"a value in {key!r} is not a usable number. Correct it.")
        return values

    def refuse(self, problem: str) -> NoReturn:
        raise OutbrakeError(f"{self.path}, [{self.tag}] at line {self.line}: {problem}")


def read_curve(path: PathLike) -> Curve:
    blocks = _blocks(path)
    node, resource = _find_curve(path, blocks)
    points, tilts = resource.numbers("points"), resource.numbers("tilts")
    if points is None or len(points) < 18 or len(points) % 9:
        resource.refuse("the curve needs two or more points, of nine numbers each.")
    controls = points.reshape(-1, 3, 3)
    controls[:, :2] += controls[:, 2:]
    if tilts is None or len(tilts) != len(controls):
        resource.refuse(f"the curve needs a tilt for each of its {len(controls)} points.")
    for matrix in _transforms(blocks, node) if node else ():
        controls = controls @ matrix[:3].T + matrix[3]
        if np.abs(controls).max() > MAX_COORDINATE_M:
            resource.refuse("its node's transforms put the curve too far away. Check their scale.")
    speeds = resource.numbers("metadata/speed_mps")
    return Curve(
        name=node.attributes.get("name", "") if node else "",
        controls=controls,
        tilts=tilts,
        closed=resource.find("closed", "true") is not None,
        speeds=speeds if speeds is not None and len(speeds) == len(tilts) else None,
    )


def _blocks(path: PathLike) -> list[_Block]:
    def harmless(found: re.Match[str]) -> str:
        """Comments, and strings of several lines such as scripts, must not pass for headings."""
        is_plain = found[0].startswith('"') and "\n" not in found[0]
        return found[0] if is_plain else "\n" * found[0].count("\n")

    text = read_text(path)
    marks = sum(map(text.count, ('"', ";", "\n")))
    if len(text) > MAX_BYTES or marks > MAX_MARKS:
        raise OutbrakeError(
            f"{path}: is over the limit of {MAX_BYTES // 10**6} MB, or of {MAX_MARKS:,} lines and "
            "quotes. Save the curve alone as a .tres file."
        )
    before, *parts = _HEADING.split(_STRING_OR_COMMENT.sub(harmless, text))
    if not parts or parts[0] not in ("gd_scene", "gd_resource"):
        raise OutbrakeError(f"{path}: is not a Godot text scene (.tscn) or resource (.tres).")
    blocks, line = [], before.count("\n") + 1
    for tag, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        attributes = {key: value.strip('"') for key, value in _ATTRIBUTE.findall(heading)}
        blocks.append(_Block(path, line, tag, attributes, body))
        line += body.count("\n")
    return blocks


def _find_curve(path: PathLike, blocks: list[_Block]) -> tuple[_Block | None, _Block]:
    """The path node, if this is a scene, and the block that holds its curve."""
    curves = {
        (block.tag, block.attributes.get("id")): block
        for block in blocks
        if block.attributes.get("type") == "Curve3D"
    }
    found: list[tuple[_Block | None, _Block]] = []
    for block in blocks:
        link = block.tag == "node" and block.find("curve", r'(Sub|Ext)Resource\( *"?([^" )]+)')
        if link and (key := (f"{link[1].lower()}_resource", link[2])) in curves:
            found.append((block, curves[key]))
        elif block.tag == "resource" and ("gd_resource", None) in curves:
            found.append((None, block))
    if not found:
        raise OutbrakeError(f"{path}: has no Curve3D. Draw the road's centre with a Path3D node.")
    if len(found) > 1:
        names = ", ".join(node.attributes.get("name", "?") for node, _ in found if node)
        raise OutbrakeError(
            f"{path}: has {len(found)} paths ({names:.200}). "
            "Save the one that you mean as a scene of its own, or its curve as a .tres file."
        )
    node, curve = found[0]
    if curve.tag == "ext_resource":
        curve.refuse(f"the curve is kept in {curve.attributes.get('path')!r:.200}. Load that file.")
    return node, curve


def _transforms(blocks: list[_Block], node: _Block) -> list[Floats]:
    """From the node's own up to the root's: three rows of the basis, then the origin."""
    nodes = {_node_path(block): block for block in blocks if block.tag == "node"}
    matrices, block = [], nodes.pop(_node_path(node), None)
    while block and block.attributes.get("type") != "Node":  # a plain Node passes nothing down
        values = block.numbers("transform")
        if values is not None and len(values) != 12:
            block.refuse("a transform needs twelve numbers. Correct it.")
        matrices += [] if values is None else [values.reshape(4, 3)]
        is_top = block.find("top_level", "true")
        block = None if is_top else nodes.pop(block.attributes.get("parent", ""), None)
    return matrices


def _node_path(node: _Block) -> str:
    parent, name = node.attributes.get("parent"), node.attributes.get("name", "")
    return "." if parent is None else f"{parent}/{name}".removeprefix("./")
