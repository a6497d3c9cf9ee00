"""An animation of a chain of spring hinges settling into a racing line."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, replacing
from outbrake.line.relaxation import Chain
from outbrake.report.comparison import close_up
from outbrake.report.trackmap import INK, KERB_COLOUR, draw_track
from outbrake.track.model import Track

SIZE_IN = (11.0, 5.5)
DOTS_PER_INCH = 90
FRAME_MS, PAUSE_MS = 100, 1500


def write_animation(track: Track, chains: Iterable[Chain], path: PathLike) -> None:
    """A GIF of the whole track beside a close-up, with a frame for each state of the chain."""
    if Path(path).suffix.lower() != ".gif":
        raise OutbrakeError(f"{path}: an animation's name must end in .gif.")
    figure = Figure(SIZE_IN, DOTS_PER_INCH, layout="constrained")
    canvas = FigureCanvasAgg(figure)
    whole, corner = figure.subplots(1, 2)
    for axes in whole, corner:
        draw_track(axes, track, pale=True)
    close_up(corner, track)
    caption = whole.set_title(" ", color=INK)
    drawn = [
        *whole.plot([], [], color=KERB_COLOUR, lw=1),
        *corner.plot([], [], color=KERB_COLOUR, lw=1.5, marker="o", ms=4, mfc="white"),
    ]
    canvas.draw()  # type: ignore[no-untyped-call]
    background = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
    frames = []
    for chain in chains:
        canvas.restore_region(background)  # type: ignore[no-untyped-call]
        nodes = np.append(chain.nodes, chain.nodes[: int(track.closed)])
        caption.set_text(f"Step {chain.step:,}: bending energy {chain.energy:.4f} /m")
        for line in drawn:
            line.set_data(nodes.real, nodes.imag)
        for artist in (*drawn, caption):
            figure.draw_artist(artist)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba()))  # type: ignore[no-untyped-call]
        frames.append(picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE))
    durations = [PAUSE_MS // 2] + [FRAME_MS] * (len(frames) - 2) + [PAUSE_MS]
    with replacing(path) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )
