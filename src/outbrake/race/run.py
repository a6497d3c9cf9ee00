"""A whole race, from a track and a car to the results."""

import colorsys
import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from outbrake.car.spec import Car
from outbrake.core.clock import CONTROL_HZ
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import new_table
from outbrake.core.settings import Settings, validated
from outbrake.formats.cars import load_car
from outbrake.formats.tracks import load_track
from outbrake.line.model import Line
from outbrake.race.calibration import calibrate
from outbrake.race.lines import raced_line
from outbrake.race.names import driver_name
from outbrake.race.recording import FRAME_RATE_HZ, Frame
from outbrake.race.results import CarResult, RaceResult
from outbrake.race.session import Preparation, Session
from outbrake.sim.world import World
from outbrake.track.grid import grid_slots
from outbrake.track.model import Track

FIELD_SPREAD = 3.0  # points of level from the best driver in a field to the worst
REACTION_RANGE_S = (0.18, 0.3)
TIME_ALLOWED = 1.5  # times the slowest driver's race alone
EXTRA_TIME_S = 120.0
MAX_FRAMES = 12_000_000  # of all cars together: about 1 GB
GOLDEN_RATIO = 0.618034  # steps round the hues that keep neighbours unlike

Report = Callable[[str, float | None], None]  # a stage of the work, and the fraction of it done


class RaceSettings(Settings):
    cars: int = Field(ge=1, le=200)
    laps: int = Field(ge=1, le=10_000)
    seed: int = Field(ge=0, lt=2**63)
    level: float | None = Field(ge=100, le=150)
    grid: Literal["fastest-first", "reversed", "random"]
    threads: int | None = Field(ge=1, le=1024)


def run_race(
    track: PathLike | Track = "highmoor",
    car: PathLike | Car = "gt",
    *,
    cars: int = 20,
    laps: int = 3,
    seed: int = 1,
    level: float | None = None,
    grid: str = "fastest-first",
    threads: int | None = None,
    line: PathLike | Line | None = None,
    record: bool = True,
    report: Report = lambda stage, fraction: None,
) -> RaceResult:
    """Race a field of identical cars. A stage is one lap, whatever `laps` says.

    `line` is the racing line to follow: a method's name, a file of points, or a `Line`.
    """
    chosen = {"cars": cars, "laps": laps, "seed": seed, "level": level, "grid": grid}
    settings = validated(RaceSettings, {**chosen, "threads": threads}, "The race")
    track, car = track if isinstance(track, Track) else load_track(track), load_car(car)
    cars, laps = settings.cars, settings.laps if track.closed else 1
    level, threads = settings.level, settings.threads
    if track.closed and cars * car.body.length_m > track.length_m:
        raise OutbrakeError(
            f"{track.name}: {cars} cars would fill its {track.length_m:.0f} m. Race fewer cars."
        )
    slots = grid_slots(track, cars, car.body.length_m, car.body.width_m)
    report("Planning the line", None)
    raced = None if line is None else raced_line(track, car, line)
    prepared = Preparation(track, car, lanes=cars > 1, line=raced)
    levels = np.linspace(0.0, FIELD_SPREAD, cars) + 100 if level is None else np.full(cars, level)
    report("Setting the reference lap", None)
    reference_lap_s, paces = calibrate(prepared, levels, exact=level is not None)

    random = np.random.default_rng(settings.seed)
    numbers = random.permutation(cars)  # of the cars, from the best driver's to the worst's
    starters = {"fastest-first": numbers, "reversed": numbers[::-1]}.get(grid, np.arange(cars))
    slot_of = np.argsort(starters)
    world = World(track, [car] * cars, spots=[slots[slot] for slot in slot_of], threads=threads)
    session = Session(prepared, world, laps, settings.seed)
    session.seats.techniques["pace"][0, numbers] = paces
    session.seats.techniques["reaction"] = random.uniform(*REACTION_RANGE_S, cars)

    race_s = laps * reference_lap_s * levels.max() / 100
    if record and race_s * FRAME_RATE_HZ * cars > MAX_FRAMES:
        raise OutbrakeError(
            f"A race of {cars} cars and {laps} laps is too long to record (the limit is "
            f"{MAX_FRAMES // FRAME_RATE_HZ:,} car-seconds). Shorten it, or ask for no replay."
        )
    limit_s = TIME_ALLOWED * race_s + EXTRA_TIME_S
    # Rows that the race never reaches are never touched, and so take no memory.
    frames = new_table(Frame, math.ceil(limit_s * FRAME_RATE_HZ) * record, cars)
    session.run(limit_s, frames, progress=lambda fraction: report("Racing", fraction))
    origin = track.sectors[0].entry
    return RaceResult(
        track=track,
        car_name=car.name,
        outline_m=car.shape_m,
        laps=laps,
        seed=settings.seed,
        line=prepared.line,
        grid=slots,
        reference_lap_s=reference_lap_s,
        results=_classified(session, slot_of),
        car_seconds=cars * session.frames_run / FRAME_RATE_HZ,
        sim_cpu_s=session.cpu_s,
        origin_m=(float(origin.x), float(origin.y)),
        frames=frames[: session.frames_run],
    )


def _classified(session: Session, slot_of: np.ndarray) -> tuple[CarResult, ...]:
    car, progress = session.prepared.car, session.seats.progress[0]
    ends, damage = session.seats.lap_ends[0, :, -1], progress["damage"]
    return tuple(
        CarResult(
            car=index + 1,
            driver=driver_name(index),
            colour=livery(car.colour, index),
            grid=int(slot_of[index]) + 1,
            finished=not math.isnan(ends[index]),
            time_s=None if math.isnan(ends[index]) else float(ends[index]),
            lap_times_s=tuple(session.lap_times_s[0, index, : progress[index].laps_done].tolist()),
            length_m=car.body.length_m,
            width_m=car.body.width_m,
            damage=float(damage[index]),
            off_track_s=int(progress[index].off_track_ticks) / CONTROL_HZ,
        )
        for index in np.lexsort((-progress["distance"], np.nan_to_num(ends, nan=np.inf))).tolist()
    )


def livery(colour: str, index: int) -> str:
    """The car's own colour for the first car, and hues far from one another for the rest."""
    if index == 0:
        return colour
    hue = colorsys.rgb_to_hsv(*bytes.fromhex(colour[1:]))[0] + index * GOLDEN_RATIO
    channels = colorsys.hsv_to_rgb(
        hue % 1, (0.85, 0.55, 0.75)[index % 3], (0.95, 1, 0.8)[index % 3]
    )
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
