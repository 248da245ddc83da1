"""The first stage of a search: the score of a query's best local alignment with every target.

It is Smith-Waterman on rows of codes, in 16-bit integers, with 64 targets across the registers.
"""

import math
from collections.abc import Sequence

import numpy as np

from proteinreg.embedding.code_format import CODE_BYTES
from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.hamming import ROWS_AT_ONCE, distances
from proteinreg.search.align.lanes import TARGETS_AT_ONCE, Lanes

# A pair of rows scores GAIN less their Hamming distance, which for unrelated rows is 256 on average.
GAIN, GAP_OPEN, GAP_EXTEND = 236, 30, 5
_PIECE, _OVERLAP = 1024, 256


class CodeTargets:
    """Proteins' codes, laid out for the sweep."""

    def __init__(self, codes: Sequence[np.ndarray]) -> None:
        self._lanes = lanes = Lanes(codes, _PIECE, _OVERLAP)
        self._codes = np.zeros((lanes.starts[-1], CODE_BYTES, TARGETS_AT_ONCE), np.uint8)
        # Padding gains nothing, so that no alignment can grow into it.
        self._gains = np.zeros((lanes.starts[-1], TARGETS_AT_ONCE), np.uint16)
        for columns, lane, rows in lanes.places():
            self._codes[columns, :, lane] = rows
            self._gains[columns, lane] = GAIN

    def scores(self, query: np.ndarray) -> np.ndarray:
        """The score with each protein. It stops at 65,535, which 280 identical rows reach."""
        padded = np.zeros((math.ceil(len(query) / ROWS_AT_ONCE) * ROWS_AT_ONCE, CODE_BYTES), np.uint8)
        padded[: len(query)] = query
        return self._lanes.best(_sweep(padded, len(query), self._codes, self._gains, self._lanes.starts))


@kernel
def _sweep(query: np.ndarray, rows: int, targets: np.ndarray, gains: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Subtraction stops at zero, which is just what a local alignment needs."""
    scores = np.zeros((len(starts) - 1) * TARGETS_AT_ONCE, np.uint16)
    apart = np.zeros((ROWS_AT_ONCE, TARGETS_AT_ONCE), np.uint16)
    last_column = np.zeros((rows, TARGETS_AT_ONCE), np.uint16)
    gap_in_query = np.zeros((rows, TARGETS_AT_ONCE), np.uint16)
    zero = v.zeros(scores, TARGETS_AT_ONCE)
    opening, extension = v.splat(zero, np.uint16(GAP_OPEN)), v.splat(zero, np.uint16(GAP_EXTEND))
    for group in range(len(starts) - 1):
        last_column[:] = 0
        gap_in_query[:] = 0
        best = zero
        for column in range(starts[group], starts[group + 1]):
            column_gains = v.load(zero, gains, column * TARGETS_AT_ONCE)
            diagonal = gap_in_target = zero
            for first in range(0, rows, ROWS_AT_ONCE):
                distances(query, first, targets, column, apart)
                for row in range(first, min(rows, first + ROWS_AT_ONCE)):
                    at = row * TARGETS_AT_ONCE
                    distance = v.load(zero, apart, (row - first) * TARGETS_AT_ONCE)
                    matched = v.subtract_saturating(v.add_saturating(diagonal, column_gains), distance)
                    waiting = v.load(zero, gap_in_query, at)
                    cell = v.maximum(v.maximum(matched, waiting), gap_in_target)
                    best = v.maximum(best, matched)
                    diagonal = v.load(zero, last_column, at)
                    v.store(last_column, at, cell)
                    opened = v.subtract_saturating(cell, opening)
                    v.store(gap_in_query, at, v.maximum(opened, v.subtract_saturating(waiting, extension)))
                    gap_in_target = v.maximum(opened, v.subtract_saturating(gap_in_target, extension))
        v.store(scores, group * TARGETS_AT_ONCE, best)
    return scores
