"""The other files that loading a track or a car reads, which no output may replace."""

import contextlib
import pkgutil
from pathlib import Path

from outbrake.core.errors import OutbrakeError

EDGE, MAP, VEHICLE = "track_edges:other_edge", "track_yaml:map_image", "tum_vehicle:vehicle_tables"
FINDERS = {
    **dict.fromkeys((".tsv", ".txt", ".dat"), (EDGE,)),
    **dict.fromkeys((".csv", ""), (EDGE, VEHICLE)),
    **dict.fromkeys((".yaml", ".yml"), (MAP,)),
    ".ini": (VEHICLE,),
}


def companions_of(path: Path) -> list[Path]:
    """The other edge, a map's image, or a TUM vehicle's tables."""
    files: list[Path | None] = []
    for name in (VEHICLE,) if path.is_dir() else FINDERS.get(path.suffix.lower(), ()):
        with contextlib.suppress(OutbrakeError):  # not of that kind, or loading it will say why
            found = pkgutil.resolve_name(f"outbrake.formats.{name}")(path)
            files += found if isinstance(found, list) else [found]
    return list(filter(None, files))
