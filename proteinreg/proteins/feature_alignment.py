"""Smith-Waterman alignment of rows of features, with their cosine in place of a substitution matrix."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from proteinreg.compiled import kernel

GAP_OPEN, GAP_EXTEND = 0.2, 0.05
_LANES = 32
_WALL = np.float32(-1e9)


class References:
    """Sequences of unit-length rows to align with, laid out in lanes that the processor advances together."""

    def __init__(self, sequences: Sequence[np.ndarray]) -> None:
        self.lengths = np.array([len(rows) for rows in sequences])
        used, places = np.zeros(_LANES, int), np.zeros((len(sequences), 2), int)
        for i in np.argsort(-self.lengths, kind="stable"):
            lane = used.argmin()
            places[i] = lane, used[lane]
            used[lane] += self.lengths[i] + 1
        self._places = places
        rows = np.zeros((used.max(), _LANES, sequences[0].shape[1]), np.float32)
        # The blank column after each sequence is a wall that no alignment crosses.
        self._walls = np.full(rows.shape[:2], _WALL)
        for (lane, start), sequence in zip(places, sequences, strict=True):
            rows[start : start + len(sequence), lane] = sequence
            self._walls[start : start + len(sequence), lane] = 0
        self._rows = rows.reshape(-1, rows.shape[2])

    def cosines(self, rows: np.ndarray) -> np.ndarray:
        """What `scores` needs of a sequence. Any stretch of the result stands for that stretch of the sequence."""
        return np.asarray(rows @ self._rows.T).reshape(len(rows), -1, _LANES)

    def scores(self, cosines: np.ndarray) -> np.ndarray:
        """The best local alignment with each reference, over the geometric mean of the two lengths."""
        return np.asarray(_align(cosines, self._walls, self._places, self.lengths) / np.sqrt(self.lengths * len(cosines)))


@kernel
def _align(cosines: np.ndarray, walls: np.ndarray, places: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    cells, gaps, best = np.zeros_like(walls), np.zeros_like(walls), np.zeros_like(walls)
    for row in cosines:
        _advance(row, walls, cells, gaps, best)
    scores = np.empty(len(lengths), np.float32)
    for i, (lane, start) in enumerate(places):
        scores[i] = best[start : start + lengths[i], lane].max()
    return scores


@njit(fastmath=True)
def _advance(row: np.ndarray, walls: np.ndarray, cells: np.ndarray, gaps: np.ndarray, best: np.ndarray) -> None:
    """One row of Gotoh's recurrence, in place."""
    opening, extension, zero = np.float32(GAP_OPEN), np.float32(GAP_EXTEND), np.float32(0)
    diagonal, across = np.zeros(row.shape[1], np.float32), np.zeros(row.shape[1], np.float32)
    for column in range(len(row)):
        for lane in range(row.shape[1]):
            above, wall = cells[column, lane], walls[column, lane]
            down = max(gaps[column, lane] - extension, above - opening)
            cell = max(max(diagonal[lane] + row[column, lane], max(down, across[lane])) + wall, zero)
            across[lane] = max(across[lane] - extension, cell - opening) + wall
            diagonal[lane], gaps[column, lane], cells[column, lane] = above, down, cell
            best[column, lane] = max(best[column, lane], cell)


def evidence_weights(among_references: np.ndarray, labels: np.ndarray, ridge: float = 3.0) -> np.ndarray:
    """Weights on a sequence's `scores`, by kernel ridge regression of the references' labels on their own."""
    centred = among_references - among_references.mean(1, keepdims=True)
    centred -= centred.mean(0)
    shrunk = centred + ridge * max(np.trace(centred) / len(centred), 1e-6) * np.eye(len(centred))
    weights = np.linalg.solve(shrunk, labels - labels.mean())
    return np.asarray(weights - weights.mean())
