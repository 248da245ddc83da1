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
from proteinreg.proteins.alphabet import known_residues
from proteinreg.proteins.fasta import Record, with_repeats_noted

log = logging.getLogger(__name__)

MOST_RECORDS, MOST_RESIDUES = 1_000_000, 300_000_000
# Members are aligned with one another, at a cost that grows with the square of their length.
LONGEST_MEMBER, LONGEST_NEGATIVE = 5_000, 50_000
_MOST_COMPARED = 500
_LONGEST_PIECE = 600
_NEAR_DUPLICATE = 0.9
_EXTENDED_SIZE = 50
_INCLUSION = math.log(1e-9)
_SEARCHED_AT_ONCE = 2000


def sampled_sequences(records: Iterable[Record], path: Path, longest: int) -> list[str]:
    """At most 500 distinct sequences, in an order that does not depend on the file's.

    Raises:
        InputError: The file is past a limit for training, or holds nothing but unknown residues.
    """
    sample: dict[str, str] = {}  # by digest
    residues = count = 0
    for count, record in enumerate(with_repeats_noted(records, path), 1):
        residues += len(record.sequence)
        if count > MOST_RECORDS or residues > MOST_RESIDUES:
            raise InputError(
                f"{path}: more than the limit of {MOST_RECORDS:,} sequences or {MOST_RESIDUES:,} residues for "
                "training. Is this a proteome?"
            )
        if len(record.sequence) > longest:
            raise InputError(
                f"{path}: {record.id} is longer than the limit of {longest:,} residues for training. "
                "Give the domain itself."
            )
        if known_residues(record.sequence):
            sample[digest(record.sequence)] = record.sequence
        if len(sample) > 2 * _MOST_COMPARED:
            sample = dict(sorted(sample.items())[:_MOST_COMPARED])
    if not sample:
        raise InputError(f"{path}: the sequences hold no known residues, only X or other rare letters.")
    if count > _MOST_COMPARED and len(sample) >= _MOST_COMPARED:
        log.info("%s: using a sample of %d of its %d sequences.", path, _MOST_COMPARED, count)
    return [sequence for _, sequence in sorted(sample.items())[:_MOST_COMPARED]]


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
