"""Finds tracks, cars and shared files in the user's own copy of TORCS."""

import difflib
import os
from pathlib import Path

from outbrake.core.errors import OutbrakeError

DATA_VARIABLE = "TORCS_DATA"
USUAL_FOLDERS = (
    "/usr/share/games/torcs",
    "/usr/local/share/games/torcs",
    "C:/Program Files (x86)/torcs",
    "C:/Program Files/torcs",
)
CURE = f"Install TORCS, or set {DATA_VARIABLE} to the folder that holds its tracks and cars."


def data_folder() -> Path | None:
    chosen = os.environ.get(DATA_VARIABLE)
    folders = map(Path, [chosen] if chosen else USUAL_FOLDERS)
    return next((folder for folder in folders if folder.is_dir()), None)


def installed(kind: str) -> dict[str, Path]:
    """The file of each "track" or "car", by name."""
    folder = data_folder()
    pattern = {"track": "tracks/*/*/*.xml", "car": "cars/*/*.xml"}[kind]
    paths = sorted(folder.glob(pattern), key=lambda path: path.stem.lower()) if folder else []
    return {path.stem.lower(): path for path in paths if path.stem == path.parent.name}


def installed_file(kind: str, name: str) -> Path:
    files, wanted = installed(kind), name.lower()
    if not files:
        raise OutbrakeError(f"torcs:{name}: TORCS's {kind}s were not found. {CURE}")
    if wanted not in files:
        hint = "".join(f" Did you mean {x}?" for x in difflib.get_close_matches(wanted, files, 1))
        raise OutbrakeError(
            f"torcs:{name}: TORCS has no such {kind}.{hint} Its {kind}s: {', '.join(files)}."
        )
    return files[wanted]


def shared_file(name: str, user: Path, depth: int) -> Path:
    """A file of the TORCS that lies `depth` folders above `user`, or else of the installed one."""
    for folder in (*user.resolve().parents[depth : depth + 1], data_folder()):
        if folder and (folder / name).is_file():
            return folder / name
    raise OutbrakeError(f"{user}: needs TORCS's {name}, which was not found. {CURE}")
