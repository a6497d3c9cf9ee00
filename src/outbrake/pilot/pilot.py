"""One driver for any simulator: the interface that every bridge uses."""

import numpy as np

from outbrake.car.learned import LearnedCar
from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.kernels import single
from outbrake.core.records import Array, new_records
from outbrake.core.signals import Controls, Senses
from outbrake.driver.memory import Knowledge, Memory, new_techniques
from outbrake.driver.plan import plan_along, ways_for
from outbrake.driver.profile import profile_of
from outbrake.pilot.anticipation import Anticipation
from outbrake.pilot.cockpit import Cockpit, Sample, take_step
from outbrake.pilot.crests import trust_over_crests
from outbrake.pilot.learned_profile import learned_profile
from outbrake.pilot.practice import Lessons, Practice
from outbrake.sensing.pose import Pose
from outbrake.track.model import Track

LOG_ROWS = 60_000  # 20 minutes at 50 Hz
FIRST_GRIP = 0.8  # of what the car's data promises, until the tyres have shown more
LEARNING_RATE = 3.0  # 1/s


class Pilot:
    """Fill in `senses` and `rivals`, call `drive`, and pass the controls to the car.

    A bridge gives position, heading, speeds, yaw rate, the two accelerations, wheel speeds, rpm
    and gear, and fuel and damage if it knows them. For each rival it gives position, heading,
    velocity and size, and clears `ghost`. Finding everyone on the track is the pilot's job.
    """

    def __init__(
        self,
        track: Track,
        car: Car | LearnedCar,
        *,
        rivals: int = 0,
        practising: bool = False,
        lessons: Lessons | None = None,
    ) -> None:
        self.track, self.practising = track, practising
        self._cockpit = Cockpit(
            sectors=track.sectors,
            poses=new_records(Pose, 1 + rivals),
            order=new_records(int, 1 + rivals),
            senses=new_records(Senses, 1),
            controls=new_records(Controls, 1),
            technique=new_techniques(1, 1)[0],
            memory=new_records(Memory, 1),
            sample=new_records(Sample, 1),
            perceived=new_records(Senses, 1),
            anticipation=new_records(Anticipation, 1),
            felt=new_records(float, 2),
        )
        self._cockpit.order[:] = range(1 + rivals)
        self.senses, self.controls = self._cockpit.senses[0], self._cockpit.controls[0]
        self.technique, self.memory = self._cockpit.technique[0], self._cockpit.memory[0]
        self.rivals = self._cockpit.poses[1:]
        self.rivals["ghost"] = True
        self.technique.learning_rate = LEARNING_RATE
        self.memory.learned_grip = (lessons.grip if lessons else FIRST_GRIP) - 1
        self.log, self.logged = new_records(Sample, LOG_ROWS), 0
        self.take_car(car, lessons)
        take_step(self._known, self._cockpit, 0.0)  # so that the first real step is quick
        self.restart()

    def take_car(self, car: Car | LearnedCar, lessons: Lessons | None = None) -> None:
        """Plan afresh for this car."""
        self._know(car)
        self.ways = ways_for(self.track, self.envelope, lanes=len(self.rivals) > 0)
        size = self.envelope.length_m, self.envelope.width_m
        self.practice = Practice(self.ways.line, self.track.length_m, size)
        if lessons:
            self.practice.take_up(np.array(lessons.trust))
        own = self._cockpit.poses[0]
        own.half_length, own.half_width = size[0] / 2, size[1] / 2
        self._replan()

    def retime(self, car: Car | LearnedCar) -> None:
        """Keep the line, and plan its speeds for this car."""
        self._know(car)
        self._replan()

    def _know(self, car: Car | LearnedCar) -> None:
        self.car = car
        self.envelope = envelope_of(car) if isinstance(car, Car) else car.envelope()
        self.profile = (
            profile_of(car, self.envelope) if isinstance(car, Car) else learned_profile(car)
        )
        self.senses.tyre_temperatures[:] = self.profile.best_temperature
        if isinstance(car, LearnedCar):
            self.memory.delay = car.delay_s

    def _replan(self) -> None:
        crests = trust_over_crests(self.ways.line, self.envelope, self.practice.points_m)
        plan = plan_along(self.ways, self.envelope, self.practice.trust * crests)
        length = single(self.track.length_m)
        self._known = Knowledge(plan, np.array([self.profile]), length, self.track.closed)

    @property
    def lessons(self) -> Lessons:
        return Lessons(grip=1 + self.memory.learned_grip, trust=self.practice.proven_trust.tolist())

    def restart(self) -> None:
        """Begin a new session from a standstill, keeping what has been learned."""
        learned = self.memory.learned_grip, self.memory.delay
        self._cockpit.memory[:] = new_records(Memory, 1)
        self.memory.learned_grip, self.memory.delay = learned
        self._cockpit.controls[:] = new_records(Controls, 1)
        self.logged, self._lap_began, self._last_s = 0, 0, 0.0
        self._placed = np.zeros(len(self._cockpit.poses), bool)

    def drive(self, step_s: float) -> Controls:
        """The controls for the next `step_s` seconds. Call it once the car may go."""
        if len(self._placed) > 1 or not self.logged:
            self._place_newcomers()
        take_step(self._known, self._cockpit, float(step_s))
        self._keep_log()
        return self.controls

    def _place_newcomers(self) -> None:
        """A car that has just appeared is in the nearest sector that runs its way."""
        poses = self._cockpit.poses
        present = ~poses["ghost"]
        for car in np.flatnonzero(present & ~self._placed).tolist():
            pose, gates = self.senses if car == 0 else poses[car], self.track.main["entry"]
            facing = gates["across_y"] * pose.forward_x - gates["across_x"] * pose.forward_y
            away = np.hypot(gates["x"] - pose.x, gates["y"] - pose.y)
            poses[car].place.sector = int(np.argmin(away - facing * self.track.width_m))
        self._placed = present

    def _keep_log(self) -> None:
        if self.logged == LOG_ROWS:
            self.logged = self._lap_began = 0
        self.log[self.logged] = self._cockpit.sample[0]
        self.logged += 1
        s = self.senses.s
        if s < self._last_s - self.track.length_m / 2:
            lap = self.log[self._lap_began : self.logged - 1]
            if len(lap) and np.ptp(lap["s"]) > self.track.length_m / 2:
                self._review(lap)
            self._lap_began = self.logged - 1
        self._last_s = s

    def _review(self, lap: Array[Sample]) -> None:
        if self.practice.review(lap, pushing=self.practising):
            self._replan()
