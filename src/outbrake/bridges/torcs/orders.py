"""What the pilot in the child process is told, and what it reports back."""

from typing import Self

from pydantic import model_validator

from outbrake.car.learned import LearnedCar
from outbrake.core.settings import Settings
from outbrake.driver.memory import Technique
from outbrake.pilot.practice import Lessons

PILOT_MODULE = "outbrake.bridges.torcs.pilot_child"
DEBRIEF_FILE, LOG_FILE, RECORDING_FILE = "debrief.json", "log.npy", "recording.npz"


class Orders(Settings):
    profile: LearnedCar | None = None  # in place of the car's own file
    setup: dict[str, float | str] = {}  # noqa: RUF012 (pydantic copies it)
    fuel_laps: int | None = None  # that the setup's fuel is reckoned for, if not this race's
    lessons: Lessons | None = None
    practising: bool = False
    exploring: bool = False  # identify the car, and then stop
    recording: bool = False
    technique: dict[str, float] = {}  # noqa: RUF012 (fields of `Technique` to change)

    @model_validator(mode="after")
    def _technique_is_known(self) -> Self:
        for name in self.technique.keys() - Technique.__annotations__:
            raise ValueError(f"a driver's technique has no {name!r}")
        return self

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Debrief(Settings):
    lessons: Lessons
    fuel_per_km: float  # litres
    learned: LearnedCar | None = None
