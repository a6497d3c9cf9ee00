"""A learned car's profile, as a TOML file."""

from pathlib import Path

import tomli_w

from outbrake.car.learned import LearnedCar
from outbrake.car.spec import Car
from outbrake.core.files import PathLike, read_text, replacing
from outbrake.core.settings import read_settings
from outbrake.formats.cars import load_car


def write_learned_car(car: LearnedCar, path: PathLike) -> None:
    with replacing(path) as file:
        tomli_w.dump(car.model_dump(), file)


def read_learned_car(path: PathLike) -> LearnedCar:
    return read_settings(LearnedCar, path)


def load_car_or_profile(source: PathLike | Car | LearnedCar) -> Car | LearnedCar:
    """Anything that a pilot can drive by."""
    if isinstance(source, Car | LearnedCar):
        return source
    is_toml = Path(source).suffix.lower() == ".toml" and Path(source).is_file()
    is_profile = is_toml and "cornering_mps2" in read_text(source)
    return read_learned_car(source) if is_profile else load_car(source)
