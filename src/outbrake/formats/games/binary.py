"""Reads records from a binary file, trusting none of its counts."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from outbrake.core.errors import OutbrakeError
from outbrake.core.files import PathLike, read_bytes
from outbrake.core.records import Floats

MAX_MAGNITUDE = 1e9  # of any coordinate or distance


class BinaryFile:
    def __init__(self, path: PathLike) -> None:
        self.path, self.content, self.at = path, read_bytes(path), 0

    @property
    def remaining(self) -> int:
        return len(self.content) - self.at

    def take(self, layout: DTypeLike, count: int, what: str) -> NDArray[Any]:
        size = np.dtype(layout).itemsize * count
        if not 0 <= size <= self.remaining:
            self.refuse(f"{what} should take {size:,} bytes, but {self.remaining:,} remain")
        self.at += size
        return np.frombuffer(self.content, layout, count, self.at - size)

    def count(self, what: str, least: int, most: int) -> int:
        return self.within(int(self.take("<i4", 1, what)[0]), what, least, most)

    def within(self, value: int, what: str, least: int, most: int) -> int:
        if not least <= value <= most:
            allowed = f"{least:,}" if least == most else f"{least:,} to {most:,}"
            self.refuse(f"{what} is {value:,}, where it can be {allowed}")
        return value

    def floats(self, values: NDArray[Any], what: str) -> Floats:
        """A field of every record, in double precision."""
        sound = (np.abs(values) < MAX_MAGNITUDE).reshape(len(values), -1).all(axis=1)
        if not sound.all():
            self.refuse(f"{what} of point {np.argmin(sound) + 1} is not a usable number")
        return values.astype(float)

    def require_end(self) -> None:
        if self.remaining:
            self.refuse(f"{self.remaining:,} bytes are left over after all that it counts")

    def refuse(self, problem: str) -> NoReturn:
        raise OutbrakeError(
            f"{self.path}, byte {self.at:,}: {problem}. "
            "The file is cut short or damaged; copy or export it again."
        )
