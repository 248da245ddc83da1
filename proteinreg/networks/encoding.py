"""Sequences as network input: one-hot encoding and substitution augmentation (appendix A.3)."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.networks.dense.examples import RowExamples, Rows
from proteinreg.networks.packed.examples import PackedExamples, Packing
from proteinreg.sequences.alphabet import UNKNOWN, encode

Sequences = RowExamples | PackedExamples


def as_letters(runs: Sequence[Sequence[str]], device: torch.device, *, packed: bool) -> Sequences:
    """Encode each run's sequences as examples with one channel, which is the residue's index. Gaps are UNKNOWN."""
    lengths = np.array([[len(sequence) for sequence in run] for run in runs])
    letters = encode("".join(sequence for run in runs for sequence in run))
    if packed:
        return PackedExamples(torch.from_numpy(letters).long()[:, None], Packing(lengths))
    sizes = int(lengths.sum(1).max()), int(lengths.max())
    inside = Rows(torch.from_numpy(lengths), *sizes).inside
    values = torch.full(inside.shape, UNKNOWN, dtype=torch.uint8).masked_scatter_(inside, torch.from_numpy(letters))
    return RowExamples(values.to(device), Rows(torch.from_numpy(lengths).to(device), *sizes))


def substituted(letters: Sequences, keys: Tensor, rate: float) -> Sequences:
    """Replace each amino acid, with probability `rate`, by one of the 19 others."""
    draws = letters.uniform(keys)
    # A draw below the rate is still uniform there, so it also picks the replacement.
    shifts = 1 + (draws * ((UNKNOWN - 1) / rate)).long().clamp_(max=UNKNOWN - 2)
    others = (letters.values + shifts) % UNKNOWN
    return letters.with_values(torch.where((draws < rate) & (letters.values < UNKNOWN), others, letters.values))


def one_hot(letters: Sequences, dtype: torch.dtype = torch.float32) -> Sequences:
    """Expand residues' indices into twenty channels. Other letters, and gaps, are all zero."""
    indices = letters.values[..., 0].long()
    if isinstance(letters, PackedExamples):
        return PackedExamples(
            F.embedding(indices, torch.eye(UNKNOWN + 1, UNKNOWN, dtype=dtype)), letters.packing, indices
        )
    return letters.with_values((indices[..., None] == torch.arange(UNKNOWN, device=indices.device)).to(dtype))
