"""Laying targets side by side, so that a register holds one position of each of 64 of them."""

import heapq
import math
from collections.abc import Iterator, Sequence

import numpy as np

TARGETS_AT_ONCE = 64


class Lanes:
    """Targets that follow one another in lanes of about equal length. Long targets are cut into pieces.

    Args:
        targets: Arrays with an entry for each position.
        piece, overlap: The most entries in a piece, and how many it shares with the next.
        block: Each piece is padded to whole blocks of so many columns.

    Attributes:
        is_fresh: For each block and lane, whether a piece begins there.
        columns: The length of the lanes.
    """

    def __init__(self, targets: Sequence[np.ndarray], piece: int, overlap: int, block: int) -> None:
        pieces = [
            (owner, entries[start : start + piece])
            for owner, entries in enumerate(targets)
            for start in range(0, max(1, len(entries) - overlap), piece - overlap)
        ]
        pieces.sort(key=lambda piece: -len(piece[1]))
        shortest_first, places = [(0, lane) for lane in range(TARGETS_AT_ONCE)], []
        for owner, entries in pieces:
            first, lane = shortest_first[0]
            end = first + max(1, math.ceil(len(entries) / block))
            heapq.heapreplace(shortest_first, (end, lane))
            places.append((owner, lane, first, end - 1))
        self._count, self._entries = len(targets), [entries for _, entries in pieces]
        self._owners, self._lanes, firsts, self._last_blocks = np.array(places, np.int64).reshape(-1, 4).T
        self.is_fresh = np.zeros((max(shortest_first)[0], TARGETS_AT_ONCE), bool)
        self.is_fresh[firsts, self._lanes] = True
        self._starts, self.columns = firsts * block, len(self.is_fresh) * block

    def places(self) -> Iterator[tuple[slice, int, np.ndarray]]:
        """Yield each piece's columns, its lane and its entries."""
        for start, lane, entries in zip(self._starts.tolist(), self._lanes.tolist(), self._entries, strict=True):
            yield slice(start, start + len(entries)), lane, entries

    def best(self, of_blocks: np.ndarray) -> np.ndarray:
        """Return each target's highest score, from what each lane's piece has reached by the end of each block."""
        best = np.zeros(self._count, of_blocks.dtype)
        np.maximum.at(best, self._owners, of_blocks[self._last_blocks, self._lanes])
        return best
