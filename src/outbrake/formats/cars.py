"""Cars and envelopes from Outbrake's own files and from other tools'."""

from pathlib import Path

from outbrake.car import loading
from outbrake.car.envelope import Envelope
from outbrake.car.spec import Car
from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike


def load_car(source: PathLike | Car = "gt") -> Car:
    """A bundled name, a TOML file, a TORCS XML file or `torcs:NAME`."""
    if isinstance(source, Car):
        return source
    if _is_tum(source):
        raise OutbrakeError(
            f"{source}: would be a TUM vehicle, which is only a grip envelope, for lines. "
            "Race a car like gt, or a .toml or TORCS .xml file."
        )
    if _is_torcs(source):
        from outbrake.formats.torcs.car import read_torcs_car

        return read_torcs_car(source)
    return loading.load_car(source)


def load_envelope(source: PathLike | Car | Envelope = "gt") -> Envelope:
    """Any car's envelope, `point-mass`, or TUM's vehicle files: any one, or their folder."""
    if isinstance(source, Car | Envelope):
        return loading.load_envelope(source)
    if _is_tum(source):
        from outbrake.formats.tum_vehicle import read_tum_envelope

        return read_tum_envelope(Path(source))
    return loading.load_envelope(load_car(source) if _is_torcs(source) else source)


def _is_torcs(source: PathLike) -> bool:
    return str(source).lower().startswith("torcs:") or Path(source).suffix.lower() == ".xml"


def _is_tum(source: PathLike) -> bool:
    path = Path(source)
    if path.is_dir():  # unless it only happens to have a bundled car's name
        bundled = (loading.POINT_MASS, *(file.stem for file in loading.BUNDLED.glob("*.toml")))
        return str(source).lower() not in bundled
    return path.suffix.lower() in (".csv", ".ini") and path.is_file()
