"""Laying targets side by side, so that a register holds the same position of 64 of them."""

from collections.abc import Iterator, Sequence

import numpy as np

TARGETS_AT_ONCE = 64


class Lanes:
    """Targets in groups of like length. A group is padded to its longest, so long targets are cut into pieces.

    Args:
        targets: Arrays with an entry for each position.
        piece, overlap: The most entries in a piece, and how many it shares with the next.

    Attributes:
        starts: The first column of each group, and the end of the last.
    """

    def __init__(self, targets: Sequence[np.ndarray], piece: int, overlap: int) -> None:
        self._count = len(targets)
        self._pieces = [
            (owner, entries[start : start + piece])
            for owner, entries in enumerate(targets)
            for start in range(0, max(1, len(entries) - overlap), piece - overlap)
        ]
        self._pieces.sort(key=lambda piece: -len(piece[1]))
        self._owners = np.array([owner for owner, _ in self._pieces], np.int64)
        self.starts = np.cumsum([0] + [len(entries) for _, entries in self._pieces[::TARGETS_AT_ONCE]])

    def places(self) -> Iterator[tuple[slice, int, np.ndarray]]:
        """Yield each piece's columns, its lane and its entries."""
        starts = self.starts.tolist()
        for number, (_, entries) in enumerate(self._pieces):
            group, lane = divmod(number, TARGETS_AT_ONCE)
            yield slice(starts[group], starts[group] + len(entries)), lane, entries

    def best(self, of_lanes: np.ndarray) -> np.ndarray:
        """Return each target's highest score, from the score of each lane of each group."""
        best = np.zeros(self._count, of_lanes.dtype)
        np.maximum.at(best, self._owners, of_lanes[: len(self._owners)])
        return best
