"""BLOSUM62's evidence for an alignment, which finds close relatives and short matches where codes do not."""

import math

import numpy as np
from Bio.Align import substitution_matrices

from proteinreg.runtime.compiled import kernel
from proteinreg.sequences.alphabet import AMINO_ACIDS, FREQUENCIES, UNKNOWN

_MATRIX = substitution_matrices.load("BLOSUM62")
BLOSUM62 = np.array([[_MATRIX[a][b] for b in AMINO_ACIDS + "X"] for a in AMINO_ACIDS + "X"], np.int8)
# BLAST's gap costs, and the Karlin-Altschul parameters with those gaps and with none.
GAP_OPEN, GAP_EXTEND = 12.0, 1.0
_LAMBDA, _K = 0.267, 0.041
UNGAPPED_LAMBDA, UNGAPPED_K = 0.3176, 0.134
_LOWEST, _HIGHEST = int(BLOSUM62.min()), int(BLOSUM62.max())
# A short stretch's composition is mostly chance, so it is mixed with so many residues of the usual one.
_PSEUDOCOUNTS = 60


@kernel
def significance(score: float, query: np.ndarray, target: np.ndarray, cells: float) -> float:
    """Minus the log of how many alignments of unrelated sequences score as much, and at least 0.

    As in BLAST's composition-based statistics, a score counts for less between stretches of like, biased composition.

    Args:
        score: With gaps.
        query, target: The letters that were aligned.
        cells: The product of the two proteins' lengths.
    """
    if _LAMBDA * score <= math.log(_K * cells):
        return 0.0
    ours, theirs = _composition(query), _composition(target)
    chances = np.zeros(_HIGHEST - _LOWEST + 1)
    for a in range(UNKNOWN):
        for b in range(UNKNOWN):
            chances[BLOSUM62[a, b] - _LOWEST] += ours[a] * theirs[b]
    low, high = 0.0, UNGAPPED_LAMBDA
    for _ in range(10):
        middle, total = (low + high) / 2, 0.0
        for place in range(len(chances)):
            total += chances[place] * math.exp(middle * (place + _LOWEST))
        if total > 1:
            high = middle
        else:
            low = middle
    return max(0.0, high / UNGAPPED_LAMBDA * _LAMBDA * score - math.log(max(1.0, _K * cells)))


@kernel
def _composition(letters: np.ndarray) -> np.ndarray:
    counts, seen = _PSEUDOCOUNTS * FREQUENCIES, _PSEUDOCOUNTS
    for letter in letters:
        if letter != UNKNOWN:
            counts[letter] += 1
            seen += 1
    return counts / seen
