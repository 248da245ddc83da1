"""Smith-Waterman with its path, through a band of cells that may be the whole matrix.

Scores are small integers, which floats hold exactly. So the path can be found again from the cells alone.
"""

from typing import Any, NamedTuple

import numpy as np

from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel

# This is the score of a cell that lies past the target's end.
PADDING = -30_000
_LANES = v.LANES
_PLACES = np.arange(_LANES, dtype=np.float32)
f32: Any = np.float32


class Band(NamedTuple):
    """Some cells of each of the query's positions from `first` on. Their scores are kept in one flat array.

    Attributes:
        starts: The target's position at which each row begins. It never falls from one row to the next.
        offsets: Where each row begins in the flat array, and where the last ends. A row is of whole vectors.
    """

    first: int
    starts: np.ndarray
    offsets: np.ndarray


@kernel
def band_of(first: int, starts: np.ndarray, widths: np.ndarray) -> Band:
    """Make a band whose rows are at least that wide."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    for row in range(len(starts)):
        offsets[row + 1] = offsets[row] + v.padded(max(widths[row], 1))
    return Band(first, starts, offsets)


@kernel
def whole_band(rows: int, columns: int) -> Band:
    """Make a band of every cell."""
    return band_of(np.int64(0), np.zeros(rows, np.int64), np.full(rows, columns))


@kernel
def align(scores: np.ndarray, band: Band, gap_open: float, gap_extend: float) -> tuple[float, np.ndarray]:
    """Find the best local alignment, given each cell's score as an int16.

    Returns:
        Its score, and its matched pairs, of shape (pairs, 2). If no cell scores above zero, that is the band's first.
    """
    cells = np.empty(len(scores), np.float32)
    best, row = _fill(cells, scores, band.starts, band.offsets, f32(gap_open), f32(gap_extend))
    pairs, column = np.empty((len(band.starts), 2), np.int64), band.starts[row]
    while _cell(cells, band, row, column) != best:
        column += 1
    at, here = len(pairs), best
    while here > 0 or at == len(pairs):
        score = scores[band.offsets[row] + column - band.starts[row]]
        if here == 0 or here == _cell(cells, band, row - 1, column - 1) + score:
            at -= 1
            pairs[at, 0], pairs[at, 1] = band.first + row, column
            row, column = row - 1, column - 1
        else:
            for length in range(1, max(row, column) + 1):
                before_gap = here + gap_open + (length - 1) * gap_extend
                if _cell(cells, band, row - length, column) == before_gap:
                    row -= length
                    break
                if _cell(cells, band, row, column - length) == before_gap:
                    column -= length
                    break
        here = _cell(cells, band, row, column)
    return np.float64(best), pairs[at:]


@kernel
def _cell(cells: np.ndarray, band: Band, row: int, column: int) -> Any:
    if row < 0:
        return f32(0)
    at = band.offsets[row] + column - band.starts[row]
    return cells[at] if band.offsets[row] <= at < band.offsets[row + 1] else f32(0)


@kernel
def _fill(
    cells: np.ndarray, scores: np.ndarray, starts: np.ndarray, offsets: np.ndarray, gap_open: float, gap_extend: float
) -> tuple[Any, int]:
    """Fill in every cell. Return the highest, and the first row that holds it."""
    width = (starts + offsets[1:] - offsets[:-1]).max()
    # These hold the last row, at each position of the target. The first is shifted by one, for the diagonal.
    above, gap_in_target = np.zeros(width + 1, np.float32), np.zeros(width, np.float32)
    zero, integers = v.zeros(cells, _LANES), v.zeros(scores, _LANES)
    opening, extension = v.splat(zero, gap_open), v.splat(zero, gap_extend)
    first_credits = v.multiply(v.load(zero, _PLACES, 0), extension)
    credit_step, surcharge = v.splat(zero, f32(_LANES * gap_extend)), v.subtract(opening, extension)
    best, best_rows, last_end = zero, zero, 0
    for row in range(len(starts)):
        start, offset, count = starts[row], offsets[row], offsets[row + 1] - offsets[row]
        credits, entered, row_best = first_credits, zero, zero
        for step in range(0, count, _LANES):
            score = v.as_floats(v.load(integers, scores, offset + step))
            matched = v.maximum(v.add(v.load(zero, above, start + step), score), zero)
            extended = v.subtract(v.load(zero, gap_in_target, start + step), extension)
            gap = v.maximum(extended, v.subtract(v.load(zero, above, start + step + 1), opening))
            v.store(gap_in_target, start + step, gap)
            cell, row_best = v.maximum(matched, gap), v.maximum(row_best, matched)
            # The best gap along the row is a running maximum, once each start has been credited with its place.
            entered = v.maximum(v.running_maximum(v.add(cell, credits)), v.last_everywhere(entered))
            v.store(cells, offset + step, v.maximum(cell, v.subtract(v.subtract(entered, credits), surcharge)))
            credits = v.add(credits, credit_step)
        for step in range(0, count, _LANES):
            v.store(above, start + step + 1, v.load(zero, cells, offset + step))
        above[start] = 0
        for column in range(start + count, last_end):
            above[column + 1] = gap_in_target[column] = 0
        best_rows, last_end = v.if_greater(row_best, best, v.splat(zero, f32(row)), best_rows), start + count
        best = v.maximum(best, row_best)
    of_lanes = np.empty((2, _LANES), np.float32)
    v.store(of_lanes, 0, best)
    v.store(of_lanes, _LANES, best_rows)
    highest = of_lanes[0].max()
    return highest, int(of_lanes[1][of_lanes[0] == highest].min())
