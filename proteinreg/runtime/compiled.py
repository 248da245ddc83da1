"""Compiling functions with numba."""

import ast
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and cache on disk: beside the package or, if that is read-only, in the user's cache.

    numba notices edits to a kernel's own file only, though helpers and constants from other files are compiled into
    it. It files the machine code under the function's name, so the name gets a hash of all those sources.
    """
    function.__qualname__ += f"_{_fingerprint(function.__module__)}"
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # No folder is writable.
        return njit(function, nogil=True, error_model="numpy")


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module's source, and of all that it imports from its own package or ours, directly or not."""
    packages = {module.partition(".")[0], __name__.partition(".")[0]}
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name.partition(".")[0] in packages and _source(name):
            found.add(name)
            waiting += _imported_names(name)
    return hashlib.sha256(b"".join(_source(name) for name in sorted(found))).hexdigest()[:8]


@cache
def _source(module: str) -> bytes:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_bytes() if file and Path(file).is_file() else b""


@cache
def _imported_names(module: str) -> list[str]:
    """What the statements at the top of a module name. Some of these are functions, and have no source of their own."""
    names = []
    for statement in ast.parse(_source(module)).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            names += [statement.module, *(f"{statement.module}.{alias.name}" for alias in statement.names)]
    return names
