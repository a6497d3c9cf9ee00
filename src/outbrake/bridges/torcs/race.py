"""Races Outbrake's pilot in stock TORCS."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from outbrake.bridges.torcs.event import MAX_CARS, MAX_LAPS, Entrant, Event, Skill, installed_name
from outbrake.bridges.torcs.garage import Garage, Setup
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.install import choose_opponents, folders
from outbrake.bridges.torcs.orders import LOG_FILE, PILOT_MODULE, RECORDING_FILE, Orders
from outbrake.bridges.torcs.replay import read_recording
from outbrake.bridges.torcs.standings import Standing
from outbrake.bridges.torcs.stint import practise, run_stint
from outbrake.bridges.torcs.tune import Tuner, Tuning
from outbrake.car.learned import LearnedCar
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.records import Array
from outbrake.core.settings import Settings, validated
from outbrake.formats.learned_car import read_learned_car
from outbrake.pilot.cockpit import Sample
from outbrake.pilot.practice import Lessons
from outbrake.race.results import RaceResult
from outbrake.race.run import Report

MAX_RECORDED_CAR_LAPS = 2000  # about 1 GB on a long track
LEAST_TELLING_MPS = 10.0  # a car that never went faster has shown nothing
EXPLORING_LAPS = 30  # more than fit in the time on any track; the pilot stops when it is done


@dataclass(frozen=True, eq=False)
class TorcsResult(Standing):
    """The pilot's own standing, and all else that the race gave."""

    track: str
    field: tuple[Standing, ...]  # in finishing order
    practice: Standing | None
    lessons: Lessons  # as they stand after the race
    setup: Setup  # empty for the stock car
    tuning: Tuning | None
    log: Array[Sample]  # the pilot's every step, for the last 20 minutes at most
    replay: RaceResult | None  # for `write_replay`, `write_telemetry` and `plot_race`

    def write_setup(self, path: PathLike) -> None:
        Garage(self.car).write(self.setup, path)


class Options(Settings):
    laps: int = Field(default=1, ge=1, le=MAX_LAPS)
    practice: int = Field(default=0, ge=0, le=MAX_LAPS)
    skill: Skill
    generations: int = Field(default=1, ge=1, le=1000)
    jobs: int = Field(default=1, ge=1, le=16)
    seed: int = Field(default=1, ge=0, lt=2**63)
    time_limit: float | None = Field(gt=0)


def race_torcs(
    track: PathLike,
    *,
    laps: int = 5,
    car: PathLike = "car1-trb1",
    opponents: str | Iterable[str] = (),
    grid: int | None = None,
    skill: Skill = "semi-pro",
    practice: int = 0,
    tune: bool = False,
    generations: int = 15,
    jobs: int = 2,
    seed: int = 1,
    setup: PathLike | Setup | None = None,
    profile: PathLike | LearnedCar | None = None,
    technique: Mapping[str, float] | None = None,
    record: bool = True,
    time_limit_s: float | None = None,
    report: Report = lambda stage, fraction: None,
) -> TorcsResult:
    """Race in TORCS, from the back of the grid unless `grid` says otherwise.

    `practice` is a number of laps alone beforehand. `tune` evolves a setup for `generations`, in
    `jobs` processes. `profile` is driven by in place of the car's own file. `technique` changes
    fields of `driver.memory.Technique`. The time limit is for each run of the engine.
    """
    chosen = {"laps": laps, "practice": practice, "skill": skill, "time_limit": time_limit_s}
    searching = {"generations": generations, "jobs": jobs, "seed": seed}
    options = validated(Options, chosen | searching, "The race")
    event = _event(
        track, car, options, [opponents] if isinstance(opponents, str) else opponents, grid
    )
    if record and len(event.entrants) * options.laps > MAX_RECORDED_CAR_LAPS:
        raise OutbrakeError(
            f"A race of {len(event.entrants)} cars and {laps} laps is too long to record (the "
            f"limit is {MAX_RECORDED_CAR_LAPS:,} laps in all). Shorten it, or ask for no replay."
        )
    if tune and (setup is not None or profile is not None):
        raise OutbrakeError("Tuning starts from the car's own file: give no setup or profile.")
    orders, tuning = _orders(installed_name("car", car), setup, profile, technique), None
    if tune:
        report("Tuning", 0.0)
        tuning = Tuner(event, orders, options.jobs, options.time_limit).run(
            options.generations, options.practice, options.seed, lambda done: report("Tuning", done)
        )
        orders = orders.but(setup=tuning.setup)
    with Host(PILOT_MODULE) as host:
        report("Practising" if practice else "Racing", None)
        practised, orders = practise(host, event, orders, options.practice, options.time_limit)
        report("Racing", None)
        race = run_stint(host, event, orders.but(recording=record), options.time_limit)
        return TorcsResult(
            **vars(race.own),
            track=event.track,
            field=race.field,
            practice=practised,
            lessons=race.debrief.lessons,
            setup=orders.setup,
            tuning=tuning,
            log=np.load(race.home / LOG_FILE),
            replay=read_recording(event, race.field, race.home / RECORDING_FILE)
            if record
            else None,
        )


def learn_torcs_car(
    track: PathLike,
    *,
    car: PathLike = "car1-trb1",
    skill: Skill = "semi-pro",
    setup: PathLike | Setup | None = None,
    time_limit_s: float | None = None,
) -> LearnedCar:
    """Identify a car from about two minutes of driving it, knowing only its length and width."""
    chosen = {"laps": EXPLORING_LAPS, "skill": skill, "time_limit": time_limit_s}
    options = validated(Options, chosen, "The session")
    event = _event(track, car, options, (), None)
    name = event.entrants[0].car
    with Host(PILOT_MODULE) as host:
        stint = run_stint(host, event, _orders(name, setup).but(exploring=True), options.time_limit)
    if stint.debrief.learned is None or stint.own.top_speed_mps < LEAST_TELLING_MPS:
        raise OutbrakeError(
            f"{event.track}: {name} could not be learned "
            f"({stint.own.retired or 'it hardly moved'}). Try a wider track with a long straight."
        )
    return stint.debrief.learned.model_copy(update={"name": name})


def _event(
    track: PathLike, car: PathLike, options: Options, opponents: Iterable[str], grid: int | None
) -> Event:
    folders()  # a missing TORCS is the first thing to be told of
    name, own = installed_name("track", track), installed_name("car", car)
    field = choose_opponents(opponents, own)
    if len(field) >= MAX_CARS:
        raise OutbrakeError(f"There are {len(field)} opponents. The limit is {MAX_CARS - 1}.")
    if grid is not None and grid not in range(1, len(field) + 2):
        raise OutbrakeError(f"The grid has no place {grid}. Choose from 1 to {len(field) + 1}.")
    field.insert(len(field) if grid is None else grid - 1, Entrant(car=own, skill=options.skill))
    return Event(track=name, laps=options.laps, entrants=tuple(field))


def _orders(
    car: str,
    setup: PathLike | Setup | None,
    profile: PathLike | LearnedCar | None = None,
    technique: Mapping[str, float] | None = None,
) -> Orders:
    if not (profile is None or isinstance(profile, LearnedCar)):
        profile = read_learned_car(profile)
    if setup is not None:
        garage = Garage(car)
        setup = garage.checked(setup) if isinstance(setup, dict) else garage.read(setup)
    values = {"setup": setup or {}, "profile": profile, "technique": dict(technique or {})}
    return validated(Orders, values, "The race")
