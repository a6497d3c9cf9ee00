"""Frozen, validated settings, and the TOML files that they are read from."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_text

MAX_PROBLEMS_SHOWN = 4


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


S = TypeVar("S", bound=Settings)


def validated(kind: type[S], values: Mapping[str, Any], source: PathLike) -> S:
    """Build settings, or refuse with the key and the reason for each fault."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = [_described(problem) for problem in error.errors()[:MAX_PROBLEMS_SHOWN]]
        raise OutbrakeError(f"{source}: {'; '.join(problems)}.") from None


def _described(problem: Mapping[str, Any]) -> str:
    place = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
    reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "missing":
        reason = "is missing"
    elif problem["type"] == "extra_forbidden":
        reason = "is not a known key"
    elif isinstance(problem["input"], str | int | float):
        reason += f", not {problem['input']!r:.40}"
    return f"{place.lstrip('.')} {reason}".strip()


def read_settings(kind: type[S], path: PathLike) -> S:
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise OutbrakeError(f"{path}: is not valid TOML: {error}.") from None
    except RecursionError:
        raise OutbrakeError(f"{path}: its brackets are nested too deeply.") from None
    return validated(kind, values, path)


def file_or_bundled(name: PathLike, folder: Path, what: str) -> Path:
    """The file at `name` or else the bundled TOML file in `folder` that has that name."""
    bundled = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    wanted = str(name).lower()
    if wanted in bundled and not Path(name).is_file():
        return bundled[wanted]
    if Path(name).exists():
        return Path(name)
    hint = "".join(f" Did you mean {x}?" for x in difflib.get_close_matches(wanted, bundled, 1))
    raise OutbrakeError(
        f"{name}: no such file or bundled {what}.{hint} Bundled {what}s: {', '.join(bundled)}."
    )
