"""ESM-2 features for each residue, computed once for each sequence, model revision and layer."""

import logging
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from proteinreg.embedding.esm2 import Esm2
from proteinreg.embedding.model_files import model_folder, model_revision
from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import digest

log = logging.getLogger(__name__)

# ESM-2 was trained on at most 1,022 residues. Longer proteins are embedded in overlapping pieces.
_PIECE, _OVERLAP = 1022, 128
_PROGRESS_EVERY = 500


def embed(sequence: str, model: str, layers: Sequence[int], device: torch.device) -> dict[int, np.ndarray]:
    """Each layer's features, of shape (length, width), in half precision. Layer k is the k-th block's output."""
    network, pieces = _network(model, max(layers), device), []
    count = max(1, -(-(len(sequence) - _OVERLAP) // (_PIECE - _OVERLAP)))
    cuts = np.linspace(0, len(sequence) - _OVERLAP, count + 1).astype(int)
    for index in range(count):
        states = dict(enumerate(network.layers(sequence[cuts[index] : cuts[index + 1] + _OVERLAP]), 1))
        kept = slice(_OVERLAP // 2 if index else None, -_OVERLAP // 2 if index < count - 1 else None)
        pieces.append({layer: states[layer][kept].half().cpu().numpy() for layer in layers})
    return {layer: np.concatenate([piece[layer] for piece in pieces]) for layer in layers}


@lru_cache(maxsize=4)
def _network(model: str, depth: int, device: torch.device) -> Esm2:
    return Esm2(model_folder(model), depth, device)


class Embedder:
    """`embed`, behind a cache that all of a benchmark's tasks and jobs share."""

    def __init__(self, model: str, cache: Path, device: torch.device) -> None:
        self._model, self._device = model, device
        self._cache = ArrayCache(cache / "esm2" / model_revision(model))

    def fill(self, sequences: Iterable[str], layers: Sequence[int]) -> None:
        """Embed whatever the cache lacks, all layers in one pass."""
        missing = [s for s in dict.fromkeys(sequences) if any(digest(s, k) not in self._cache for k in layers)]
        if missing:
            log.info("Embedding %d sequences, %d residues", len(missing), sum(map(len, missing)))
        for done, sequence in enumerate(missing, 1):
            self._stored(sequence, layers)
            if done % _PROGRESS_EVERY == 0:
                log.info("Embedded %d of %d", done, len(missing))

    def residues(self, sequence: str, layer: int) -> np.ndarray:
        entry = self._cache.get(digest(sequence, layer))
        return self._stored(sequence, [layer])[layer] if entry is None else entry["features"]

    def _stored(self, sequence: str, layers: Sequence[int]) -> dict[int, np.ndarray]:
        found = embed(sequence, self._model, layers, self._device)
        for layer, features in found.items():
            self._cache.put(digest(sequence, layer), {"features": features})
        return found
