"""The letters' evidence summed over all alignments, by the Forward algorithm on phmmer's model of a single sequence.

It finds what one best alignment misses: short or gappy matches, and repeats that are each weak.
"""

import math
from typing import Any

import numpy as np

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
_HIGHEST_ODDS, _LONGEST_DELETION = 1e32, 32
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
    # The matches have zeros before them, so that every cell can look back as far as the longest deletion.
    size = _LONGEST_DELETION + 1 + columns
    padded, spare, runs = np.zeros(size, np.float32), np.zeros(size, np.float32), np.zeros(size, np.float32)
    inserted, entering = np.zeros(columns, np.float32), np.empty(columns, np.float32)
    matched, previous, deleted = (
        padded[_LONGEST_DELETION + 1 :],
        padded[_LONGEST_DELETION:],
        runs[_LONGEST_DELETION - 1 :],
    )
    loop, entry = length / (length + 3), 3 / (length + 3) * 2 / (columns * (columns + 1))
    before, after = 1.0, 0.0
    for letter in target:
        begun, odds, ended = f32((before + after) * entry), profile[letter], f32(0)
        for k in range(columns):
            gaps = f32(1 - _EXTEND) * (inserted[k] + f32(_OPEN) * deleted[k])
            entering[k] = begun + f32(1 - 2 * _OPEN) * previous[k] + gaps
            inserted[k] = f32(_OPEN) * previous[k] + f32(_EXTEND) * inserted[k]
        for k in range(columns):
            matched[k] = entering[k] * odds[k]
            ended += matched[k]
        # A deletion depends on the one before it. Summing ever longer runs of them instead lets each pass use vectors.
        _add_earlier(padded, 1, runs)
        _add_earlier(runs, 4, spare)
        last, earlier, out = spare[16:], spare, runs[16:]
        for k in range(len(out)):
            out[k] = last[k] + f32(_EXTEND**16) * earlier[k]
        before, after = before * loop, after * loop + ended / 2
        if after > _HIGHEST_ODDS:
            break
    return math.log(after * 3 / (length + 3)) - length * math.log(length / (length + 1)) + math.log(length + 1)


@kernel
def _add_earlier(values: np.ndarray, step: int, out: np.ndarray) -> None:
    """Add to each value the three that lie whole steps before it, less what a gap of that length costs."""
    cost = f32(_EXTEND**step)
    here, one, two, written = values[3 * step :], values[2 * step :], values[step:], out[3 * step :]
    for k in range(len(written)):
        written[k] = here[k] + cost * (one[k] + cost * (two[k] + cost * values[k]))
