"""ESM-2's features for each residue of a protein of any length."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from proteinreg.embedding.esm2 import Esm2
from proteinreg.embedding.model_files import model_folder
from proteinreg.embedding.whitening import pooled_in_parts
from proteinreg.runtime.devices import gpu_flags

# ESM-2 was trained on at most 1,022 residues. Longer proteins are embedded in overlapping pieces.
PIECE, OVERLAP = 1022, 128


class Piece(NamedTuple):
    """A piece is residues that are embedded together. Only the features of those in `kept` are used."""

    sequence: str
    kept: slice


def pieces(sequence: str) -> list[Piece]:
    """Cut a protein into the fewest equal pieces that ESM-2 can take. Each seam is in the middle of an overlap."""
    count = max(1, math.ceil((len(sequence) - OVERLAP) / (PIECE - OVERLAP)))
    cuts = np.linspace(0, len(sequence) - OVERLAP, count + 1).astype(int)
    found = []
    for index in range(count):
        first = OVERLAP // 2 if index > 0 else None
        last = -OVERLAP // 2 if index < count - 1 else None
        found.append(Piece(sequence[cuts[index] : cuts[index + 1] + OVERLAP], slice(first, last)))
    return found


def embed(
    sequence: str, model: str, layers: Sequence[int], device: torch.device, stride: int = 1
) -> dict[int, np.ndarray]:
    """Run ESM-2 in float32 on one protein.

    Args:
        sequence: The protein, in upper case.
        model: A Hugging Face name, or a folder.
        layers: Layer k is the k-th block's output.
        device: Where it runs.
        stride: If above 1, each so many residues are `pooled` to a row.

    Returns:
        Each layer's features, of shape (length / stride rounded up, width), in half precision.
    """
    network = _network(model, max(layers), device)

    def features(piece: Piece) -> np.ndarray:
        with gpu_flags(device):
            outputs = [output for (output,) in network.layers([piece.sequence])]
            return torch.stack([outputs[layer - 1][piece.kept] for layer in layers], 1).half().cpu().numpy()

    parts = map(features, pieces(sequence))
    kept = [part.astype(np.float16) for part in (pooled_in_parts(parts, stride) if stride > 1 else parts)]
    return {layer: np.concatenate([part[:, i] for part in kept]) for i, layer in enumerate(layers)}


@lru_cache(maxsize=4)
def _network(model: str, depth: int, device: torch.device) -> Esm2:
    return Esm2(model_folder(model), depth, device)
