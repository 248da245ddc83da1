"""Finding each copy of a domain in a protein, in time that grows in proportion to the protein's length."""

import math
from collections.abc import Callable
from typing import Protocol, TypeVar

# A copy beside a protein's best must be at least this unlikely by chance, however few proteins are searched.
FURTHER_COPY = math.log(1e-4)
_LEAST_SHARE, _FEWEST_RESIDUES = 0.1, 12
_LONGEST_INSERTION, _SHORTEST_WINDOW = 3000, 2000


class _Located(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def log_p(self) -> float: ...


Copy = TypeVar("Copy", bound=_Located)


def each_copy(best_in: Callable[[int, int], Copy], length: int, query_length: int) -> list[Copy]:
    """The best match, and each further significant one, in order along the protein. None overlap.

    Args:
        best_in: The best match among the residues from a start up to an end.
        length, query_length: In residues.
    """
    longest_match = query_length + min(query_length, _LONGEST_INSERTION) + 100
    shortest_room = max(_FEWEST_RESIDUES, min(60, _LEAST_SHARE * query_length))
    found: list[Copy] = []
    start = 0
    while True:
        end = min(length, start + max(_SHORTEST_WINDOW, 3 * longest_match))
        # A match that starts near the window's end may be cut short, and is left to the next window.
        settled = end if end == length else end - longest_match
        matches = [match for match in _within(best_in, start, end, shortest_room) if match.start < settled]
        found += matches
        start = max([settled, *(match.end for match in matches if match.log_p <= FURTHER_COPY)])
        if start >= length:
            break
    significant = [match for match in found if match.log_p <= FURTHER_COPY]
    if significant:
        return sorted(significant, key=lambda match: match.start)
    return [min(found, key=lambda match: match.log_p)]


def _within(best_in: Callable[[int, int], Copy], start: int, end: int, shortest_room: float) -> list[Copy]:
    """Take the best match and, while it is significant, go on to each side of it."""
    found, waiting = [], [(start, end)]
    while waiting:
        first, last = waiting.pop()
        match = best_in(first, last)
        found.append(match)
        if match.log_p <= FURTHER_COPY:
            sides = (first, match.start), (match.end, last)
            waiting += [side for side in sides if side[1] - side[0] >= shortest_room]
    return found
