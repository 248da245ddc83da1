"""The evidence of the residues alone, which finds close relatives and short matches where codes do not."""

import math

import numpy as np

from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.substitution import BLOSUM62
from proteinreg.sequences.alphabet import FREQUENCIES, UNKNOWN

# Karlin and Altschul's parameters for BLOSUM62, with BLAST's gaps and with none.
_LAMBDA, _K = 0.267, 0.041
UNGAPPED_LAMBDA, UNGAPPED_K, _UNGAPPED_ENTROPY = 0.3176, 0.134, 0.4
_LOWEST, _HIGHEST = int(BLOSUM62.min()), int(BLOSUM62.max())
# A short stretch's composition is mostly chance, so it is mixed with so many residues of the usual one.
_PSEUDOCOUNTS = 30
PEPTIDE = 30


@kernel
def significance(score: float, query: np.ndarray, target: np.ndarray, pairs: np.ndarray) -> tuple[float, float]:
    """Return minus the log of how many alignments of unrelated sequences score as much, and at least 0.

    As in BLAST's composition-based statistics, a score counts for less between stretches of like, biased composition.

    Args:
        score: By BLOSUM62, with gaps.
        query, target: The two proteins' letters.
        pairs: Their matched residues.

    Returns:
        The value with that correction, and the value without it.
    """
    slope, chances = _LAMBDA, _K * len(query) * len(target)
    if min(len(query), len(target)) < PEPTIDE:
        # A peptide has no room to profit from gaps, and little room to shift along its match.
        spanned = math.log(max(1.0, UNGAPPED_K * len(query) * len(target))) / _UNGAPPED_ENTROPY
        slope, chances = UNGAPPED_LAMBDA, UNGAPPED_K * max(2.0, len(query) - spanned) * max(2.0, len(target) - spanned)
    threshold = math.log(max(1.0, chances))
    if slope * score <= threshold:
        return 0.0, 0.0
    ours, theirs = query[pairs[0, 0] : pairs[-1, 0] + 1], target[pairs[0, 1] : pairs[-1, 1] + 1]
    share = _ungapped_lambda(composition(ours), composition(theirs)) / UNGAPPED_LAMBDA
    return max(0.0, share * slope * score - threshold), slope * score - threshold


@kernel
def _ungapped_lambda(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Solve for the scale of BLOSUM62's scores between two compositions, but give no more than the usual one."""
    chances = np.zeros(_HIGHEST - _LOWEST + 1)
    for a in range(UNKNOWN):
        for b in range(UNKNOWN):
            chances[BLOSUM62[a, b] - _LOWEST] += ours[a] * theirs[b]
    low, high = 0.0, UNGAPPED_LAMBDA
    for _ in range(10):
        middle, total = (low + high) / 2, 0.0
        step, power = math.exp(middle), math.exp(middle * _LOWEST)
        for chance in chances:
            total, power = total + chance * power, power * step
        if total > 1:
            high = middle
        else:
            low = middle
    return high


@kernel
def composition(letters: np.ndarray) -> np.ndarray:
    """Estimate the share of each of the twenty amino acids."""
    counts, seen = _PSEUDOCOUNTS * FREQUENCIES, _PSEUDOCOUNTS
    for letter in letters:
        if letter != UNKNOWN:
            counts[letter] += 1
            seen += 1
    return counts / seen
