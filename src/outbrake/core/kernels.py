"""The decorators that turn plain typed functions into kernels. All Numba options live here.

A kernel allocates nothing, raises nothing, and takes scalars, records and arrays.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numba.core.registry import CPUDispatcher

from outbrake.core.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# A conversion for use in kernels. Integers and global floats would otherwise promote to float64.
single = cast(Callable[[float], float], np.float32)

_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "fastmath": False,  # said outright, or a kernel would take after its caller
}
# Only solvers take these liberties. With any of them, two builds of the simulator can round
# differently, and recorded controls then fail to reproduce a race.
_FAST_MATHS = {"fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"}}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}


class _InnerKernel(CPUDispatcher):  # type: ignore[misc]
    """Machine code when a kernel calls it, plain Python (on NumPy arrays too) when Python does."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*arguments, **named)


class _Stage(_InnerKernel):
    def add_overload(self, compiled: Any) -> None:
        super().add_overload(compiled)
        # Inlined, its arithmetic would be rearranged differently for each caller.
        compiled.library.get_function(compiled.fndesc.mangled_name).add_function_attribute(
            "noinline"
        )


def _with_single_literals(function: F) -> F:
    def narrowed(constant: object) -> object:
        if isinstance(constant, tuple):
            return tuple(map(narrowed, constant))
        return np.float32(constant) if isinstance(constant, float) else constant

    code = cast(FunctionType, function).__code__
    function.__code__ = code.replace(co_consts=tuple(map(narrowed, code.co_consts)))
    return function


def kernel(function: F) -> F:
    """An inner kernel whose float literals are float32."""
    return cast(F, _InnerKernel(_with_single_literals(function), targetoptions={**_INNER_OPTIONS}))


def double_kernel(function: F) -> F:
    """An inner kernel whose float literals stay float64, for solvers."""
    return cast(F, _InnerKernel(function, targetoptions=_INNER_OPTIONS | _FAST_MATHS))


def stage(function: F) -> F:
    """An inner kernel that stays a function of its own, so that every caller runs the same code."""
    options = {**_INNER_OPTIONS, "forceinline": False}
    return cast(F, _Stage(_with_single_literals(function), targetoptions=options))


def entry_point(function: F) -> F:
    """A kernel that Python calls: cached on disk, and run without the interpreter lock.

    Its float literals stay float64. Call it with one set of argument types only.
    """
    dispatcher = CPUDispatcher(function, targetoptions={**_OPTIONS, **_FAST_MATHS, "nogil": True})
    dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)
