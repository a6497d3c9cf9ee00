"""A pilot in one of the game's cars, and the team that all such seats make up."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import shapely

from outbrake.bridges.lfs.gearbox import RELEASED, Gearbox, Inputs
from outbrake.bridges.lfs.motion import Reading, fill_senses
from outbrake.bridges.lfs.traffic import JUMP_M
from outbrake.bridges.lfs.wheels import WheelGuess
from outbrake.core.records import new_records
from outbrake.core.signals import Controls
from outbrake.pilot.explorer import Explorer
from outbrake.pilot.pilot import Pilot
from outbrake.track.curves import distances_along
from outbrake.track.model import Track, points_across

AT_REST_MPS = 0.5
VERGE_M = 1.5  # beside the road, where a car may still be taken over


@dataclass
class Team:
    """What is asked of the cars in one session, and who has driven in it."""

    track: Track
    new_pilot: Callable[[], Pilot]
    say: Callable[[str], None]
    laps: int | None = None
    learning: bool = False
    seats: list["Seat"] = field(default_factory=list)

    def __post_init__(self) -> None:
        gates = self.track.gates()
        centre = points_across(gates, 0.0)
        self._centre, self._gates_m = shapely.LineString(centre), distances_along(centre)
        self._reach_m = np.maximum(gates["edge_left"], gates["edge_right"]) + VERGE_M
        if not self.track.closed:  # a stage's grid stands before its first gate
            self._reach_m[0] += 4 * self.track.width_m

    def obstacle(self, x_m: float, y_m: float, speed_mps: float) -> str | None:
        """Why a pilot cannot begin in a car that is here, if it cannot."""
        spot = shapely.Point(x_m, y_m)
        reach_m = np.interp(self._centre.project(spot), self._gates_m, self._reach_m)
        if self._centre.distance(spot) > reach_m:
            return f"is not on the road of {self.track.name}. Start it from that track's grid"
        if self.learning and speed_mps > AT_REST_MPS:
            return "must stand still for learning to begin. Restart the race"
        return None


class Seat:
    def __init__(self, name: str, team: Team) -> None:
        self.name, self.pilot, self._team = name, team.new_pilot(), team
        self.lap_times_s: list[float] = []
        self._gearbox, self._wheels, self._inputs = Gearbox(), WheelGuess(), RELEASED
        self._waiting = new_records(Controls, 1)[0]
        self._waiting.brake = self._waiting.clutch = self._waiting.gear = 1
        self._placed = self._under_way = False
        self._obstacle: str | None = None
        self._clock_s = self._distance_m = self._line_m = 0.0
        self._lap_began_s: float | None = None

    @property
    def finished(self) -> bool:
        if isinstance(self.pilot, Explorer):
            return self.pilot.done
        laps = self._team.laps if self._team.track.closed else 1
        return laps is not None and len(self.lap_times_s) >= laps

    @property
    def at_rest(self) -> bool:
        return bool(abs(self.pilot.senses.speed) < AT_REST_MPS)

    def restart(self) -> None:
        """The game has put the car somewhere else."""
        if self._under_way and self._team.learning and not self.finished:
            self.pilot = self._team.new_pilot()  # its tests begin at a standstill
        self.pilot.restart()
        self._placed = self._under_way = False

    def drive(self, reading: Reading, step_s: float, *, held: bool, stopping: bool) -> Inputs:
        """`held` keeps a car that has not yet set off on its brakes."""
        spot, senses = reading.motion.Pos, self.pilot.senses
        if self._placed and math.hypot(spot.x_m - senses.x, spot.y_m - senses.y) > JUMP_M:
            self.restart()
        pilot, senses = self.pilot, self.pilot.senses
        fill_senses(senses, reading, float(pilot.profile.half_track))
        senses.gear = self._gearbox.engaged(int(senses.gear))
        if not self._placed and not self._place():
            return RELEASED
        if not self._under_way and self.at_rest and (held or self._gearbox.idle_rpm is None):
            self._waiting.gear = 0 if self._team.learning else 1  # an explorer times that shift
            return self._gearbox.work(self._waiting, senses, step_s)
        pilot.memory.stopping = stopping or (self.finished and not pilot.track.closed)
        if reading.wheels is None:
            self._wheels.fill(senses, self._inputs, float(pilot.profile.front_drive), step_s)
        controls = pilot.drive(step_s)
        self._keep_time(step_s)
        self._under_way = True
        self._inputs = self._gearbox.work(controls, senses, step_s)
        if reading.wheels is None and self._team.learning:
            self._inputs = self._wheels.gently(self._inputs, step_s)
        return self._inputs

    def _place(self) -> bool:
        senses = self.pilot.senses
        obstacle = self._team.obstacle(senses.x, senses.y, abs(senses.speed))
        if obstacle and obstacle != self._obstacle:
            self._team.say(f"{self.name} {obstacle}.")
        self._obstacle, self._placed = obstacle, obstacle is None
        return self._placed

    def _keep_time(self, step_s: float) -> None:
        """Laps run from line to line, on the game's clock."""
        track, s_m = self._team.track, float(self.pilot.senses.s)
        if not self._under_way:
            self._distance_m = s_m
            self._line_m = track.length_m
            self._lap_began_s = None if track.closed else self._clock_s
        moved_m = math.remainder(s_m - self._distance_m, track.length_m)
        self._distance_m += moved_m
        self._clock_s += step_s
        if self._distance_m > self._line_m:
            crossed_s = self._clock_s - step_s * (self._distance_m - self._line_m) / moved_m
            if self._lap_began_s is not None and not self.finished:
                self.lap_times_s.append(lap_s := crossed_s - self._lap_began_s)
                self._team.say(f"{self.name}: lap {len(self.lap_times_s)} in {lap_s:.2f} s")
            self._lap_began_s = crossed_s
            self._line_m += track.length_m
