"""Writes a race as one HTML file that needs no server and no network."""

import base64
import json
import re
from pathlib import Path
from typing import BinaryIO

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, replacing
from outbrake.race.results import RaceResult
from outbrake.report.describe import describe_race
from outbrake.report.packing import PackedChannel, packed_channels

WEB_FOLDER = Path(__file__).parent / "web"
STYLE_LINK = '<link rel="stylesheet" href="style.css" />'
DATA_MARK = "<!-- race data -->"


def write_replay(result: RaceResult, path: PathLike) -> None:
    """Write the replay page of a recorded race."""
    if not len(result.frames):
        raise OutbrakeError(f"{path}: the race has no frames to replay. Run it with recording on.")
    style = f"<style>\n{_web_file('style.css')}</style>"
    page = _web_file("replay.html").replace(STYLE_LINK, style + _import_map())
    before_data, after_data = page.split(DATA_MARK)
    with replacing(path) as file:
        file.write(before_data.encode())
        file.write(_race_element(result).encode())
        for channel in packed_channels(result.frames, result.results[0].length_m):
            _write_channel(file, channel)
        file.write(after_data.encode())


def _web_file(name: str) -> str:
    return (WEB_FOLDER / name).read_text(encoding="utf-8")


def _import_map() -> str:
    """Every module as a data: URL. Those have no folder, so `./a.js` becomes `outbrake/a.js`."""
    imports = {}
    for module in sorted(WEB_FOLDER.glob("*.js")):
        source = re.sub(r'\bfrom "\./', 'from "outbrake/', _web_file(module.name))
        encoded = base64.b64encode(source.encode()).decode()
        imports[f"outbrake/{module.name}"] = f"data:text/javascript;base64,{encoded}"
    return f'<script type="importmap">{json.dumps({"imports": imports})}</script>'


def _race_element(result: RaceResult) -> str:
    text = json.dumps(describe_race(result), separators=(",", ":"), allow_nan=False)
    inert = text.replace("<", r"\u003c")  # so that no name can end the element or open a comment
    return f'<script type="application/json" id="race">{inert}</script>\n'


def _write_channel(file: BinaryIO, channel: PackedChannel) -> None:
    file.write(
        f'<script type="application/octet-stream" data-channel="{channel.name}"'
        f' data-step="{channel.coding.step}" data-differences="{channel.coding.differences}"'
        f' data-bytes="{channel.bytes_each}">'.encode()
    )
    file.write(base64.b64encode(channel.deflated))
    file.write(b"</script>\n")
