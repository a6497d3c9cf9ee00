"""Hosts TORCS's race engine in this process, and seats Python robots in its cars.

TORCS leaves the loading of modules to its main program. Standing in for that program, we hand it
real modules as they are, and callbacks in place of a robot library that does not exist.
"""

import ctypes
import math
import os
import time
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, c_char_p, c_double, c_float, c_int, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from outbrake.bridges.torcs import abi
from outbrake.bridges.torcs.abi import CarState, Situation, address_of, view
from outbrake.bridges.torcs.event import OUR_ROBOT, RACE_FILE, Event
from outbrake.bridges.torcs.install import CURE, folders
from outbrake.bridges.torcs.standings import LapChart
from outbrake.core.errors import OutbrakeError

LOAD_SLOT, UNLOAD_SLOT, CLOCK_SLOT = 0, 2, 8  # in TORCS's table of operating-system functions
READ_ONLY = 1

Load = CFUNCTYPE(c_int, c_int, c_char_p, c_void_p)
Unload = CFUNCTYPE(c_int, c_void_p)
Clock = CFUNCTYPE(c_double)
Init = CFUNCTYPE(c_int, c_int, c_void_p)
NewTrack = CFUNCTYPE(None, c_int, c_void_p, c_void_p, c_void_p, c_void_p)
Drive = CFUNCTYPE(None, c_int, c_void_p, c_void_p)  # and the call for a new race


def _function(name: str, returns: Any, *takes: Any) -> Any:
    try:
        return CFUNCTYPE(returns, *takes)((name, ctypes.CDLL(None)))
    except AttributeError:
        raise OutbrakeError(f"This TORCS is different: it has no {name}. {CURE}") from None


class Race:
    """The running race. Cars are in grid order, and always show their present state."""

    def __init__(self, event: Event, first_car: int, situation: int) -> None:
        count, size = len(event.entrants), CarState.SIZE
        self.event, self.situation = event, view(Situation, situation)
        self.cars = [view(CarState, first_car + size * index) for index in range(count)]
        memory = (ctypes.c_char * (size * count)).from_address(first_car)
        self.table = np.frombuffer(
            memoryview(memory), abi.layout_of(CarState)
        )  # the cars again, by column
        self.charts = [LapChart() for _ in self.cars]
        self.stopped = False
        self._heading = _function("_Z19RtTrackSideTgAngleLP10tTrkLocPos", c_float, c_void_p)
        self._height = _function("_Z14RtTrackHeightLP10tTrkLocPos", c_float, c_void_p)
        self._place_offset = int(abi.layout_of(CarState).fields["segment"][1])  # type: ignore[index]

    def track_heading(self, car: CarState) -> float:
        """The direction of the road beside a car, in radians."""
        return float(self._heading(address_of(car) + self._place_offset))

    def road_height(self, car: CarState) -> float:
        return float(self._height(address_of(car) + self._place_offset))

    def stop(self) -> None:
        """Flag the race off where it stands. No robot is asked to drive again."""
        self.stopped = True
        self.table["state"] |= abi.FINISHED

    def note_laps(self) -> None:
        for car, chart in zip(self.cars, self.charts, strict=True):
            if car.lap > len(chart.times_s) + 1:
                chart.times_s.append(car.last_lap_time)
                chart.valid.append(chart.valid_so_far)
            chart.valid_so_far = bool(car.lap_is_valid)
            if not chart.state & (abi.FINISHED | abi.OUT_OF_RACE):
                chart.state = car.state


class Robot:
    """A driver written in Python. Override what you need."""

    setup: Path | None = None  # a TORCS setup file, to be laid over the car's own

    def start(self, race: Race, car: CarState) -> None:
        """Called once, with every car on the grid."""

    def drive(self, race: Race, car: CarState) -> None:
        """Set all five controls; the brake starts on. Called in the countdown too."""

    def watch(self, race: Race) -> None:
        """Called at each step before anyone drives, even once this robot's car is out."""

    def finish(self, race: Race) -> None:
        """Called once, after the race."""


class Engine:
    """Runs one race. TORCS keeps its state in globals, so a process can do that only once."""

    def __init__(
        self, event: Event, robots: Sequence[Robot], on_error: Callable[[BaseException], None]
    ) -> None:
        self._event, self._robots, self._on_error = event, robots, on_error
        self._kept: list[object] = []  # whatever C holds a pointer to
        self._interfaces: list[int] = []
        self._race: Race | None = None
        self._time, self._finished = math.nan, False

    def run(self, home: Path) -> list[LapChart]:
        """Gives each car's laps. TORCS writes its own results under `home`."""
        libraries, data = folders()
        os.chdir(data)
        race_on_console = _function("_Z18ReRunRaceOnConsolePKc", None, c_char_p)
        table = (c_void_p * 9).in_dll(ctypes.CDLL(None), "GfOs")
        table[LOAD_SLOT] = self._callback(Load, self._load)
        table[UNLOAD_SLOT] = self._callback(Unload, self._unload)
        table[CLOCK_SLOT] = self._callback(Clock, time.monotonic)
        setters = "_Z11SetLocalDirPc", "_Z9SetLibDirPc", "_Z10SetDataDirPc"
        for setter, folder in zip(setters, (home, libraries, data), strict=True):
            _function(setter, None, c_void_p)(self._text(f"{folder}/"))
        race_on_console(os.fsencode(home / RACE_FILE))
        if self._race is None:
            raise OutbrakeError("TORCS did not start the race.")
        return self._race.charts

    def _callback(self, kind: Any, function: Callable[..., Any]) -> int:
        def guarded(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except BaseException as error:  # it cannot pass through C, and ctypes would drop it
                self._on_error(error)

        self._kept.append(callback := kind(guarded))
        return ctypes.cast(callback, c_void_p).value or 0

    def _text(self, text: str | Path) -> int:
        self._kept.append(buffer := ctypes.create_string_buffer(os.fsencode(text)))
        return address_of(buffer)

    def _load(self, _: int, file: bytes, head: int) -> int:
        path = Path(os.fsdecode(file))
        self._kept.append(memory := ctypes.create_string_buffer(abi.ModuleList.SIZE))
        node = view(abi.ModuleList, address_of(memory))
        if path.stem == OUR_ROBOT:
            for index, info in enumerate(node.infos):
                info.name = info.description = self._text(OUR_ROBOT)
                info.index, info.init = index, self._callback(Init, self._seat)
        else:
            try:
                ctypes.CDLL(str(path), os.RTLD_LAZY)[path.stem](memory)
            except (OSError, AttributeError) as error:
                raise OutbrakeError(f"TORCS cannot load a module: {error}. {CURE}") from None
            for info in node.infos:
                if info.init and path.parent.parent.name == "drivers":
                    info.init = self._callback(Init, self._watched(Init(info.init)))
        node.next = c_void_p.from_address(head).value = address_of(node)
        return 0

    def _unload(self, head: int) -> int:
        """First called when the results are in, while the cars still exist."""
        c_void_p.from_address(head).value = None
        if self._race and not self._finished:
            self._finished = True
            self._race.note_laps()
            for robot in self._robots:
                robot.finish(self._race)
        return 0

    def _watched(self, init: Callable[[int, int], int]) -> Callable[[int, int], int]:
        """TORCS's robots tell us of each step too, as ours may be out of the race or absent."""

        def seat(index: int, address: int) -> int:
            status, interface = init(index, address), view(abi.RobotInterface, address)
            own_drive, own_new_track = Drive(interface.drive), NewTrack(interface.new_track)
            entrant = self._event.entrants[len(self._interfaces)]

            def drive(index: int, car: int, situation: int) -> None:
                self._step(car, situation)
                own_drive(index, car, situation)

            def new_track(index: int, track: int, car: int, setup: int, situation: int) -> None:
                own_new_track(index, track, car, setup, situation)
                if not entrant.own_setup:
                    c_void_p.from_address(setup).value = None

            interface.drive = self._callback(Drive, drive)
            interface.new_track = self._callback(NewTrack, new_track)
            self._interfaces.append(address)
            return status

        return seat

    def _seat(self, index: int, address: int) -> int:
        robot, place = self._robots[index], len(self._interfaces)

        def new_track(_: int, track: int, car: int, setup: int, situation: int) -> None:
            read = _function("_Z14GfParmReadFilePKci", c_void_p, c_char_p, c_int)
            handle = read(os.fsencode(robot.setup), READ_ONLY) if robot.setup else None
            c_void_p.from_address(setup).value = handle

        def drive(_: int, car: int, situation: int) -> None:
            race = self._step(car, situation)
            if not race.stopped:
                robot.drive(race, race.cars[place])

        interface = view(abi.RobotInterface, address)
        interface.index, interface.new_track = index, self._callback(NewTrack, new_track)
        interface.new_race = self._callback(Drive, lambda *_: None)
        interface.drive = self._callback(Drive, drive)
        self._interfaces.append(address)
        return 0

    def _step(self, car: int, situation: int) -> Race:
        race = self._race or self._begin(car, situation)
        if race.situation.time != self._time and not race.stopped:
            self._time = race.situation.time
            race.note_laps()
            for robot in self._robots:
                robot.watch(race)
        return race

    def _begin(self, car: int, situation: int) -> Race:
        entrants, loaded = self._event.entrants, view(Situation, situation).car_count
        if loaded < len(entrants):
            refused = entrants[loaded]
            raise OutbrakeError(f"TORCS refused {refused.name} in {refused.car}, or its setup.")
        race = Race(self._event, car - view(CarState, car).index * CarState.SIZE, situation)
        if not (race.situation.laps == self._event.laps and self._is_stock(race.cars)):
            raise OutbrakeError(f"This TORCS is another version, or a patched one. {CURE}")
        self._race = race
        for entrant, own in zip(entrants, race.cars, strict=True):
            if entrant.robot == OUR_ROBOT:
                self._robots[entrant.index].start(race, own)
        return race

    def _is_stock(self, cars: list[CarState]) -> bool:
        """Known values must be where we expect them, from a car's first field to its last."""
        return all(
            (car.index, car.position, car.robot) == (index, index + 1, interface)
            and 0 < car.width < 2 * car.length < 100
            and 0 < car.steer_lock < math.pi / 2
            and 0 <= car.fuel <= car.tank < car.red_line * 100
            for index, (car, interface) in enumerate(zip(cars, self._interfaces, strict=True))
        )
