"""The child process of `race_torcs`: builds the pilot that it is told to, and reports back."""

import functools
from pathlib import Path

import numpy as np

from outbrake.bridges.torcs.abi import CarState
from outbrake.bridges.torcs.child import serve
from outbrake.bridges.torcs.engine import Race, Robot
from outbrake.bridges.torcs.event import OUR_ROBOT, Event
from outbrake.bridges.torcs.garage import Garage
from outbrake.bridges.torcs.orders import DEBRIEF_FILE, LOG_FILE, RECORDING_FILE, Debrief, Orders
from outbrake.bridges.torcs.pilot_robot import PilotRobot
from outbrake.bridges.torcs.recording import Recorder
from outbrake.car.spec import Car
from outbrake.formats.cars import load_car
from outbrake.formats.tracks import load_track
from outbrake.pilot.explorer import Explorer
from outbrake.pilot.pilot import Pilot
from outbrake.track.model import Track

cached_track, cached_garage = functools.cache(load_track), functools.cache(Garage)


class ReportingRobot(PilotRobot):
    def __init__(self, pilot: Pilot, home: Path, recording: bool) -> None:
        super().__init__(pilot)
        self._home, self._recording = home, recording

    def start(self, race: Race, car: CarState) -> None:
        super().start(race, car)
        self._car, self._first_fuel = car, car.fuel
        self._recorder = Recorder(self.pilot, car.index) if self._recording else None
        self._explorer = self.pilot if isinstance(self.pilot, Explorer) else None

    def watch(self, race: Race) -> None:
        if self._recorder:
            self._recorder.watch(race)
        if self._explorer and self._explorer.done:
            race.stop()

    def finish(self, race: Race) -> None:
        pilot, car, explorer = self.pilot, self._car, self._explorer
        debrief = Debrief(
            lessons=pilot.lessons,
            fuel_per_km=1000 * (self._first_fuel - car.fuel) / max(car.distance_raced, 1.0),
            learned=explorer.car if explorer and explorer.done else None,
        )
        (self._home / DEBRIEF_FILE).write_text(debrief.model_dump_json(), "utf-8")
        np.save(self._home / LOG_FILE, np.asarray(pilot.log[: pilot.logged]), allow_pickle=False)
        if self._recorder:
            self._recorder.save(race, self._home / RECORDING_FILE)


def make_robots(event: Event, text: str, home: Path) -> list[Robot]:
    orders = Orders.model_validate_json(text)
    own = next((entrant for entrant in event.entrants if entrant.robot == OUR_ROBOT), None)
    if own is None:
        return []
    track, setup_file = cached_track(f"torcs:{event.track}"), None
    if orders.setup:
        garage = cached_garage(own.car)
        setup = garage.fuelled(orders.setup, (orders.fuel_laps or event.laps) * track.length_m)
        setup_file, car = garage.fit(setup, home)
    else:
        car = load_car(f"torcs:{own.car}")
    pilot = _pilot(track, car, len(event.entrants) - 1, orders)
    for name, value in orders.technique.items():
        setattr(pilot.technique, name, value)
    robot = ReportingRobot(pilot, home, orders.recording)
    robot.setup = setup_file
    return [robot]


def _pilot(track: Track, car: Car, rivals: int, orders: Orders) -> Pilot:
    if orders.exploring:  # told only what anyone can see of the car
        return Explorer(track, car.body.length_m, car.body.width_m, rivals=rivals)
    believed = orders.profile or car
    return Pilot(
        track, believed, rivals=rivals, practising=orders.practising, lessons=orders.lessons
    )


if __name__ == "__main__":
    serve(make_robots)
