"""Compiling functions with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use and cache on disk: beside the package or, if that is read-only, in the user's cache.

    numba notices edits to the kernel's own file only: after changing a helper elsewhere, delete `__pycache__`.
    """
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # No folder is writable.
        return njit(function, nogil=True, error_model="numpy")
