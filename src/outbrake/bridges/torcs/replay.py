"""A recorded TORCS race as a `RaceResult`, which the replay page, plots and telemetry take."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from outbrake.bridges.torcs.abi import MAX_DAMAGE
from outbrake.bridges.torcs.event import OUR_ROBOT, Event
from outbrake.bridges.torcs.standings import Standing
from outbrake.formats.cars import load_car
from outbrake.formats.tracks import load_track
from outbrake.line import model
from outbrake.race.recording import FRAME_RATE_HZ
from outbrake.race.results import CarResult, RaceResult
from outbrake.race.run import livery
from outbrake.track.model import Pose


def read_recording(event: Event, field: Sequence[Standing], path: Path) -> RaceResult:
    with np.load(path) as file:
        saved = {name: values if values.ndim else values.item() for name, values in file.items()}
    own = next(one for one in field if one.robot == OUR_ROBOT)
    track, car = load_track(f"torcs:{event.track}"), load_car(f"torcs:{own.car}")
    frames = saved["frames"].view((np.record, saved["frames"].dtype))
    way = model.Path(**{one.name: saved[one.name] for one in dataclasses.fields(model.Path)})
    sectors = np.searchsorted(track.main["entry"]["s"], frames[0]["distance"] % track.length_m) - 1
    results = [
        CarResult(
            car=one.grid,
            driver=one.driver,
            colour=livery(car.colour, (one.grid - own.grid) % len(field)),
            grid=one.grid,
            finished=one.finished,
            time_s=one.time_s if one.finished else None,
            lap_times_s=one.lap_times_s,
            length_m=float(saved["size_m"][one.grid - 1, 0]),
            width_m=float(saved["size_m"][one.grid - 1, 1]),
            damage=min(one.damage / MAX_DAMAGE, 1.0),
            off_track_s=float(saved["off_track_s"][one.grid - 1]),
        )
        for one in field
    ]
    return RaceResult(
        track=track,
        car_name=f"{own.car} in TORCS",
        outline_m=car.shape_m,
        laps=event.laps,
        seed=0,
        line=model.Line("min-time", way, saved["line_speed_mps"], saved["line_lap_s"], 0.0),
        grid=tuple(
            Pose(float(slot.x), float(slot.y), float(slot.heading), int(sector))
            for slot, sector in zip(frames[0], sectors, strict=True)
        ),
        reference_lap_s=own.best_lap_s or saved["line_lap_s"],
        results=tuple(results),
        car_seconds=frames.size / FRAME_RATE_HZ,
        sim_cpu_s=0.0,
        origin_m=(0.0, 0.0),
        frames=frames,
    )
