"""Records: annotated classes that describe the rows of NumPy arrays, for kernels and for mypy."""

import functools
from collections.abc import Iterator
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Double = Annotated[float, np.float64]  # a plain `float` field is float32

_SCALARS = {float: np.float32, int: np.int32, bool: np.bool_}


class Array(Protocol[T]):
    """An array of T. Python code may also take a whole column of records by its name."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @overload
    def __getitem__(self, index: int | tuple[int, ...], /) -> T: ...
    @overload
    def __getitem__(self, index: slice, /) -> "Array[T]": ...
    @overload
    def __getitem__(self, index: str, /) -> NDArray[Any]: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...


class Table(Protocol[T]):
    """A two-dimensional array of T."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @overload
    def __getitem__(self, index: tuple[int, int], /) -> T: ...
    @overload
    def __getitem__(self, index: int | tuple[slice, int], /) -> Array[T]: ...
    @overload
    def __getitem__(self, index: slice, /) -> "Table[T]": ...
    @overload
    def __getitem__(self, index: str, /) -> NDArray[Any]: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...
    def __len__(self) -> int: ...


@functools.cache
def dtype_of(hint: Any) -> np.dtype[Any]:
    """The dtype of a record class, or of a field such as `Annotated[Array[float], (4, 8)]`."""
    if hint in _SCALARS:
        return np.dtype(_SCALARS[hint])
    if get_origin(hint) is Annotated:
        inner, detail = get_args(hint)
        if get_origin(inner) is Array:
            return np.dtype((dtype_of(get_args(inner)[0]), detail))
        return np.dtype(detail)  # type: ignore[no-any-return]
    fields = [(name, dtype_of(field)) for name, field in hint.__annotations__.items()]
    return np.dtype(fields, align=True)


def new_records(kind: type[T], shape: int | tuple[int, ...]) -> Array[T]:
    """An array of zeroed records. Rows have attributes; columns are taken by name."""
    dtype = dtype_of(cast(Any, kind))
    return cast(Array[T], np.zeros(shape, (np.record, dtype) if dtype.names else dtype))


def new_table(kind: type[T], rows: int, columns: int) -> Table[T]:
    return cast(Table[T], new_records(kind, (rows, columns)))
