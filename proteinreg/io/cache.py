"""A folder of finished work, shared by jobs that may run at the same time."""

import logging
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from proteinreg.io.files import replacing

log = logging.getLogger(__name__)


class ArrayCache:
    """Named arrays under a hexadecimal key.

    Each entry is one checksummed file, put in place by a rename. So it needs no locks, which shared file systems
    handle badly: two jobs that miss together both compute the entry, and either copy stays.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __contains__(self, key: str) -> bool:
        return self._path(key).exists()

    def get(self, key: str) -> dict[str, np.ndarray] | None:
        """The entry, or None if it is missing or damaged."""
        try:
            with self._path(key).open("rb") as stream, np.load(stream) as entry:
                return dict(entry)
        except FileNotFoundError:
            return None
        except (ValueError, EOFError, zipfile.BadZipFile):
            log.warning("%s is damaged and will be computed again.", self._path(key))
            return None

    def put(self, key: str, arrays: Mapping[str, np.ndarray]) -> None:
        with replacing(self._path(key)) as scratch, scratch.open("wb") as stream:
            np.savez(stream, allow_pickle=False, **arrays)

    def discard(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"
