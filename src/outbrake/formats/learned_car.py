"""A learned car's profile, as a TOML file."""

import tomli_w

from outbrake.car.learned import LearnedCar
from outbrake.core.files import PathLike, replacing
from outbrake.core.settings import read_settings


def write_learned_car(car: LearnedCar, path: PathLike) -> None:
    with replacing(path) as file:
        tomli_w.dump(car.model_dump(), file)


def read_learned_car(path: PathLike) -> LearnedCar:
    return read_settings(LearnedCar, path)
