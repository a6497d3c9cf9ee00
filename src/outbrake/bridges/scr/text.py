"""Records to SCR's `(name value ...)` groups and back, in a few microseconds."""

import math
from typing import Annotated, Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from pydantic.alias_generators import to_camel

from outbrake.core.calls import bound
from outbrake.core.kernels import double_kernel, entry_point
from outbrake.core.records import Array, Floats, dtype_of, new_records

T = TypeVar("T")
Bytes = NDArray[np.uint8]

MAX_DATAGRAM = 4096  # bytes that are read; servers that add a camera image put it last
MAX_NAME = 16
DIGITS = 6
LARGEST = 1e30  # anything more, or less than its inverse, counts as 0
OPEN, CLOSE, SPACE, PLUS, MINUS, POINT, ZERO, EXPONENT = b"() +-.0e"
LOWER_CASE = 0x20


class Group:
    name: Annotated[Array[Annotated[int, np.uint8]], (MAX_NAME,)]
    name_length: int
    first: int  # index of its first value
    count: int


class Message(Generic[T]):
    """One record whose fields are all doubles, and a buffer for its text."""

    def __init__(self, kind: type[T]) -> None:
        self.records = new_records(kind, 1)
        self.values: Floats = np.asarray(self.records).view(np.float64)
        self.groups = groups_of(kind)
        self.text: Bytes = np.zeros(MAX_DATAGRAM, np.uint8)
        self.buffer = self.text.data
        # Takes in that many bytes of `text`, and gives a bit for each group that was sound.
        self.read = bound(read_groups, self.text, self.groups, self.values, then=(0,))

    def parse(self, datagram: bytes) -> int:
        length = min(len(datagram), MAX_DATAGRAM)
        self.buffer[:length] = datagram[:length]
        return self.read(length)

    def written(self) -> memoryview:
        """The record as a datagram, which lasts until the next call."""
        return self.buffer[: _write(self.text, self.groups, self.values)]


def groups_of(kind: type) -> Array[Group]:
    dtype = dtype_of(cast(Any, kind))
    names = dtype.names or ()
    groups = new_records(Group, len(names))
    first = 0
    for group, field in zip(groups, names, strict=True):
        name = list(to_camel(field).encode())
        group.name[: len(name)], group.name_length = name, len(name)
        group.first, group.count = first, math.prod(dtype[field].shape)
        first += group.count
    return groups


@entry_point
def _write(text: Bytes, groups: Array[Group], values: Floats) -> int:
    return write_groups(text, groups, values)


@double_kernel
def write_groups(text: Bytes, groups: Array[Group], values: Floats) -> int:
    """Gives the length of the text, which ends in a NUL as all of a server's datagrams do."""
    at = 0
    for index in range(len(groups)):
        group = groups[index]
        at = _put(text, at, OPEN)
        for letter in range(group.name_length):
            at = _put(text, at, group.name[letter])
        for value in range(group.first, group.first + group.count):
            at = _write_number(text, _put(text, at, SPACE), values[value])
        at = _put(text, at, CLOSE)
    return _put(text, at, 0)


@double_kernel
def _put(text: Bytes, at: int, byte: int) -> int:
    text[at] = byte
    return at + 1


@double_kernel
def _write_number(text: Bytes, at: int, value: float) -> int:
    """As C's `%g` does."""
    size = abs(value)
    if not 1 / LARGEST < size < LARGEST:
        return _put(text, at, ZERO)
    if value < 0:
        at = _put(text, at, MINUS)
    if size < 10**DIGITS and size == int(size):  # most of a frame, and quickly done
        count, limit = 1, 10
        while size >= limit:
            count, limit = count + 1, limit * 10
        return _write_digits(text, at, int(size), count, 0)
    power, scaled = DIGITS - 1, size
    while scaled < 10 ** (DIGITS - 1) - 0.05:
        power, scaled = power - 1, scaled * 10
    while scaled >= 10**DIGITS - 0.5:
        power, scaled = power + 1, scaled / 10
    digits = int(scaled + 0.5)
    if -4 <= power < DIGITS:
        return _write_decimal(text, at, digits, DIGITS - 1 - power)
    at = _put(text, _write_decimal(text, at, digits, DIGITS - 1), EXPONENT)
    at = _put(text, at, MINUS if power < 0 else PLUS)
    return _put(text, _put(text, at, ZERO + abs(power) // 10), ZERO + abs(power) % 10)


@double_kernel
def _write_decimal(text: Bytes, at: int, digits: int, decimals: int) -> int:
    count = max(DIGITS, decimals + 1)
    while decimals > 0 and digits % 10 == 0:
        digits, decimals, count = digits // 10, decimals - 1, count - 1
    return _write_digits(text, at, digits, count, decimals)


@double_kernel
def _write_digits(text: Bytes, at: int, digits: int, count: int, decimals: int) -> int:
    end = place = at + count + (decimals > 0)
    for index in range(count):
        if index == decimals and decimals > 0:
            place -= 1
            text[place] = POINT
        place -= 1
        text[place], digits = ZERO + digits % 10, digits // 10
    return end


@entry_point
def read_groups(text: Bytes, groups: Array[Group], values: Floats, length: int) -> int:
    """Groups that are unknown, cut short or not made of numbers leave `values` as they were."""
    found, start = 0, -1
    for at in range(length):
        if text[at] == OPEN:
            start = at + 1
        elif text[at] == CLOSE and start >= 0:
            start = _past_spaces(text, start, at)
            for index in range(len(groups)):
                group = groups[index]
                if _is_named(text, start, at, group):
                    numbers = start + group.name_length
                    if _read_numbers(text, numbers, at, group, values, False):
                        _read_numbers(text, numbers, at, group, values, True)
                        found |= 1 << index
            start = -1
    return found


@double_kernel
def _past_spaces(text: Bytes, at: int, end: int) -> int:
    while at < end and text[at] <= SPACE:
        at += 1
    return at


@double_kernel
def _is_named(text: Bytes, at: int, end: int, group: Group) -> bool:
    matched = 0
    if at + group.name_length < end and text[at + group.name_length] <= SPACE:
        while matched < group.name_length and text[at + matched] == group.name[matched]:
            matched += 1
    return matched == group.name_length


@double_kernel
def _read_numbers(text: Bytes, at: int, end: int, group: Group, values: Floats, keep: bool) -> bool:
    for index in range(group.first, group.first + group.count):
        at = _past_spaces(text, at, end)
        value, after = _read_decimal(text, at, end)
        if after == at:
            return False
        at = after
        if text[at] | LOWER_CASE == EXPONENT:
            power, at = _read_decimal(text, at + 1, end)
            value *= 10.0**power
        if at < end and text[at] > SPACE:
            return False
        if keep:
            values[index] = value if abs(value) < LARGEST else 0.0
    return True


@double_kernel
def _read_decimal(text: Bytes, start: int, end: int) -> tuple[float, int]:
    """The number and where it ends, which is where it starts if there is none."""
    at, value, divisor, digits, past_point = start, 0.0, 1.0, 0, False
    if text[at] == MINUS or text[at] == PLUS:
        divisor, at = -1.0 if text[at] == MINUS else 1.0, at + 1
    while at < end:
        if ZERO <= text[at] <= ZERO + 9:
            value, digits = 10 * value + (text[at] - ZERO), digits + 1
            divisor *= 10.0 if past_point else 1.0
        elif text[at] == POINT and not past_point:
            past_point = True
        else:
            break
        at += 1
    return value / divisor, at if digits else start
