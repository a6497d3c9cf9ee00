"""Cars and envelopes by bundled name or by file."""

from pathlib import Path

from outbrake.car.envelope import Envelope, point_mass
from outbrake.car.limits import envelope_of
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike
from outbrake.core.settings import file_or_bundled, read_settings

BUNDLED = Path(__file__).parent / "bundled"
POINT_MASS = "point-mass"


def load_car(source: PathLike | Car = "gt") -> Car:
    if isinstance(source, Car):
        return source
    if str(source).lower() == POINT_MASS:
        raise OutbrakeError(f"{POINT_MASS} is only a grip envelope, for lines. Race a car like gt.")
    return read_settings(Car, file_or_bundled(source, BUNDLED, "car"))


def load_envelope(source: PathLike | Car | Envelope = "gt") -> Envelope:
    if isinstance(source, Envelope):
        return source
    if isinstance(source, str) and source.lower() == POINT_MASS:
        return point_mass()
    return envelope_of(load_car(source))
