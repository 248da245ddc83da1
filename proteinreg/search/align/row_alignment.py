"""The best local alignment of two proteins' rows, with its path.

Two rows' similarity is the number of bits by which their codes agree more than chance would have it.
"""

import math
from typing import Any

import numpy as np

from proteinreg.embedding.code_format import CODE_BYTES
from proteinreg.embedding.whitening import STRIDE
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.hamming import distance
from proteinreg.search.align.smith_waterman import PADDING, align, whole_band
from proteinreg.sequences.alphabet import UNKNOWN

CHANCE = 4 * CODE_BYTES
# A short protein's mean similarity is mostly that of its true match, so it is mixed with so many neutral rows.
_NEUTRAL_ROWS = 10
i32: Any = np.int32


@kernel
def similarities(query: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Compare every row of the query with every row of the target. The codes are viewed as uint64."""
    matrix = np.empty((len(query), len(target)), np.int16)
    for i in range(len(query)):
        row = matrix[i]
        for j in range(len(target)):
            row[j] = CHANCE - distance(query, i, target, j)
    return matrix


@kernel
def blank_unknown_rows(matrix: np.ndarray, letters: np.ndarray) -> None:
    """Clear the rows that are mostly X. To ESM-2 all runs of X look alike, which is no evidence of homology."""
    for row in range(len(matrix)):
        unknown = 0
        for letter in letters[STRIDE * row : STRIDE * (row + 1)]:
            unknown += letter == UNKNOWN
        if 2 * unknown > STRIDE:
            matrix[row] = 0


@kernel
def background_levels(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Split the similarity that holds wherever two proteins are laid together into a level for each row and column.

    Any helix resembles any other, for example. Only what is left above these levels depends on the order of the rows.

    Returns:
        The rows' levels, the columns' levels, and the mean and the standard deviation of the whole matrix.
    """
    rows, columns = matrix.shape
    of_rows, of_columns, squares = np.zeros(rows, np.int32), np.zeros(columns, np.int32), 0
    for i in range(rows):
        row, total = matrix[i], 0
        for j in range(columns):
            total += row[j]
            squares += i32(row[j] * row[j])
            of_columns[j] += row[j]
        of_rows[i] = total
    mean, shorter = of_rows.sum() / matrix.size, min(rows, columns)
    for i in range(rows):
        above = (of_rows[i] - mean * columns) / (columns + _NEUTRAL_ROWS)
        of_rows[i] = round(above + mean * shorter / (shorter + _NEUTRAL_ROWS))
    for j in range(columns):
        of_columns[j] = round((of_columns[j] - mean * rows) / (rows + _NEUTRAL_ROWS))
    return of_rows, of_columns, mean, math.sqrt(max(0.0, squares / matrix.size - mean * mean))


@kernel
def align_rows(
    matrix: np.ndarray, row_levels: np.ndarray, column_levels: np.ndarray, gap_open: float, gap_extend: float
) -> tuple[float, np.ndarray]:
    """Run Smith-Waterman, where a pair of rows scores its similarity less its two levels.

    Returns:
        The score, and the matched pairs of rows, of shape (pairs, 2). If no pair scores above zero, the first rows.
    """
    rows, columns = matrix.shape
    band = whole_band(rows, columns)
    scores = np.full(band.offsets[-1], PADDING, np.int16)
    for i in range(rows):
        row, similar, level = scores[band.offsets[i] :], matrix[i], row_levels[i]
        for j in range(columns):
            row[j] = similar[j] - level - column_levels[j]
    return align(scores, band, gap_open, gap_extend)
