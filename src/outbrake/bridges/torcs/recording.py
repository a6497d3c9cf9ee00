"""Records every car of a TORCS race as our own races are recorded, for replays and telemetry."""

import array
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from outbrake.bridges.torcs import abi
from outbrake.bridges.torcs.engine import Race
from outbrake.car.chassis import RPM
from outbrake.core.maths import GRAVITY
from outbrake.core.records import Array, Table, new_table
from outbrake.driver.memory import State
from outbrake.pilot.pilot import Pilot
from outbrake.race.recording import FRAME_RATE_HZ, Frame

COMPACT = repack_fields(abi.layout_of(abi.CarState), recurse=True)  # 7% of the whole structure
INTENTIONS = ("target_speed", "shift", "look_ahead", "state", "watching")
UNKNOWN = ("tyre_temperature", "tyre_wear", "target_speed", "shift", "look_ahead")
CRAWL_MPS = 3.0  # below which a tyre's slip means little


class Recorder:
    """The pilot's car also shows what its driver meant to do. TORCS has no tyre heat or wear."""

    def __init__(self, pilot: Pilot, own_car: int) -> None:
        self._pilot, self._own_car = pilot, own_car
        self._cars, self._intentions = bytearray(), array.array("f")
        self._memory = abi.quick_view(pilot.memory)
        self._late_s: list[float] = []

    def watch(self, race: Race) -> None:
        late_s = race.situation.time - len(self._late_s) / FRAME_RATE_HZ
        if late_s >= 0:
            self._late_s.append(late_s)
            self._cars += race.table.astype(COMPACT).tobytes()
            self._intentions.extend(getattr(self._memory, name) for name in INTENTIONS)

    def save(self, race: Race, path: Path) -> None:
        cars = np.frombuffer(self._cars, COMPACT).reshape(-1, len(race.cars))
        frames = new_table(Frame, *cars.shape)
        _fill_motion(frames, cars, np.array(self._late_s)[:, None])
        _fill_instruments(frames, cars, float(self._pilot.profile.peak_slip_angle))
        for name in UNKNOWN:
            frames[name] = np.nan
        frames["watching"], frames["lap"] = -1, cars["lap"].clip(1, race.event.laps)
        self._fill_intentions(frames[:, self._own_car], len(race.cars))
        frames["state"][cars["state"] & abi.FINISHED != 0] = State.FINISHED
        line = self._pilot.ways.line
        np.savez(
            path,
            frames=np.asarray(frames),
            size_m=[(car.length, car.width) for car in race.cars],
            off_track_s=(np.minimum(cars["to_left"], cars["to_right"]) < 0).sum(0) / FRAME_RATE_HZ,
            line_speed_mps=line.speed_mps,
            line_lap_s=line.lap_time_s,
            **vars(line.path),
        )

    def _fill_intentions(self, frames: Array[Frame], cars: int) -> None:
        columns = np.reshape(self._intentions, (-1, len(INTENTIONS))).T
        for name, column in zip(INTENTIONS, columns, strict=True):
            frames[name] = column
        # A pilot counts its own car first, and then the others.
        others = [car for car in range(cars) if car != self._own_car]
        frames["watching"] = np.array([self._own_car, *others, -1])[frames["watching"]]


def _fill_motion(frames: Table[Frame], cars: NDArray[np.void], late_s: NDArray[np.float64]) -> None:
    """TORCS's steps do not fall on our frames, so each car is moved back to where it then was."""
    heading = cars["yaw"] - cars["yaw_rate"] * late_s
    frames["heading"] = np.arctan2(np.sin(heading), np.cos(heading))
    frames["x"] = cars["x"] - cars["velocity_x"] * late_s - cars["gravity_x"] * np.cos(heading)
    frames["y"] = cars["y"] - cars["velocity_y"] * late_s - cars["gravity_x"] * np.sin(heading)
    frames["speed"] = cars["speed_x"]
    frames["distance"] = cars["distance_raced"] - cars["speed_x"] * late_s
    frames["long_accel"] = cars["accel_x"] - GRAVITY * np.sin(cars["pitch"])
    frames["lateral_accel"] = cars["accel_y"] + GRAVITY * np.sin(cars["roll"])


def _fill_instruments(frames: Table[Frame], cars: NDArray[np.void], peak_slip: float) -> None:
    frames["gear"], frames["fuel"] = cars["gear"], cars["fuel"]
    for name, least in ("steer", -1), ("throttle", 0), ("brake", 0):  # robots may ask for more
        frames[name] = cars[name].clip(least, 1)
    frames["rpm"] = cars["engine_speed"] / RPM
    frames["damage"] = np.minimum(cars["damage"] / abi.MAX_DAMAGE, 1.0)
    sliding = np.hypot(cars["wheels"]["slip_side"], cars["wheels"]["slip_along"]).max(axis=-1)
    frames["slip"] = sliding / np.maximum(np.abs(cars["speed_x"]), CRAWL_MPS) / peak_slip
