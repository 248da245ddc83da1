"""Smith-Waterman alignment of rows of features, with their cosine in place of a substitution matrix."""

from collections.abc import Sequence

import numpy as np

from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.runtime.vectors import LANES

GAP_OPEN, GAP_EXTEND = 0.2, 0.05
_WALL = np.float32(-1e9)


class References:
    """Sequences of unit-length rows to align with, laid out in lanes that the processor advances together."""

    def __init__(self, sequences: Sequence[np.ndarray]) -> None:
        self.lengths = np.array([len(rows) for rows in sequences])
        used, places = np.zeros(LANES, int), np.zeros((len(sequences), 2), int)
        for i in np.argsort(-self.lengths, kind="stable"):
            lane = used.argmin()
            places[i] = lane, used[lane]
            used[lane] += self.lengths[i] + 1
        self._places = places
        rows = np.zeros((used.max(), LANES, sequences[0].shape[1]), np.float32)
        # The blank column after each sequence is a wall that no alignment crosses.
        self._walls = np.full(rows.shape[:2], _WALL)
        for (lane, start), sequence in zip(places, sequences, strict=True):
            rows[start : start + len(sequence), lane] = sequence
            self._walls[start : start + len(sequence), lane] = 0
        self._rows = np.ascontiguousarray(rows.reshape(-1, rows.shape[2]).T)

    def cosines(self, rows: np.ndarray) -> np.ndarray:
        """Compare each row with every row of the references. `scores` takes the result, or any stretch of it."""
        return np.asarray(rows @ self._rows).reshape(len(rows), -1, LANES)

    def scores(self, cosines: np.ndarray) -> np.ndarray:
        """Score the best local alignment with each reference, divided by the geometric mean of the two lengths."""
        return np.asarray(
            _align(cosines, self._walls, self._places, self.lengths) / np.sqrt(self.lengths * len(cosines))
        )


@kernel
def _align(cosines: np.ndarray, walls: np.ndarray, places: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Run Gotoh's recurrence, a row at a time."""
    flat, wall = cosines.reshape(-1), walls.reshape(-1)
    cells, gaps, best = np.zeros_like(wall), np.zeros_like(wall), np.zeros_like(wall)
    zero = v.zeros(wall, LANES)
    opening, extension = v.splat(zero, GAP_OPEN), v.splat(zero, GAP_EXTEND)
    for row in range(0, len(flat), len(wall)):
        diagonal = across = zero
        for at in range(0, len(wall), LANES):
            above, blocked = v.load(zero, cells, at), v.load(zero, wall, at)
            down = v.maximum(v.subtract(v.load(zero, gaps, at), extension), v.subtract(above, opening))
            cell = v.maximum(v.add(diagonal, v.load(zero, flat, row + at)), down)
            cell = v.maximum(v.add(v.maximum(cell, across), blocked), zero)
            across = v.add(v.maximum(v.subtract(across, extension), v.subtract(cell, opening)), blocked)
            diagonal = above
            v.store(gaps, at, down)
            v.store(cells, at, cell)
            v.store(best, at, v.maximum(v.load(zero, best, at), cell))
    scores = np.zeros(len(lengths), np.float32)
    for i, (lane, start) in enumerate(places):
        for column in range(start, start + lengths[i]):
            scores[i] = max(scores[i], best[column * LANES + lane])
    return scores


def evidence_weights(among_references: np.ndarray, labels: np.ndarray, ridge: float = 3.0) -> np.ndarray:
    """Fit weights on a sequence's `scores`, by kernel ridge regression of the references' labels on their scores."""
    centred = among_references - among_references.mean(1, keepdims=True)
    centred -= centred.mean(0)
    shrunk = centred + ridge * max(np.trace(centred) / len(centred), 1e-6) * np.eye(len(centred))
    weights = np.linalg.solve(shrunk, labels - labels.mean())
    return np.asarray(weights - weights.mean())
