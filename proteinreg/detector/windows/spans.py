"""Windows along a protein. A window network scores each as if it were a domain on its own."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

# Windows start at multiples of this, where both ESM-2's rows and the one-hot network's pooled pairs begin.
GRID = 6
_STEPS = 6
_WHOLE = 1.3


class Segment(NamedTuple):
    """Part of a protein, from `start` up to but not including `end`."""

    protein: str
    start: int
    end: int

    @property
    def sequence(self) -> str:
        """The segment's residues."""
        return self.protein[self.start : self.end]


def equal_parts(length: int, longest: int) -> list[tuple[int, int]]:
    """Return the starts and ends of the fewest equal parts that are no longer than `longest`."""
    return list(pairwise(np.linspace(0, length, math.ceil(length / longest) + 1).astype(int).tolist()))


def windows(length: int, size: int) -> np.ndarray:
    """Return the windows' starts and ends, of shape (windows, 2). A protein of about `size` residues is one window."""
    if length <= _WHOLE * size or length < size + GRID:
        return np.array([[0, length]])
    step, last = max(1, round(size / _STEPS / GRID)) * GRID, (length - size) // GRID * GRID
    return np.array([*((start, start + size) for start in range(0, last, step)), (last, length)])


def peaks(scores: np.ndarray) -> np.ndarray:
    """Return the numbers of the windows that score no less than their neighbours."""
    padded = np.concatenate([[-np.inf], scores, [-np.inf]])
    return np.flatnonzero((scores >= padded[:-2]) & (scores >= padded[2:]))
