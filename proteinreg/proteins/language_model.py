"""ESM-2 features for each residue, computed once for each sequence, model revision and layer."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from proteinreg.cache import ArrayCache
from proteinreg.errors import InputError
from proteinreg.files import digest
from proteinreg.proteins.model_files import model_folder, model_revision

log = logging.getLogger(__name__)

_RESIDUES_PER_GPU_BATCH = 65_536
_PROGRESS_EVERY = 500


class Embedder:
    """Layer k is the output of the k-th transformer block, before any final normalization."""

    def __init__(self, model: str, cache: Path, device: torch.device) -> None:
        self._folder, self._device = model_folder(model), device
        self._cache = ArrayCache(cache / "esm2" / model_revision(model))
        self._networks: dict[int, Any] = {}

    def fill(self, sequences: Iterable[str], layers: Sequence[int]) -> None:
        """Embed whatever the cache lacks, all layers in one pass."""
        missing = [s for s in dict.fromkeys(sequences) if any(digest(s, k) not in self._cache for k in layers)]
        if missing:
            log.info("Embedding %d sequences, %d residues", len(missing), sum(map(len, missing)))
        for done, _ in enumerate(self._embed(missing, layers), 1):
            if done % _PROGRESS_EVERY == 0:
                log.info("Embedded %d of %d", done, len(missing))

    def residues(self, sequence: str, layer: int) -> np.ndarray:
        """Features of shape (length, width), in half precision."""
        entry = self._cache.get(digest(sequence, layer))
        return next(self._embed([sequence], [layer]))[layer] if entry is None else entry["features"]

    def _embed(self, sequences: list[str], layers: Sequence[int]) -> Iterator[dict[int, np.ndarray]]:
        for batch in self._batches(sequences):
            states = self._hidden_states(batch, layers)
            for row, sequence in enumerate(batch):
                features = {layer: states[layer][row, 1 : len(sequence) + 1] for layer in layers}
                for layer in layers:
                    self._cache.put(digest(sequence, layer), {"features": features[layer]})
                yield features

    def _batches(self, sequences: list[str]) -> Iterator[list[str]]:
        """One sequence at a time on CPU, where batches gain little and would let neighbours change the rounding."""
        waiting = sorted(sequences, key=len, reverse=True)
        start = 0
        while start < len(waiting):
            size = 1 if self._device.type == "cpu" else max(1, _RESIDUES_PER_GPU_BATCH // len(waiting[start]))
            yield waiting[start : start + size]
            start += size

    def _hidden_states(self, batch: list[str], layers: Sequence[int]) -> dict[int, np.ndarray]:
        network = self._network(max(layers))
        # J is the one letter that the vocabulary lacks.
        tokens = self._tokenizer([s.replace("J", "X") for s in batch], padding=True, return_tensors="pt")
        with torch.inference_mode():
            states = network(**tokens.to(self._device), output_hidden_states=True).hidden_states
        return {layer: states[layer].half().cpu().numpy() for layer in layers}

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import EsmTokenizer

        return EsmTokenizer.from_pretrained(self._folder)

    def _network(self, depth: int) -> Any:
        """The model's first `depth` blocks: those after them would be wasted work."""
        if depth not in self._networks:
            import transformers

            transformers.logging.set_verbosity_error()
            transformers.logging.disable_progress_bar()
            network = transformers.EsmModel.from_pretrained(self._folder, add_pooling_layer=False, dtype=torch.float32)
            if depth > len(network.encoder.layer):
                raise InputError(f"{self._folder} has {len(network.encoder.layer)} layers, so there is no layer {depth}.")
            network.encoder.layer = network.encoder.layer[:depth]
            network.encoder.emb_layer_norm_after = None
            self._networks[depth] = network.to(self._device).eval()
        return self._networks[depth]
