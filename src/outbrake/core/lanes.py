"""Interleaved records: the layout that lets a loop over cars run in vector instructions.

A block holds several records, one to a lane, and keeps each field's values side by side. Kernels
still see one ordinary record at a time. Every field must be four bytes wide.
"""

from typing import Any, Protocol, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from outbrake.core.records import Table, dtype_of

T = TypeVar("T")

CPU_LANES = 8
_FIELD_BYTES = 4


def _spread(dtype: np.dtype[Any], lanes: int) -> np.dtype[Any]:
    if dtype.fields is None:
        assert dtype.itemsize == _FIELD_BYTES, dtype
        return dtype
    layout = {
        "names": list(dtype.fields),
        "formats": [_spread(field[0], lanes) for field in dtype.fields.values()],
        "offsets": [field[1] * lanes for field in dtype.fields.values()],
        "itemsize": (dtype.itemsize - _FIELD_BYTES) * lanes + _FIELD_BYTES,
        "aligned": True,
    }
    return cast(np.dtype[Any], np.dtype(cast(Any, layout)))


def new_blocks(kind: type[T], count: int, lanes: int) -> Table[T]:
    """Zeroed room for `count` records, indexed by [block, lane]."""
    packed = dtype_of(cast(Any, kind))
    blocks, block_bytes, cache_line = -(-count // lanes), packed.itemsize * lanes, 64
    memory = np.zeros(blocks * block_bytes + cache_line, np.uint8)
    start = -memory.ctypes.data % cache_line
    strides = (block_bytes, _FIELD_BYTES)
    spread = np.dtype((np.record, _spread(packed, lanes)))
    return cast(Table[T], np.ndarray((blocks, lanes), spread, memory, start, strides))


def _typed_in_lane(typing_context: Any, first: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        record, index = arguments
        fields = builder.bitcast(record, ir.FloatType().as_pointer())
        return builder.bitcast(builder.gep(fields, [index], inbounds=True), record.type)

    return first(first, lane), emit


class _InLane(Protocol):
    def __call__(self, first: T, lane: int, /) -> T: ...


# `in_lane(blocks[block, 0], lane)` is `blocks[block, lane]` with a stride known when compiling.
in_lane: _InLane = intrinsic(_typed_in_lane)
