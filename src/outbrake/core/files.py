"""Reading users' files within limits, and writing theirs whole or not at all."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from outbrake.core.errors import OutbrakeError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 64_000_000


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise OutbrakeError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(content) > MAX_FILE_BYTES:
        raise OutbrakeError(f"{path}: is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    if not content.strip():
        raise OutbrakeError(f"{path}: the file is empty.")
    return content


def read_text(path: PathLike) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OutbrakeError(f"{path}, line {line}: is not UTF-8 text. Save it as UTF-8.") from None


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once all of it has been written."""
    target = Path(path).resolve()
    partial = target.parent / f".outbrake-{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not target.is_file():
            raise OutbrakeError(f"{path}: is not a regular file. Give a file name.")
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OutbrakeError(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
