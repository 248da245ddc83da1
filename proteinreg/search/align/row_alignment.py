"""The best local alignment of two proteins' rows, with its path. `sweep` computes the same score, without the path."""

import numpy as np

from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.hamming import distance
from proteinreg.search.align.sweep import GAIN, GAP_EXTEND, GAP_OPEN


@kernel
def align_rows(query: np.ndarray, target: np.ndarray) -> tuple[int, np.ndarray]:
    """Smith-Waterman on codes that are viewed as uint64.

    Returns:
        The score, and the matched pairs of rows, of shape (pairs, 2). If no pair scores above zero, the first rows.
    """
    cells = np.zeros((len(query) + 1, len(target) + 1), np.int32)
    gap_in_target, entered = np.zeros(len(target), np.int32), np.zeros(len(target), np.int32)
    best, best_row = 0, 1
    for i in range(len(query)):
        above, here = cells[i], cells[i + 1, 1:]
        for j in range(len(target)):
            entered[j] = distance(query, i, target, j)
        # Apart from the gaps along the row, its cells do not depend on one another, and so are computed in vectors.
        row_best = 0
        for j in range(len(target)):
            matched = above[j] + GAIN - entered[j]
            row_best = max(row_best, matched)
            entered[j] = max(matched, gap_in_target[j], 0)
        gap_in_query = 0
        for j in range(len(target)):
            here[j] = max(v.entry(entered, j), gap_in_query)
            gap_in_query = max(gap_in_query - GAP_EXTEND, v.entry(entered, j) - GAP_OPEN)
        for j in range(len(target)):
            gap_in_target[j] = max(gap_in_target[j] - GAP_EXTEND, here[j] - GAP_OPEN)
        if row_best > best:
            best, best_row = row_best, i + 1
    if best == 0:
        return 0, np.zeros((1, 2), np.int64)
    return best, _path(query, target, cells, best_row, best)


@kernel
def _path(query: np.ndarray, target: np.ndarray, cells: np.ndarray, row: int, best: int) -> np.ndarray:
    """Walk back from the row's best cell, finding each step again from the scores."""
    pairs = np.empty((min(len(query), len(target)), 2), np.int64)
    i, j, first = row, 1, len(pairs)
    while cells[i, j] != best:
        j += 1
    while cells[i, j] > 0:
        if cells[i, j] == cells[i - 1, j - 1] + GAIN - distance(query, i - 1, target, j - 1):
            i, j, first = i - 1, j - 1, first - 1
            pairs[first, 0], pairs[first, 1] = i, j
            continue
        for length in range(1, max(i, j)):
            before_gap = cells[i, j] + GAP_OPEN + (length - 1) * GAP_EXTEND
            if length < i and cells[i - length, j] == before_gap:
                i -= length
                break
            if length < j and cells[i, j - length] == before_gap:
                j -= length
                break
    return pairs[first:]
