"""Refining an alignment of rows to the residue, in a band around it."""

import numpy as np

from proteinreg.embedding.whitening import STRIDE
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.hamming import distance
from proteinreg.search.align.row_alignment import CHANCE
from proteinreg.search.align.substitution import BLOSUM62

# How far, in residues, the band reaches to each side of the rows' path, and past its ends.
_REACH, _PAST_ENDS = 6, 24
_OFF_PHASE = 1.05
_STOP, _MATCH, _GAP_IN_QUERY, _GAP_IN_TARGET, _QUERY_GAP_GOES_ON, _TARGET_GAP_GOES_ON = 0, 1, 2, 3, 4, 8


@kernel
def band_around(anchors: np.ndarray, query_length: int, target_length: int) -> tuple[int, np.ndarray]:
    """Find the band of cells around some pairs of residues.

    Returns:
        The query's first residue in the band, and from there each residue's stretch of the target: start and end.
    """
    first = max(0, anchors[0, 0] - _PAST_ENDS)
    band = np.empty((min(query_length, anchors[-1, 0] + STRIDE + _PAST_ENDS) - first, 2), np.int64)
    following = 0
    for i in range(first, first + len(band)):
        while following < len(anchors) and anchors[following, 0] <= i:
            following += 1
        before, after = anchors[max(following - 1, 0)], anchors[min(following, len(anchors) - 1)]
        from_before, from_after = before[1] + i - before[0], after[1] + i - after[0]
        low, high = min(from_before, from_after), max(from_before, from_after)
        if 0 < following < len(anchors):  # The gap between the two may lie anywhere.
            low, high = max(low, before[1]), min(high, after[1])
        band[i - first, 0] = min(max(low - _REACH, 0), target_length)
        band[i - first, 1] = min(max(high + _REACH + 1, 0), target_length)
    return first, band


@kernel
def code_scores(query: np.ndarray, target: np.ndarray, first: int, band: np.ndarray) -> np.ndarray:
    """Give each cell of the band the similarity of its residues' rows.

    Homologous residues that fall in different thirds of their rows share their similarity between two pairs of rows.
    Scaling makes up for that, or else every alignment would be drawn to shifts that are multiples of three.
    """
    scores = np.empty(_cells(band), np.float32)
    at = 0
    for offset in range(len(band)):
        i, similarity = first + offset, 0.0
        for j in range(band[offset, 0], band[offset, 1]):
            if j == band[offset, 0] or j % STRIDE == 0:
                similarity = float(CHANCE - distance(query, i // STRIDE, target, j // STRIDE))
            scores[at] = similarity if (i - j) % STRIDE == 0 else similarity * _OFF_PHASE
            at += 1
    return scores


@kernel
def letter_scores(query: np.ndarray, target: np.ndarray, first: int, band: np.ndarray) -> np.ndarray:
    """Give each cell of the band the substitution score of its residues."""
    scores = np.empty(_cells(band), np.float32)
    at = 0
    for offset in range(len(band)):
        for j in range(band[offset, 0], band[offset, 1]):
            scores[at] = BLOSUM62[query[first + offset], target[j]]
            at += 1
    return scores


@kernel
def align_band(
    scores: np.ndarray, first: int, band: np.ndarray, gap_open: float, gap_extend: float
) -> tuple[float, np.ndarray]:
    """Find the best local alignment through the cells of a band. Return its score, and at least one matched pair."""
    origin, width = band[0, 0], band[-1, 1] - band[0, 0]
    # Each entry notes the row that wrote it, since the band moves and leaves older ones behind.
    above, gap_in_target = np.zeros(width + 1), np.zeros(width + 1)
    written = np.full(width + 1, -2)
    steps, row_starts = np.empty(len(scores), np.uint8), np.empty(len(band), np.int64)
    best, best_row, best_column, at = -np.inf, 0, 0, 0
    for row in range(len(band)):
        row_starts[row] = at
        start, end = band[row, 0] - origin, band[row, 1] - origin
        diagonal = above[start] if written[start] == row - 1 else 0.0
        left = gap_in_query = 0.0
        for column in range(start + 1, end + 1):
            fresh = written[column] == row - 1
            up, up_gap = (above[column], gap_in_target[column]) if fresh else (0.0, 0.0)
            step = _QUERY_GAP_GOES_ON * (gap_in_query - gap_extend > left - gap_open)
            step += _TARGET_GAP_GOES_ON * (up_gap - gap_extend > up - gap_open)
            gap_in_query = max(gap_in_query - gap_extend, left - gap_open)
            up_gap = max(up_gap - gap_extend, up - gap_open)
            matched = diagonal + scores[at]
            left = max(matched, gap_in_query, up_gap, 0.0)
            if left > 0:
                step += _MATCH if left == matched else _GAP_IN_QUERY if left == gap_in_query else _GAP_IN_TARGET
            if matched > best:
                best, best_row, best_column = matched, row, origin + column - 1
            steps[at], above[column], gap_in_target[column], written[column] = step, left, up_gap, row
            diagonal, at = up, at + 1
    return max(best, 0.0), _walk_back(steps, row_starts, band, first, best_row, best_column)


@kernel
def _walk_back(
    steps: np.ndarray, row_starts: np.ndarray, band: np.ndarray, offset: int, row: int, column: int
) -> np.ndarray:
    pairs = np.empty((len(band), 2), np.int64)
    first, state = len(band), _MATCH
    while state != _STOP:
        step = steps[row_starts[row] + column - band[row, 0]]
        goes_on = False
        if state == _MATCH:
            first -= 1
            pairs[first, 0], pairs[first, 1] = offset + row, column
            row, column = row - 1, column - 1
        elif state == _GAP_IN_QUERY:
            column, goes_on = column - 1, bool(step & _QUERY_GAP_GOES_ON)
        else:
            row, goes_on = row - 1, bool(step & _TARGET_GAP_GOES_ON)
        if row < 0 or not band[row, 0] <= column < band[row, 1]:
            break
        if not goes_on:
            state = steps[row_starts[row] + column - band[row, 0]] & 3
    return pairs[first:]


@kernel
def _cells(band: np.ndarray) -> int:
    total = 0
    for row in range(len(band)):
        total += band[row, 1] - band[row, 0]
    return total
