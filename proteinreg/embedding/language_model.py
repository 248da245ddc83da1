"""ESM-2's features for each residue of a protein of any length."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from proteinreg.embedding.esm2 import Esm2
from proteinreg.embedding.model_files import model_folder

# ESM-2 was trained on at most 1,022 residues. Longer proteins are embedded in overlapping pieces.
PIECE, OVERLAP = 1022, 128


class Piece(NamedTuple):
    """Residues that are embedded together, and those of them whose features are kept."""

    sequence: str
    kept: slice


def pieces(sequence: str) -> list[Piece]:
    """The fewest equal pieces that ESM-2 can take. Each seam is in the middle of an overlap."""
    count = max(1, math.ceil((len(sequence) - OVERLAP) / (PIECE - OVERLAP)))
    cuts = np.linspace(0, len(sequence) - OVERLAP, count + 1).astype(int)
    found = []
    for index in range(count):
        first = OVERLAP // 2 if index > 0 else None
        last = -OVERLAP // 2 if index < count - 1 else None
        found.append(Piece(sequence[cuts[index] : cuts[index + 1] + OVERLAP], slice(first, last)))
    return found


def embed(sequence: str, model: str, layers: Sequence[int], device: torch.device) -> dict[int, np.ndarray]:
    """Run ESM-2 in float32 on one protein.

    Args:
        sequence: In upper case.
        model: A Hugging Face name, or a folder.
        layers: Layer k is the k-th block's output.
        device: Where it runs.

    Returns:
        Each layer's features, of shape (length, width), in half precision.
    """
    network = _network(model, max(layers), device)
    parts: dict[int, list[np.ndarray]] = {layer: [] for layer in layers}
    for piece in pieces(sequence):
        for layer, (features,) in enumerate(network.layers([piece.sequence]), 1):
            if layer in parts:
                parts[layer].append(features[piece.kept].half().cpu().numpy())
    return {layer: np.concatenate(features) for layer, features in parts.items()}


@lru_cache(maxsize=4)
def _network(model: str, depth: int, device: torch.device) -> Esm2:
    return Esm2(model_folder(model), depth, device)
