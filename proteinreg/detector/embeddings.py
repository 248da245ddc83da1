"""ESM-2's features as a detector reads them: a row for every few residues, from a cache where there is one."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch

from proteinreg.embedding.language_model import embed
from proteinreg.embedding.model_files import model_revision
from proteinreg.embedding.whitening import coarse
from proteinreg.errors import InputError
from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import digest


class Layer(NamedTuple):
    model: str  # a Hugging Face name, or a folder
    revision: str
    depth: int

    @classmethod
    def of(cls, model: str, depth: int) -> Self:
        return cls(str(Path(model).resolve()) if Path(model).is_dir() else model, model_revision(model), depth)

    def found_at(self, model: str | None) -> Self:
        """The same weights, in their usual place or in `model`."""
        found = self.of(model or self.model, self.depth)
        if found.revision != self.revision:
            raise InputError(f"{found.model} is not the ESM-2 that the model was trained with, which is {self.model}.")
        return found


RowSource = Callable[[str, Layer], np.ndarray]


class Embeddings:
    def __init__(self, device: torch.device, cache: Path | None) -> None:
        self.device, self._cache = device, None if cache is None else ArrayCache(cache / "rows")

    def holds(self, sequence: str, layer: Layer) -> bool:
        return self._cache is not None and _key(sequence, layer) in self._cache

    def rows(self, sequence: str, layer: Layer) -> np.ndarray:
        """In half precision with or without a cache, so that a cache changes no score."""
        if self._cache and (entry := self._cache.get(_key(sequence, layer))):
            return entry["rows"]
        rows = coarse(embed(sequence, layer.model, [layer.depth], self.device)[layer.depth]).astype(np.float16)
        if self._cache:
            self._cache.put(_key(sequence, layer), {"rows": rows})
        return rows


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "proteinreg"


def _key(sequence: str, layer: Layer) -> str:
    return digest(sequence, layer.revision, layer.depth)
