"""Whether a stretch's composition alone could have made it a hit."""

import math
from typing import NamedTuple, Self

import numpy as np

from proteinreg.runtime.compiled import kernel
from proteinreg.sequences.alphabet import FREQUENCIES, UNKNOWN, encode, known_residues

# Roughly, in a thousand residues of coiled coil: much E, Q, K and L, and hardly any P, G or aromatics.
_IN_COILS = np.array([96, 5, 54, 121, 15, 21, 17, 44, 87, 129, 24, 45, 6, 80, 73, 68, 54, 41, 4, 18])
_COIL_BITS = np.append(np.log2(_IN_COILS / _IN_COILS.sum() / FREQUENCIES), 0)
# About one SCOPe domain in a hundred passes the first, and fewer the second.
_BIASED_BITS, _BIASED_BITS_A_RESIDUE = 16, 0.3
_PSEUDOCOUNTS = 60


class Bias(NamedTuple):
    """The bits that an unusual composition saves in describing a stretch, and whether that is cause for doubt."""

    bits: float
    is_high: bool

    @classmethod
    def of(cls, sequence: str) -> Self:
        """By its own composition, or by a coiled coil's in any part of it. A coil is too mild to show otherwise."""
        letters = encode(sequence)
        sums = np.append(0, np.cumsum(_COIL_BITS[letters]))
        as_coil, as_itself = float((sums - np.minimum.accumulate(sums)).max()), _own_bits(letters)
        is_simple = as_itself >= max(_BIASED_BITS, _BIASED_BITS_A_RESIDUE * len(sequence))
        # To ESM-2, a run of X looks like a run of any one residue.
        is_masked = 2 * known_residues(sequence) < len(sequence)
        return cls(max(as_coil, as_itself), is_simple or is_masked or as_coil >= _BIASED_BITS)


@kernel
def _own_bits(letters: np.ndarray) -> float:
    """Each residue is predicted from those before it, so a short stretch gains nothing by chance."""
    counts, bits, seen = _PSEUDOCOUNTS * FREQUENCIES, 0.0, _PSEUDOCOUNTS
    for letter in letters:
        if letter != UNKNOWN:
            bits += math.log2(counts[letter] / seen / FREQUENCIES[letter])
            counts[letter] += 1
            seen += 1
    return max(0.0, bits)
