"""Serves SCR from stock TORCS: the side of it that stays in the user's process."""

import itertools
import json
import math
from collections.abc import Callable
from pathlib import Path

from outbrake.bridges.scr.settings import ScrCar, ScrRace, ServerSettings
from outbrake.bridges.torcs.event import Entrant, Event, installed_name
from outbrake.bridges.torcs.host import Host
from outbrake.bridges.torcs.install import choose_opponents
from outbrake.core.settings import Settings, validated

CHILD_MODULE = "outbrake.bridges.scr.torcs_child"
PORTS_FILE, REPORT_FILE = "ports.json", "report.json"


class Orders(Settings):
    settings: ServerSettings
    restarts: int


class Report(Settings):
    """Written only by a race that ran to its end."""

    ports: tuple[int, ...]
    late_ticks: tuple[int, ...]
    ticks: int
    wall_s: float


def serve_in_torcs(
    track: str,
    car: str | None,
    settings: ServerSettings,
    robots: list[str],
    ready: Callable[[tuple[int, ...]], None],
) -> ScrRace:
    track, car = installed_name("track", track), installed_name("car", car or Entrant().car)
    others = choose_opponents(robots, car)
    ours = [Entrant(name=f"SCR {n + 1}", car=car, index=n) for n in range(settings.clients)]
    event = validated(
        Event, {"track": track, "laps": settings.laps, "entrants": [*others, *ours]}, "The race"
    )
    announced = False

    def announce(home: Path) -> None:
        nonlocal announced
        if not announced and (home / PORTS_FILE).exists():
            announced = True
            ready(tuple(json.loads((home / PORTS_FILE).read_text())))

    with Host(CHILD_MODULE) as host:
        for restarts in itertools.count():
            orders = Orders(settings=settings, restarts=restarts).model_dump_json()
            standings, home = host.run(event, orders, time_limit_s=math.inf, waiting=announce)
            if (home / REPORT_FILE).exists():
                break
        report = Report.model_validate_json((home / REPORT_FILE).read_bytes())
    ports = [*[None] * len(others), *report.ports]
    late_ticks = [*[0] * len(others), *report.late_ticks]
    results = tuple(
        ScrCar(
            driver=one.driver,
            port=ports[one.grid - 1],
            finished=one.finished,
            lap_times_s=one.lap_times_s,
            damage=one.damage,
            late_ticks=late_ticks[one.grid - 1],
        )
        for one in standings
    )
    return ScrRace(
        track=track, restarts=restarts, ticks=report.ticks, wall_s=report.wall_s, results=results
    )
