"""A pilot for a simulator that gives range finders in place of a position."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np

from outbrake.car.learned import LearnedCar
from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.calls import bound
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
LAUNCH = 3.0  # half lengths at the start that are not mapped, as the tyres scrub there
SHORTEST_LAP = 20.0  # half lengths
LENGTH_TOLERANCE = 0.02  # between a track file and the simulator's lap


class _PromptPilot(Pilot):
    """Drives on by its old plan while another thread reviews a lap."""

    worker: ThreadPoolExecutor
    reckon: Callable[[], None]  # these two fill in `senses` and `rivals`
    follow_rivals: Callable[[], None]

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
        self._half_length = float(self._profile.half_length)
        glimpses, self._log = new_records(Glimpse, 1), new_records(Glimpse, LOG_ROWS)
        self.glimpse, self._own = glimpses[0], new_records(Reckoning, 1)[0]
        self._scouts, self._traces = new_records(Scout, 1), new_records(Trace, RIVALS)
        senses, self._controls = new_records(Senses, 1)[0], new_records(Controls, 1)[0]
        scouting = self._scouts[0], self._profile, self.glimpse, senses, self._controls
        self._scout_step = bound(scout_step, *scouting)
        # Plain views, as a record's own attributes take microseconds.
        self._s, self._step = glimpses["s"], glimpses["step"]
        self._glimpse_bytes = np.asarray(glimpses).view(np.uint8)
        self._log_bytes = np.asarray(self._log).view(np.uint8).reshape(LOG_ROWS, -1)
        self._worker = ThreadPoolExecutor(1)
        self._making: Future[_PromptPilot] | None = None
        self._length_m = math.nan  # of the simulator's lap, once the line has been crossed
        self.pilot: _PromptPilot | None = None
        if track:
            self._seat(self._pilot_for(track))
        else:
            self._map(*_circle(self._half_length))  # a rehearsal, which loads all that it takes
        self.restart()

    def restart(self) -> None:
        """Begin a new session from a standstill, keeping any map."""
        self._scouts[:], self._traces[:] = new_records(Scout, 1), new_records(Trace, 1)
        self._logged, self._last_s, self._travelled_m = 0, math.nan, -LAUNCH * self._half_length
        self._own.started = False
        self.wait_for_map()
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
        self._measure(self._s.item())
        if self._making and self._making.done():
            self.wait_for_map()
        if self.pilot:
            self.pilot.reckon()
            self.pilot.follow_rivals()
            return self.pilot.drive(self._step.item())
        if self._making is None and (self._logged or self._travelled_m >= 0):
            self._keep_log()
        self._scout_step()
        return self._controls

    def _measure(self, s: float) -> None:
        """The lap's length is the jump in `s` at the line, plus the step that was really made."""
        moved, self._last_s = s - self._last_s, s
        if abs(moved) > SHORTEST_LAP * self._half_length and moved * self.glimpse.speed < 0:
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

    def _keep_log(self) -> None:
        if self._logged in (0, LOG_ROWS):
            self._logged, self._travelled_m = 0, 0.0
        self._log_bytes[self._logged] = self._glimpse_bytes
        self._logged += 1
        if self._travelled_m > self._length_m + self._half_length / 2:
            self._making = self._worker.submit(self._map, self._log[: self._logged], self._length_m)

    def _map(self, log: Array[Glimpse], length_m: float) -> _PromptPilot:
        return self._pilot_for(build_track(map_lap(log, length_m, self._profile)))

    def _pilot_for(self, track: Track) -> _PromptPilot:
        pilot = _PromptPilot(track, self.car, rivals=RIVALS, practising=self._practising)
        own, view = self._own, (self.glimpse, track.sectors)
        own.pose.half_length, own.pose.half_width = self._half_length, self._profile.half_width
        lap_m = float(track.length_m) if track.closed else math.inf
        pilot.worker, pilot.reckon = self._worker, bound(reckon, own, *view, pilot.senses)
        pilot.follow_rivals = bound(
            follow_rivals, self._traces, pilot.rivals, own.pose, *view, lap_m
        )
        return pilot

    def _seat(self, pilot: _PromptPilot) -> None:
        self._match_lengths(pilot.track)
        self.pilot = pilot


def _circle(half_length: float) -> tuple[Array[Glimpse], float]:
    """A made-up lap round a circle, and its length."""
    radius, half_road, rows = 30 * half_length, 3 * half_length, 400
    log, length = new_records(Glimpse, rows + 2), math.tau * radius
    log["s"], log["step"] = np.arange(rows + 2) % rows * length / rows, 1
    inwards = radius * np.sin(RAY_ANGLES)
    inner, outer = (inwards**2 + (radius + side * half_road) ** 2 - radius**2 for side in (-1, 1))
    meets_inner = (inner > 0) & (inwards > 0)
    log["ranges"] = inwards + np.where(meets_inner, -np.sqrt(np.abs(inner)), np.sqrt(outer))
    log["speed"] = log["wheel_speeds"] = length / rows
    log["steer"] = 0.1
    return log, length
