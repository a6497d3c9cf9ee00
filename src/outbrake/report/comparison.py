"""A picture of several lines on one track: where each runs, where it loses time, and its laps."""

import numpy as np
from matplotlib.axes import Axes

from outbrake.core.files import PathLike
from outbrake.core.records import Floats
from outbrake.line.model import Line
from outbrake.report.plots import as_plain_text, label_distance, saved_figure
from outbrake.report.trackmap import INK, draw_track
from outbrake.track.model import Track
from outbrake.tuning.compare import Comparison

CLOSE_UP_WIDTHS = 7.0  # road widths from the middle of a close-up to its sides
LOSS_HEADROOM = 2.5  # times the median line's loss; the shortest path runs off the top


def plot_comparison(comparison: Comparison, path: PathLike) -> None:
    track, lines = comparison.track, comparison.lines
    title = f"{as_plain_text(track.name)}: lines for the {as_plain_text(comparison.car_name)}"
    colours = {line.method: f"C{index}" for index, line in enumerate(lines)}
    with saved_figure(path, title, height_in=12, width_in=12) as figure:
        axes = figure.subplot_mosaic(
            [["map", "corner"], ["loss", "loss"], ["laps", "cost"]], height_ratios=[5, 2.2, 2.8]
        )
        for name, thickness in ("map", 0.6), ("corner", 1.3):
            draw_track(axes[name], track, pale=True)
            for line in lines:
                rows = np.arange(len(line.speed_mps) + track.closed) % len(line.speed_mps)
                points = line.path.x_m[rows], line.path.y_m[rows]
                axes[name].plot(*points, color=colours[line.method], lw=thickness, zorder=6)
        close_up(axes["corner"], track)
        _draw_losses(axes["loss"], comparison, colours)
        _draw_laps(axes["laps"], comparison, colours)
        costs_s = [line.solve_time_s for line in lines]
        bars = axes["cost"].barh(list(colours), costs_s, color=list(colours.values()))
        axes["cost"].bar_label(bars, fmt="%.2f", padding=3)
        axes["cost"].set(xlabel="Time to compute (s)", ylim=axes["laps"].get_ylim(), xmargin=0.12)


def close_up(axes: Axes, track: Track) -> None:
    """Zoom a map in on the corner that turns furthest for its radius."""
    gates = track.gates()
    corner = max(track.corners, key=lambda one: one.angle_deg / one.radius_m, default=None)
    x, y = (np.interp(corner.apex_m if corner else 0.0, gates["s"], gates[axis]) for axis in "xy")
    reach_m = CLOSE_UP_WIDTHS * track.width_m
    axes.set_adjustable("box")
    axes.set(xlim=(x - reach_m, x + reach_m), ylim=(y - reach_m, y + reach_m))
    axes.set_title(f"Corner {corner.number}" if corner else "The start")


def _draw_losses(axes: Axes, comparison: Comparison, colours: dict[str, str]) -> None:
    best = min(comparison.lines, key=lambda line: line.lap_time_s)
    s_m = np.maximum.accumulate(best.path.track_s_m)
    losses_s = [_times_s(line, s_m) - _times_s(best, s_m) for line in comparison.lines]
    for line, loss_s in zip(comparison.lines, losses_s, strict=True):
        axes.plot(s_m, loss_s, color=colours[line.method], lw=1.2, label=line.method)
    axes.set_ylim(top=min(np.max(losses_s), LOSS_HEADROOM * np.median(np.max(losses_s, 1))) + 0.05)
    axes.set_ylim(bottom=np.min(losses_s) - 0.05)
    axes.legend(ncols=2, frameon=False, loc="upper left")
    label_distance(axes, comparison.track, f"Planned loss to {best.method} (s)")


def _times_s(line: Line, s_m: Floats) -> Floats:
    """When the plan reaches each distance along the track."""
    path, speeds = line.path, line.speed_mps
    steps_s = 2 * path.step_m * np.sqrt(1 + path.climb[1:] ** 2) / (speeds[1:] + speeds[:-1])
    along_m = np.maximum.accumulate(path.track_s_m)
    return np.asarray(np.interp(s_m, along_m, np.append(0.0, steps_s.cumsum())))


def _draw_laps(axes: Axes, comparison: Comparison, colours: dict[str, str]) -> None:
    for entry in comparison.entries:
        if entry.line is None:
            continue
        laps_s, colour = [entry.line.lap_time_s, entry.driven_lap_s], colours[entry.method]
        axes.plot(
            entry.line.lap_time_s, entry.method, "o", color=colour, mfc="white", ms=8, mew=1.6
        )
        if entry.driven_lap_s:
            axes.plot(entry.driven_lap_s, entry.method, "o", color=colour, ms=5)
        label = " / ".join(f"{lap_s:.2f}" for lap_s in filter(None, laps_s))
        place = max(filter(None, laps_s)), entry.method
        axes.annotate(label, place, (9, 0), textcoords="offset points", va="center", color=INK)
    axes.set(xlabel="Lap (s): planned (ring) / driven (dot)", ylim=(len(colours) - 0.5, -0.5))
    first, last = axes.get_xlim()
    axes.set_xlim(first, last + 0.25 * (last - first))
    axes.grid(axis="x")
