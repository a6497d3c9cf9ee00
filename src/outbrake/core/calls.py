"""Calling an entry point on every tick, where working out its arguments' types would cost most."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

T = TypeVar("T")


def bound(entry: Callable[..., T], *fixed: Any, then: tuple[Any, ...] = ()) -> Callable[..., T]:
    """`entry`, compiled and given its first arguments. The rest must be typed as in `then`."""
    compiled = cast(Any, entry).compile(tuple(map(numba.typeof, (*fixed, *then))))
    return functools.partial(compiled, *fixed)
