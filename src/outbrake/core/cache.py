"""Keeps compiled entry points on disk, in a folder named after the source that went into them.

Numba's own cache watches one file, so it serves stale code when a callee elsewhere changes.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching

_SOURCE_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from (outbrake(?:\.\w+){2,}) import", re.MULTILINE)

on_compile: list[Callable[[], None]] = []  # called before an entry point is compiled


def cache_folder() -> Path:
    return Path(os.environ.get("OUTBRAKE_CACHE_DIR") or platformdirs.user_cache_dir("outbrake"))


@functools.cache
def source_hash(path: Path) -> str:
    """Hash a module together with every Outbrake module that it imports, at any depth."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for module in _OWN_IMPORT.findall(source):
        imported = _SOURCE_ROOT.joinpath(*module.decode().split(".")).with_suffix(".py")
        digest.update(source_hash(imported).encode())
    return digest.hexdigest()[:20]


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        self._py_file = path

    @classmethod
    def from_function(cls, function: Callable[..., Any], path: str) -> "_Locator":
        return cls(path)

    def get_cache_path(self) -> str:
        return str(cache_folder() / self.get_source_stamp())

    def get_source_stamp(self) -> str:
        return source_hash(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return "0"


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # The base class first loads all of Numba's compiler, which finished code does not need.
        with contextlib.suppress(Exception):  # whatever is wrong with the files, compile afresh
            if compiled := self._load_overload(signature, target_context):
                return compiled
        for listener in tuple(on_compile):
            listener()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # a folder that cannot be written only costs time
            try:
                super().save_overload(signature, compiled)
            except (EOFError, pickle.UnpicklingError):  # Numba's index was damaged
                self.flush()
                super().save_overload(signature, compiled)
