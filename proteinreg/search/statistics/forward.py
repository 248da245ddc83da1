"""The letters' evidence summed over all alignments, by the Forward algorithm on phmmer's model of a single sequence.

It finds what one best alignment misses: short or gappy matches, and repeats that are each weak.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.substitution import BLOSUM62
from proteinreg.search.statistics.letters import UNGAPPED_LAMBDA, composition
from proteinreg.sequences.alphabet import FREQUENCIES, UNKNOWN

_OPEN, _EXTEND = 0.02, 0.4
# Unrelated proteins' log odds have an exponential tail. Where it starts was measured on random sequences.
_TAIL_START, _TAIL_SHIFT, _HIGHEST_START = 1.8, 0.92, -2.0
# Reversing a protein keeps its simple stretches and the period of its coils. What the reversed target scores beyond
# chance is bias. It is taken off twice, since one reversal measures it only roughly.
_BY_CHANCE, _BIAS_WEIGHT = 3.0, 2.0
_HIGHEST_ODDS, _BEFORE, _LANES = 1e32, 32, v.LANES
_GAP_ODDS = (_EXTEND ** np.arange(_BEFORE)).astype(np.float32)
f32: Any = np.float32


def _odds() -> np.ndarray:
    """Return how much likelier than chance each target residue (row) is opposite each query residue. X is neutral."""
    odds = np.ones(BLOSUM62.shape)
    odds[:UNKNOWN, :UNKNOWN] = np.exp(UNGAPPED_LAMBDA * BLOSUM62[:UNKNOWN, :UNKNOWN].astype(float))
    odds[:UNKNOWN] /= FREQUENCIES @ odds[:UNKNOWN]
    odds[UNKNOWN] = odds[:, UNKNOWN] = 1
    return odds.astype(np.float32)


_ODDS = _odds()


def summed_significance(query: np.ndarray, target: np.ndarray) -> tuple[float, float]:
    """Return minus the log p-value, with and without the correction for composition."""
    # The model may match many times along the target, so that is the longer, where the repeats would be.
    query, target = sorted((query, target), key=len)
    profile = np.ascontiguousarray(_ODDS[:, query])
    start = min(_HIGHEST_START, _TAIL_START - _TAIL_SHIFT * math.log(len(query)))
    if (uncorrected := log_odds(profile, target) - start) <= _BY_CHANCE:
        return 0.0, 0.0
    # Between two proteins of like composition, such as a membrane's, a pair of residues has mean odds above 1.
    profile /= max(1.0, float(composition(target) @ _ODDS[:UNKNOWN, :UNKNOWN] @ composition(query)))
    forwards, backwards = (log_odds(profile, letters) - start for letters in (target, target[::-1].copy()))
    return max(0.0, forwards - _BIAS_WEIGHT * max(0.0, backwards - _BY_CHANCE)), uncorrected


@kernel
def log_odds(profile: np.ndarray, target: np.ndarray) -> float:
    """Sum the odds of every set of local alignments. `profile` has a row of odds along the query for each letter."""
    columns, length = profile.shape[1], len(target)
    size = v.padded(columns)
    odds = np.zeros((len(profile), size), np.float32)
    odds[:, :columns] = profile
    # Each row has zeros before it, so that every cell can look back as far as the longest deletion.
    matched, inserted, fours, sixteens, entering = np.zeros((5, _BEFORE + size), np.float32)
    zero = v.zeros(matched, _LANES)
    opening, extension = v.splat(zero, f32(_OPEN)), v.splat(zero, f32(_EXTEND))
    going_on, closing = v.splat(zero, f32(1 - 2 * _OPEN)), v.splat(zero, f32(1 - _EXTEND))
    loop, entry = length / (length + 3), 3 / (length + 3) * 2 / (columns * (columns + 1))
    before, after = 1.0, 0.0
    for letter in target:
        begun, ended = v.splat(zero, f32((before + after) * entry)), zero
        for k in range(_BEFORE, _BEFORE + size, _LANES):
            previous, insertion = v.load(zero, matched, k - 1), v.load(zero, inserted, k)
            gaps = v.multiply_add(opening, _earlier(sixteens, k - 2, 16, 2), insertion)
            v.store(entering, k, v.multiply_add(closing, gaps, v.multiply_add(going_on, previous, begun)))
            v.store(inserted, k, v.multiply_add(opening, previous, v.multiply(extension, insertion)))
        for k in range(_BEFORE, _BEFORE + size, _LANES):
            match = v.multiply(v.load(zero, entering, k), v.load(zero, odds, letter * size + k - _BEFORE))
            v.store(matched, k, match)
            ended = v.add(ended, match)
        # A deletion depends on the one before it. Summing ever longer runs of them instead lets each pass use vectors.
        for k in range(_BEFORE, _BEFORE + size, _LANES):
            v.store(fours, k, _earlier(matched, k, 1, 4))
        for k in range(_BEFORE, _BEFORE + size, _LANES):
            v.store(sixteens, k, _earlier(fours, k, 4, 4))
        before, after = before * loop, after * loop + v.total(ended) / 2
        if after > _HIGHEST_ODDS:
            break
    return math.log(after * 3 / (length + 3)) - length * math.log(length / (length + 1)) + math.log(length + 1)


@njit(forceinline=True)
def _earlier(values: np.ndarray, at: int, step: int, count: int) -> Any:
    """Add to a vector of values those that lie whole steps before it, less what a gap of that length costs."""
    total = v.load(v.zeros(values, _LANES), values, at)
    for back in range(step, count * step, step):
        total = v.multiply_add(v.splat(total, _GAP_ODDS[back]), v.load(total, values, at - back), total)
    return total
