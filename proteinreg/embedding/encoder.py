"""The fixed encoder of the search: 512 bits for each three residues of a protein.

Two layers of ESM-2 are pooled and joined, and a fixed projection whitens and rotates them. The bits are the signs, so
that two rows' Hamming distance measures their angle. Nothing is fitted to a query or to labels.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch

from proteinreg.embedding.code_format import LAYERS, REVISION, projection
from proteinreg.embedding.esm2 import Esm2
from proteinreg.embedding.integer_esm2 import IntegerEsm2
from proteinreg.embedding.language_model import Piece, pieces
from proteinreg.embedding.model_files import DEFAULT_MODEL, model_folder, model_revision
from proteinreg.embedding.whitening import pooled
from proteinreg.errors import InputError
from proteinreg.runtime.vectors import has_feature

# On a CPU, a block's weights stay in the cache while a batch passes through it.
BATCH_RESIDUES = {"cpu": 2_000, "cuda": 32_000}
_LOADING = Lock()


class Encoder:
    """Turns proteins into codes. Threads may share one.

    Args:
        device: Where ESM-2 runs. The arithmetic is chosen to suit it, and moves a few bits in a thousand at most.
        esm2: A copy of the ESM-2 35M model, by Hugging Face name or folder.

    Raises:
        InputError: `esm2` is another model.
        ProteinregError: It could not be downloaded.
    """

    def __init__(self, device: torch.device, esm2: str | None = None) -> None:
        model = esm2 or DEFAULT_MODEL
        if model_revision(model) != REVISION:
            raise InputError(f"{model} is not the ESM-2 that the codes are made with, which is {DEFAULT_MODEL}.")
        self.device, self.batch_residues = device, BATCH_RESIDUES[device.type]
        with _LOADING:
            self._network = _network(model_folder(model), device)

    def features(self, sequences: Sequence[str]) -> list[np.ndarray]:
        """Each protein's pooled rows, with the layers side by side."""
        cut = [pieces(sequence) for sequence in sequences]
        distinct = sorted({piece.sequence for protein in cut for piece in protein}, key=lambda s: (len(s), s))
        found: dict[str, list[np.ndarray]] = {sequence: [] for sequence in distinct}
        for batch in _padded_batches(distinct, self.batch_residues):
            for depth, outputs in enumerate(self._network.layers(batch), 1):
                if depth in LAYERS:
                    for sequence, output in zip(batch, outputs, strict=True):
                        found[sequence].append(output.cpu().numpy())

        def joined(protein: list[Piece], layer: int) -> np.ndarray:
            return pooled(np.concatenate([found[piece.sequence][layer][piece.kept] for piece in protein]))

        return [np.hstack([joined(protein, layer) for layer in range(len(LAYERS))]) for protein in cut]

    def codes(self, sequences: Sequence[str]) -> list[np.ndarray]:
        """Each protein's codes: uint8, of shape (length / 3 rounded up, 64)."""
        centre, directions = projection()
        return [np.packbits((rows - centre) @ directions > 0, axis=1) for rows in self.features(sequences)]


@lru_cache(maxsize=1)
def _network(folder: Path, device: torch.device) -> Esm2 | IntegerEsm2:
    if device.type == "cuda":
        return Esm2(folder, max(LAYERS), device, torch.float16)
    if has_feature("avx2"):
        return IntegerEsm2(folder, max(LAYERS))
    return _OneAtATime(folder, max(LAYERS), device)


class _OneAtATime(Esm2):
    """A CPU gains nothing from padding, and a protein's codes then do not depend on its neighbours."""

    def layers(self, sequences: Sequence[str]) -> Iterator[list[torch.Tensor]]:
        for outputs in zip(*(Esm2.layers(self, [sequence]) for sequence in sequences), strict=True):
            yield [output for (output,) in outputs]


def _padded_batches(shortest_first: Sequence[str], residues: int) -> Iterator[list[str]]:
    """Batches that hold at most so many residues when they are padded to their longest."""
    batch: list[str] = []
    for sequence in shortest_first:
        if batch and (len(batch) + 1) * len(sequence) > residues:
            yield batch
            batch = []
        batch.append(sequence)
    yield batch
