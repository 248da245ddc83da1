"""A family's members: reading them, thinning them, grouping similar ones, and finding more in a database."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from proteinreg.detector.profiles import Profiles
from proteinreg.detector.windows import Segment, equal_parts
from proteinreg.errors import InputError
from proteinreg.io.files import digest
from proteinreg.proteins.alignment import score_matrix
from proteinreg.proteins.fasta import Record, with_unique_ids

log = logging.getLogger(__name__)

MOST_RECORDS, LONGEST_MEMBER = 1_000_000, 50_000
_MOST_COMPARED = 500
_LONGEST_PIECE = 600
_NEAR_DUPLICATE = 0.9
_EXTENDED_SIZE = 50
_INCLUSION = math.log(1e-9)
_SEARCHED_AT_ONCE = 2000


def sampled_sequences(records: Iterable[Record], path: Path) -> list[str]:
    """At most 500 distinct sequences, in an order that does not depend on the file's."""
    found = with_unique_ids(islice(records, MOST_RECORDS + 1), path)
    if len(found) > MOST_RECORDS:
        raise InputError(f"{path}: more sequences than the limit of {MOST_RECORDS:,}. Is this a proteome?")
    if long := next((record for record in found if len(record.sequence) > LONGEST_MEMBER), None):
        raise InputError(f"{path}: {long.id} is longer than the limit of {LONGEST_MEMBER:,} residues for training.")
    distinct = sorted({record.sequence for record in found}, key=digest)
    if len(distinct) > _MOST_COMPARED:
        log.info("%s: using a sample of %d of its %d distinct sequences.", path, _MOST_COMPARED, len(distinct))
    return distinct[:_MOST_COMPARED]


class Family:
    """The distinct sequences of a family's members."""

    def __init__(self, members: Sequence[str]) -> None:
        self.members = list(members)

    @cached_property
    def similarity(self) -> np.ndarray:
        """Each pair's alignment score, as a share of the lesser of their own. 40% identity is about 0.3."""
        starts = [member[: 2 * _LONGEST_PIECE] for member in self.members]
        scores = score_matrix(starts, starts)
        return np.asarray(scores / np.minimum.outer(scores.diagonal(), scores.diagonal()).clip(min=1))

    def groups(self, similarity: float) -> np.ndarray:
        """A label for each member. Chains of pairs at least that similar share one."""
        return np.asarray(connected_components(self.similarity >= similarity, directed=False)[1])

    def varied(self, count: int) -> "Family":
        """A typical member, and then each time the one least like those before."""
        order = [int(self.similarity.sum(1).argmax())]
        while len(order) < min(count, len(self.members)):
            nearest = self.similarity[order].max(0)
            nearest[order] = np.inf
            order.append(int(nearest.argmin()))
        return Family([self.members[i] for i in order])

    def pieces(self) -> list[Segment]:
        """Each member whole, or in equal parts if it is longer than a window can be."""
        return [Segment(member, *part) for member in self.members for part in equal_parts(len(member), _LONGEST_PIECE)]

    def extended(self, database: Iterator[Record]) -> "Family":
        """Brought up to 50 members with varied hits of the family's profiles, each at least half as long as usual."""
        profiles, hits = Profiles.build(self.members), set()
        shortest = np.median([len(member) for member in self.members]) / 2
        while proteins := [record.sequence for record in islice(database, _SEARCHED_AT_ONCE)]:
            for protein, matches in zip(proteins, profiles.search(proteins), strict=True):
                if matches and (best := min(matches)).log_p < _INCLUSION and best.end - best.start >= shortest:
                    hits.add(protein[best.start : best.end])
            hits = set(sorted(hits, key=digest)[:_MOST_COMPARED])
        both = Family(self.members + sorted(hits.difference(self.members), key=digest))
        chosen = list(range(len(self.members)))
        while len(chosen) < _EXTENDED_SIZE and (nearest := both.similarity[chosen].max(0)).min() < _NEAR_DUPLICATE:
            chosen.append(int(nearest.argmin()))
        return Family(list(dict.fromkeys(both.members[i] for i in chosen)))
