"""A pilot for a simulator that gives range finders in place of a position."""

import math
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np

from outbrake.car.learned import LearnedCar
from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.records import Array, new_records
from outbrake.core.signals import RIVALS_AHEAD, RIVALS_BEHIND, Controls, Senses
from outbrake.driver.profile import profile_of
from outbrake.pilot.cockpit import Sample
from outbrake.pilot.learned_profile import learned_profile
from outbrake.pilot.mapping import map_lap
from outbrake.pilot.mapping_glimpse import RAY_ANGLES, Glimpse
from outbrake.pilot.mapping_pose import Reckoning, reckon
from outbrake.pilot.mapping_rivals import Trace, follow_rivals
from outbrake.pilot.pilot import Pilot
from outbrake.pilot.scout import Scout, scout_step
from outbrake.track.build import build_track
from outbrake.track.model import Track

RIVALS = RIVALS_AHEAD + RIVALS_BEHIND
LOG_ROWS = 200_000  # over an hour at 50 Hz; rows that are never reached take no memory
LENGTH_TOLERANCE = 0.02  # between a track file and the simulator's lap


class _PromptPilot(Pilot):
    """Drives on by its old plan while another thread reviews a lap."""

    worker: ThreadPoolExecutor

    def _review(self, lap: Array[Sample]) -> None:
        self.worker.submit(super()._review, lap)


class ScoutingPilot:
    """Fill in `glimpse`, call `drive`, and pass the controls to the car.

    Without a track, a scout drives until it has seen a whole lap, and goes on while another thread
    makes the map and plans. Then `pilot` takes over. Nothing is compiled after construction.
    """

    def __init__(
        self, car: Car | LearnedCar, track: Track | None = None, *, practising: bool = False
    ) -> None:
        self.car, self._practising = car, practising
        self._profile = (
            profile_of(car, envelope_of(car)) if isinstance(car, Car) else learned_profile(car)
        )
        self._glimpses, self._log = new_records(Glimpse, 1), new_records(Glimpse, LOG_ROWS)
        self.glimpse, self._own = self._glimpses[0], new_records(Reckoning, 1)[0]
        self._senses, self._controls = new_records(Senses, 1)[0], new_records(Controls, 1)[0]
        self._pose = self._own.pose
        self._worker = ThreadPoolExecutor(1)
        self._making: Future[Pilot] | None = None
        self.pilot: Pilot | None = None
        self._length_m = math.nan  # of the simulator's lap, once the line has been crossed
        self.restart()
        self._rehearse(track)
        self.restart()

    def _rehearse(self, track: Track | None) -> None:
        if track is None:
            scout_step(self._scout, self._profile, self.glimpse, self._senses, self._controls)
        self._seat(
            self._pilot_for(track) if track else self._map(*_circle(self._profile.half_length))
        )
        self.glimpse.step = 1.0
        self.drive()
        self.pilot = self.pilot if track else None

    def restart(self) -> None:
        """Begin a new session from a standstill, keeping any map."""
        self._scout, self._traces = new_records(Scout, 1)[0], new_records(Trace, RIVALS)
        self._logged, self._travelled_m, self._last_s = 0, 0.0, math.nan
        self._own.started = False
        if self.pilot:
            self.pilot.restart()

    @property
    def is_mapping(self) -> bool:
        return self._making is not None

    def wait_for_map(self, timeout_s: float | None = None) -> None:
        """Give a map that is being made this long, and take it up if it is ready."""
        if self._making and wait([self._making], timeout_s).done:
            making, self._making = self._making, None
            self._seat(making.result())

    def drive(self) -> Controls:
        """The controls until the next glimpse. Call it once the car may go."""
        glimpse, pilot = self.glimpse, self.pilot
        self._count_laps(float(glimpse.s))
        if pilot is None:
            return self._drive_scout()
        sectors, lap_length = self._world
        reckon(self._own, glimpse, sectors, pilot.senses)
        follow_rivals(self._traces, pilot.rivals, self._pose, glimpse, sectors, lap_length)
        return pilot.drive(glimpse.step)

    def _count_laps(self, s: float) -> None:
        moved, self._last_s = s - self._last_s, s
        if abs(moved) > max(s, s - moved) / 2 > 10 * self._profile.half_length:
            glimpse, jump = self.glimpse, moved
            cos, sin = math.cos(glimpse.turned), math.sin(glimpse.turned)
            moved = float(glimpse.step * (glimpse.speed * cos - glimpse.side_speed * sin))
            self._length_m = abs(moved - jump)
            if self.pilot:
                self._match_lengths(self.pilot.track)
        self._travelled_m += 0.0 if math.isnan(moved) else moved

    def _match_lengths(self, track: Track) -> None:
        scale = track.length_m / self._length_m
        if abs(scale - 1) > LENGTH_TOLERANCE:
            raise OutbrakeError(
                f"{track.name}: is {track.length_m:,.0f} m long, but the lap being driven is "
                f"{self._length_m:,.0f} m. Give the right track, or none to have it mapped."
            )
        self._own.scale = 1.0 if math.isnan(scale) else scale

    def _drive_scout(self) -> Controls:
        if self._making is None:
            if self._logged == LOG_ROWS:
                self._logged, self._travelled_m = 0, 0.0
            self._log[self._logged : self._logged + 1] = self._glimpses
            self._logged += 1
            if self._travelled_m > self._length_m + self._profile.half_length:
                log = self._log[: self._logged]
                self._making = self._worker.submit(self._map, log, self._length_m)
        scout_step(self._scout, self._profile, self.glimpse, self._senses, self._controls)
        self.glimpse.steer = self._controls.steer
        controls = self._controls
        if self._making and self._making.done():
            self.wait_for_map()
        return controls

    def _map(self, log: Array[Glimpse], length_m: float) -> Pilot:
        return self._pilot_for(build_track(map_lap(log, length_m, self._profile)))

    def _pilot_for(self, track: Track) -> Pilot:
        pilot = _PromptPilot(track, self.car, rivals=RIVALS, practising=self._practising)
        pilot.worker = self._worker
        return pilot

    def _seat(self, pilot: Pilot) -> None:
        track, pose = pilot.track, self._pose
        self._match_lengths(track)
        self._world = track.sectors, track.length_m if track.closed else math.inf
        pose.half_length, pose.half_width = self._profile.half_length, self._profile.half_width
        pose.place.sector, self._own.started, self.pilot = 0, False, pilot


def _circle(half_length: float) -> tuple[Array[Glimpse], float]:
    """A made-up lap round a circle, and its length."""
    radius, half_road, rows = 30.0 * float(half_length), 3.0 * float(half_length), 400
    log, length = new_records(Glimpse, rows + 2), math.tau * radius
    log["s"], log["step"], log["speed"] = (
        np.arange(rows + 2) % rows * length / rows,
        1,
        length / rows,
    )
    inwards = radius * np.sin(RAY_ANGLES)
    inner, outer = (inwards**2 + (radius + side * half_road) ** 2 - radius**2 for side in (-1, 1))
    meets_inner = (inner > 0) & (inwards > 0)
    log["ranges"] = inwards + np.where(meets_inner, -np.sqrt(np.abs(inner)), np.sqrt(outer))
    log["wheel_speeds"] = length / rows
    log["steer"] = 0.1
    return log, length
