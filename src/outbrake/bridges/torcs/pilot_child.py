"""The child process of `race_torcs`: builds the pilot that it is told to, and reports back."""

import functools
from pathlib import Path

import numpy as np

from outbrake.bridges.torcs.child import serve
from outbrake.bridges.torcs.engine import Race, Robot
from outbrake.bridges.torcs.event import OUR_ROBOT, Event
from outbrake.bridges.torcs.orders import LESSONS_FILE, LOG_FILE, Orders
from outbrake.bridges.torcs.pilot_robot import PilotRobot
from outbrake.formats.cars import load_car
from outbrake.formats.tracks import load_track
from outbrake.pilot.pilot import Pilot

cached_track = functools.cache(load_track)


class ReportingRobot(PilotRobot):
    def __init__(self, pilot: Pilot, home: Path) -> None:
        super().__init__(pilot)
        self.home = home

    def finish(self, race: Race) -> None:
        pilot = self.pilot
        np.save(self.home / LOG_FILE, np.asarray(pilot.log[: pilot.logged]), allow_pickle=False)
        (self.home / LESSONS_FILE).write_text(pilot.lessons.model_dump_json())


def make_robots(event: Event, text: str, home: Path) -> list[Robot]:
    orders = Orders.model_validate_json(text)
    ours = [entrant for entrant in event.entrants if entrant.robot == OUR_ROBOT]
    if not ours:
        return []
    pilot = Pilot(
        cached_track(f"torcs:{event.track}"),
        orders.profile or load_car(f"torcs:{ours[0].car}"),
        rivals=len(event.entrants) - 1,
        practising=orders.practising,
        lessons=orders.lessons,
    )
    for name, value in orders.technique.items():
        setattr(pilot.technique, name, value)
    return [ReportingRobot(pilot, home)]


if __name__ == "__main__":
    serve(make_robots)
