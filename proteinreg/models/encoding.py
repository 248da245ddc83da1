"""Sequences as network input: one-hot encoding and substitution augmentation (appendix A.3)."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.models.packed.examples import PackedExamples, Packing
from proteinreg.proteins.alphabet import UNKNOWN, encode
from proteinreg.regularizers.examples import DenseExamples

Sequences = DenseExamples | PackedExamples


def as_letters(runs: Sequence[Sequence[str]], device: torch.device, *, packed: bool) -> Sequences:
    """Each run's sequences as examples with one channel, the residue's index. Padding is UNKNOWN."""
    lengths = np.array([[len(sequence) for sequence in run] for run in runs])
    letters = encode("".join(sequence for run in runs for sequence in run))
    if packed:
        return PackedExamples(torch.from_numpy(letters).long()[:, None], Packing(lengths))
    inside = np.arange(lengths.max()) < lengths[..., None]
    padded = np.full(inside.shape, UNKNOWN, dtype=np.uint8)
    padded[inside] = letters
    return DenseExamples(*(torch.from_numpy(array[..., None]).to(device) for array in (padded, inside)))


def substituted(letters: Sequences, keys: Tensor, rate: float) -> Sequences:
    """Each amino acid becomes, with probability `rate`, one of the 19 others."""
    draws = letters.uniform(keys)
    others = (letters.values + 1 + (draws * ((UNKNOWN - 1) / rate)).long().clamp_(max=UNKNOWN - 2)) % UNKNOWN
    return letters.with_values(torch.where((draws < rate) & (letters.values < UNKNOWN), others, letters.values))


def one_hot(letters: Sequences, dtype: torch.dtype = torch.float32) -> Sequences:
    """Twenty channels. Other letters, and padding, are all zero."""
    indices = letters.values[..., 0].long()
    if isinstance(letters, PackedExamples):
        return PackedExamples(F.embedding(indices, torch.eye(UNKNOWN + 1, UNKNOWN, dtype=dtype)), letters.packing, indices)
    return letters.with_values((indices[..., None] == torch.arange(UNKNOWN, device=indices.device)).to(dtype))
