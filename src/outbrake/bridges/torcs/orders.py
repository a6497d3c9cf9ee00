"""What the pilot in the child process is told, and the files in which it answers."""

from outbrake.core.settings import Settings
from outbrake.pilot.learned_car import LearnedCar
from outbrake.pilot.practice import Lessons

PILOT_MODULE = "outbrake.bridges.torcs.pilot_child"
LOG_FILE, LESSONS_FILE = "log.npy", "lessons.json"


class Orders(Settings):
    profile: LearnedCar | None = None  # in place of the car's own file
    lessons: Lessons | None = None
    practising: bool = False
    technique: dict[str, float] = {}  # fields of `driver.memory.Technique` to change
