"""The sweep: the score of a query's best local alignment with every target, without the alignment itself.

It is Smith-Waterman on rows of codes, in 16-bit integers, with 64 targets across the registers.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.hamming import ROWS_AT_ONCE, distances
from proteinreg.search.align.lanes import TARGETS_AT_ONCE, Lanes

_PIECE, _OVERLAP, _BLOCK = 1024, 256, 8


class SweepScoring(NamedTuple):
    """A pair of rows scores `gain` less the Hamming distance of their first `width` bytes, a multiple of 16."""

    width: int
    gain: int
    gap_open: int
    gap_extend: int


class CodeTargets:
    """Proteins' codes, laid out for the sweep."""

    def __init__(self, codes: Sequence[np.ndarray], scoring: SweepScoring) -> None:
        self._scoring, self._lanes = scoring, Lanes(codes, _PIECE, _OVERLAP, _BLOCK)
        self._codes = np.zeros((self._lanes.columns, scoring.width, TARGETS_AT_ONCE), np.uint8)
        # Padding gains nothing, so that no alignment can grow into it.
        self._gains = np.zeros((self._lanes.columns, TARGETS_AT_ONCE), np.uint16)
        self._resets = self._lanes.is_fresh * np.uint16(np.iinfo(np.uint16).max)
        for columns, lane, rows in self._lanes.places():
            self._codes[columns, :, lane] = rows[:, : scoring.width]
            self._gains[columns, lane] = scoring.gain

    def scores(self, query: np.ndarray) -> np.ndarray:
        """Return the query's score with each protein. It stops at 65,535."""
        width, _, *gaps = self._scoring
        padded = np.zeros((math.ceil(len(query) / ROWS_AT_ONCE) * ROWS_AT_ONCE, width), np.uint8)
        padded[: len(query)] = query[:, :width]
        return self._lanes.best(_sweep(padded, len(query), self._codes, self._gains, self._resets, *gaps))


@kernel
def _sweep(
    query: np.ndarray,
    rows: int,
    targets: np.ndarray,
    gains: np.ndarray,
    resets: np.ndarray,
    gap_open: int,
    gap_extend: int,
) -> np.ndarray:
    """Subtraction stops at zero, which is just what a local alignment needs."""
    scores = np.empty_like(resets)
    apart = np.zeros((ROWS_AT_ONCE, TARGETS_AT_ONCE), np.uint16)
    last_column = np.zeros((rows, TARGETS_AT_ONCE), np.uint16)
    gap_in_query = np.zeros((rows, TARGETS_AT_ONCE), np.uint16)
    zero = v.zeros(scores, TARGETS_AT_ONCE)
    opening, extension = v.splat(zero, np.uint16(gap_open)), v.splat(zero, np.uint16(gap_extend))
    best = zero
    for block in range(len(resets)):
        reset = v.load(zero, resets, block * TARGETS_AT_ONCE)
        best = v.subtract_saturating(best, reset)
        for at in range(0, rows * TARGETS_AT_ONCE, TARGETS_AT_ONCE):
            v.store(last_column, at, v.subtract_saturating(v.load(zero, last_column, at), reset))
            v.store(gap_in_query, at, v.subtract_saturating(v.load(zero, gap_in_query, at), reset))
        for column in range(block * _BLOCK, (block + 1) * _BLOCK):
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
        v.store(scores, block * TARGETS_AT_ONCE, best)
    return scores
