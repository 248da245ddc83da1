"""Compiling functions with numba."""

import ast
import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and cache on disk: beside the package or, if that is read-only, in the user's cache.

    numba files machine code under the function's name, so the name gets a hash of all that decides the code. That
    includes helpers and constants from other files, whose edits numba would miss. It also includes the processor:
    numba saves without a lock, so two kinds of node that shared a name could end up with each other's code.
    """
    processor = repr(cpu_target.target_context.codegen().magic_tuple()).encode()
    function.__qualname__ += f"_{hashlib.sha256(_fingerprint(function.__module__) + processor).hexdigest()[:12]}"
    compiled = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _OptionalCache(function)
    return compiled


class _OptionalCache(FunctionCache):
    """numba's cache, without which a kernel still runs."""

    def load_overload(self, argument_types: Any, context: Any) -> Any:
        found = super().load_overload(argument_types, context)
        # Two processes that compile for different types at once may save under one name.
        return found if found and found.signature.args == tuple(argument_types) else None

    def save_overload(self, argument_types: Any, compiled: Any) -> None:
        with suppress(OSError):  # The quota may be full.
            super().save_overload(argument_types, compiled)


@cache
def _fingerprint(module: str) -> bytes:
    """Hash a module's source, and all that it imports from its own package or ours, directly or not."""
    packages = {module.partition(".")[0], __name__.partition(".")[0]}
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name.partition(".")[0] in packages and _source(name):
            found.add(name)
            waiting += _imported_names(name)
    return hashlib.sha256(b"".join(_source(name) for name in sorted(found))).digest()


@cache
def _source(module: str) -> bytes:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_bytes() if file and Path(file).is_file() else b""


@cache
def _imported_names(module: str) -> list[str]:
    """List what a module imports at its top. Some of these names are functions, which have no source of their own."""
    names = []
    for statement in ast.parse(_source(module)).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            names += [statement.module, *(f"{statement.module}.{alias.name}" for alias in statement.names)]
    return names
