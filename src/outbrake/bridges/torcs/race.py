"""Races Outbrake's pilot in stock TORCS."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from outbrake.bridges.torcs.event import OUR_ROBOT, Entrant, Event, installed_name
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.install import choose_opponents
from outbrake.bridges.torcs.orders import LESSONS_FILE, LOG_FILE, PILOT_MODULE, Orders
from outbrake.bridges.torcs.standings import Standing
from outbrake.core.records import Array
from outbrake.pilot.cockpit import Sample
from outbrake.pilot.learned_car import LearnedCar
from outbrake.pilot.practice import Lessons


@dataclass(frozen=True, eq=False)
class TorcsResult(Standing):
    field: tuple[Standing, ...]
    practice: Standing | None
    lessons: Lessons
    log: Array[Sample]


def race_torcs(
    track: str,
    *,
    laps: int = 5,
    car: str = "car1-trb1",
    opponents: Iterable[str] = (),
    practice: int = 0,
    profile: LearnedCar | None = None,
    technique: Mapping[str, float] | None = None,
    time_limit_s: float = 600.0,
) -> TorcsResult:
    track, own = installed_name("track", track), Entrant(car=installed_name("car", car))
    event = Event(track=track, laps=laps, entrants=(*choose_opponents(opponents, own.car), own))
    orders, practised = Orders(profile=profile, technique=dict(technique or {})), None
    with Host(PILOT_MODULE) as host:
        if practice:
            alone = Event(track=track, laps=practice, entrants=(own,))
            text = orders.model_copy(update={"practising": True}).model_dump_json()
            (practised,), home = host.run(alone, text, time_limit_s=time_limit_s)
            lessons = Lessons.model_validate_json((home / LESSONS_FILE).read_bytes())
            orders = orders.model_copy(update={"lessons": lessons})
        field, home = host.run(event, orders.model_dump_json(), time_limit_s=time_limit_s)
        return TorcsResult(
            **vars(next(one for one in field if one.robot == OUR_ROBOT)),
            field=field,
            practice=practised,
            lessons=Lessons.model_validate_json((home / LESSONS_FILE).read_bytes()),
            log=np.load(home / LOG_FILE),
        )
