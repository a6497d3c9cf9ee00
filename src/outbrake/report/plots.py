"""Pictures of a track, a racing line and a race, as PNG, SVG or PDF files."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, replacing
from outbrake.line.model import Line
from outbrake.race.results import CarResult, RaceResult
from outbrake.report.trackmap import INK, draw_track
from outbrake.track.model import Track

FORMATS = ("png", "svg", "pdf")
DOTS_PER_INCH = 140
KPH_PER_MPS = 3.6
MAX_NAME_CHARACTERS = 40
MAX_MARKED_LAPS = 15


def plot_track(track: Track, path: PathLike) -> None:
    """A map with surfaces, kerbs, walls and corner numbers, and the height profile of any hills."""
    gates = track.gates()
    kind = "loop" if track.closed else "stage"
    title = (
        f"{as_plain_text(track.name)}: {track.length_m:,.0f} m {kind}, {len(track.corners)} corners"
    )
    with saved_figure(path, title, height_in=8.5) as figure:
        if np.ptp(gates["z"]) == 0:
            draw_track(figure.subplots(), track)
            return
        above, below = figure.subplots(2, height_ratios=[5, 1])
        draw_track(above, track)
        below.fill_between(gates["s"], gates["z"], gates["z"].min(), color="#4f8a3f", alpha=0.25)
        below.plot(gates["s"], gates["z"], color=INK)
        label_distance(below, track, "Height (m)")


def plot_line(track: Track, line: Line, path: PathLike) -> None:
    """The line on the map, coloured by speed, above its speed against distance."""
    title = f"{as_plain_text(track.name)}: {line.method} line, {line.lap_time_s:.3f} s"
    speeds_kph = line.speed_mps * KPH_PER_MPS
    points = np.column_stack([line.path.x_m, line.path.y_m])
    segments = np.stack([points, np.roll(points, -1, axis=0)], axis=1)
    count = len(points) if line.path.closed else len(points) - 1
    with saved_figure(path, title, height_in=9.5) as figure:
        above, below = figure.subplots(2, height_ratios=[3, 1])
        draw_track(above, track, pale=True)
        coloured = LineCollection(
            list(segments[:count]), array=speeds_kph[:count], cmap="turbo", lw=2, zorder=6
        )
        coloured.set_capstyle("round")
        above.add_collection(coloured)
        figure.colorbar(coloured, above.inset_axes((1.015, 0.15, 0.02, 0.7)), label="Speed (km/h)")
        # A loop's first station is on the start line, which it may count as a whole lap.
        distances_m = np.concatenate([[0.0], line.path.track_s_m[1:]])
        below.plot(distances_m, speeds_kph, color=INK)
        below.set_ylim(0, 1.08 * speeds_kph.max())
        label_distance(below, track, "Speed (km/h)")


def plot_race(result: RaceResult, path: PathLike) -> None:
    """Each car's place at the end of every lap, beside its lap times."""
    laps = "1 lap" if result.laps == 1 else f"{result.laps} laps"
    title = f"{as_plain_text(result.track.name)}: {as_plain_text(result.car_name)}, {laps}"
    with saved_figure(
        path, title, width_in=12, height_in=max(5, 0.2 * len(result.results) + 2)
    ) as figure:
        places, lap_times = figure.subplots(1, 2, width_ratios=[3, 2])
        _draw_places(places, result)
        _draw_lap_times(lap_times, result)


def places_by_lap(results: tuple[CarResult, ...]) -> dict[int, list[int]]:
    """For each car's number: its grid slot, then its place as it ended each of its laps."""
    places = {car.car: [car.grid] for car in results}
    for lap in range(1, max(len(car.lap_times_s) for car in results) + 1):
        ends = [(sum(car.lap_times_s[:lap]), car) for car in results if len(car.lap_times_s) >= lap]
        for place, (_, car) in enumerate(sorted(ends, key=lambda end: end[0]), start=1):
            places[car.car].append(place)
    return places


def _draw_places(axes: Axes, result: RaceResult) -> None:
    places = places_by_lap(result.results)
    marker = "o" if result.laps <= MAX_MARKED_LAPS else ""
    for car in result.results:
        axes.plot(places[car.car], color=car.colour, marker=marker, ms=5, mec=INK, mew=0.4, lw=2)
    rows = range(1, len(result.results) + 1)
    axes.set(xlabel="Lap (0 is the grid)", ylabel="Place", yticks=rows)
    axes.set(xlim=(-0.03 * result.laps, 1.03 * result.laps), ylim=(rows.stop - 0.4, 0.4))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    names = [
        f"#{car.car} {as_plain_text(car.driver)}{'' if car.finished else ' (DNF)'}"
        for car in result.results
    ]
    axes.secondary_yaxis("right").set_ticks(rows, names, size=8)


def _draw_lap_times(axes: Axes, result: RaceResult) -> None:
    for car in result.results:
        laps = range(1, len(car.lap_times_s) + 1)
        axes.plot(laps, car.lap_times_s, color=car.colour, marker="o", ms=4, mec=INK, mew=0.4, lw=1)
    axes.axhline(result.reference_lap_s, color=INK, ls="--", lw=1, label="Reference lap")
    axes.set(xlabel="Lap", ylabel="Lap time (s)", xlim=(0.5, result.laps + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(axis="y")
    axes.legend(frameon=False)


def label_distance(axes: Axes, track: Track, quantity: str) -> None:
    axes.set(xlabel="Distance from the start line (m)", ylabel=quantity, xlim=(0, track.length_m))
    axes.grid(axis="y")
    for corner in track.corners:
        axes.axvline(corner.apex_m, color=INK, lw=0.4, alpha=0.3)
    corners = axes.secondary_xaxis("top")
    corners.set_ticks([c.apex_m for c in track.corners], [str(c.number) for c in track.corners])
    corners.tick_params(labelsize=7, length=0)


@contextlib.contextmanager
def saved_figure(
    path: PathLike, title: str, height_in: float, width_in: float = 10
) -> Iterator[Figure]:
    """A figure that is saved to `path` once it has been drawn on."""
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        raise OutbrakeError(f"{path}: a plot's name must end in .png, .svg or .pdf.")
    plain_text = matplotlib.rc_context(  # so that a `$` in a name is not read as mathematics
        {"text.parse_math": False, "text.usetex": False, "grid.alpha": 0.4, "font.size": 9}
    )
    with plain_text, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        figure.suptitle(title, size=14, weight="bold", color=INK)
        yield figure
        with replacing(path) as file:
            figure.savefig(file, format=file_format, dpi=DOTS_PER_INCH)


def as_plain_text(name: str) -> str:
    """A name on one line, short enough to leave room for the picture."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    too_long = len(printable) > MAX_NAME_CHARACTERS
    return printable[: MAX_NAME_CHARACTERS - 1] + "…" if too_long else printable
