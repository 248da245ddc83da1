"""A hit of a search, with its alignment."""

from dataclasses import dataclass
from functools import cached_property
from operator import eq
from typing import NamedTuple, Self

import numpy as np

from proteinreg.search.spool import Entry
from proteinreg.search.statistics.bias import Bias
from proteinreg.search.statistics.evalues import evalue_of, score_of


class Query(NamedTuple):
    """What hits are aligned to: a protein, or a family's consensus."""

    id: str
    description: str
    sequence: str


@dataclass(frozen=True)
class Hit:
    """A local alignment of a query with one copy of a domain. Residues count from 1, and include both ends.

    Attributes:
        query, target, description: The two ids, and the rest of the target's header.
        score: Minus log2 of the number of matches as good that an unrelated protein would have.
        evalue: The number of false hits as good to expect for this query among all the targets.
        start, end, length: The aligned residues of the target, and its length.
        query_start, query_end, query_length: The same of the query.
        query_alignment, target_alignment: The aligned residues, with dashes for gaps.
        copy, copies: Which of the target's copies this is, and how many were found.
        protein_score, protein_evalue: Those of the whole target.
        envelope: The target's first and last residue that count as the domain. In a scan, it may pass the alignment.
    """

    query: str
    target: str
    score: float
    evalue: float
    start: int
    end: int
    length: int
    query_start: int
    query_end: int
    query_length: int
    query_alignment: str
    target_alignment: str
    description: str
    copy: int
    copies: int
    protein_score: float
    protein_evalue: float
    envelope: tuple[int, int]

    @classmethod
    def of(cls, query: Query, entry: Entry, pairs: np.ndarray, proteins: float) -> Self:
        """From a spool's entry, the matched pairs of residues counting from 0, and the database's size."""
        (query_first, first), (query_last, last) = pairs[0].tolist(), pairs[-1].tolist()
        query_alignment, target_alignment = _gapped(query.sequence, entry.target.sequence, pairs)
        return cls(
            query=query.id,
            target=entry.target.id,
            score=score_of(entry.log_p),
            evalue=evalue_of(entry.log_p, proteins),
            start=first + 1,
            end=last + 1,
            length=len(entry.target.sequence),
            query_start=query_first + 1,
            query_end=query_last + 1,
            query_length=len(query.sequence),
            query_alignment=query_alignment,
            target_alignment=target_alignment,
            description=entry.target.description,
            copy=entry.copy,
            copies=entry.copies,
            protein_score=score_of(entry.protein_log_p),
            protein_evalue=evalue_of(entry.protein_log_p, proteins),
            envelope=(first + 1, last + 1),
        )

    @property
    def sequence(self) -> str:
        """The target's aligned residues."""
        return self.target_alignment.replace("-", "")

    @cached_property
    def identical(self) -> int:
        """How many columns of the alignment hold the same residue twice."""
        return sum(map(eq, self.query_alignment, self.target_alignment))

    @property
    def identity(self) -> float:
        """Their share of all the columns, gaps included, as in BLAST."""
        return self.identical / len(self.query_alignment)

    @property
    def query_coverage(self) -> float:
        """The share of the query that lies between the alignment's ends."""
        return (self.query_end - self.query_start + 1) / self.query_length

    @property
    def target_coverage(self) -> float:
        """The same of the target."""
        return (self.end - self.start + 1) / self.length

    @property
    def bias(self) -> float:
        """How unusual the composition of `sequence` is, in bits."""
        return self._bias.bits

    @property
    def biased(self) -> bool:
        """Whether it is like a coiled coil, a simple repeat or a run of X, and so may be no homolog at all."""
        return self._bias.is_high

    @cached_property
    def _bias(self) -> Bias:
        return Bias.of(self.sequence)


def _gapped(query: str, target: str, pairs: np.ndarray) -> tuple[str, str]:
    after_gaps = np.flatnonzero((pairs[1:] - pairs[:-1] != 1).any(1)) + 1
    firsts, lasts = pairs[[0, *after_gaps]].tolist(), pairs[[*(after_gaps - 1), -1]].tolist()
    top, bottom = [], []
    i, j = firsts[0]
    for (first_i, first_j), (last_i, last_j) in zip(firsts, lasts, strict=True):
        top += [query[i:first_i], "-" * (first_j - j), query[first_i : last_i + 1]]
        bottom += ["-" * (first_i - i), target[j : last_j + 1]]
        i, j = last_i + 1, last_j + 1
    return "".join(top), "".join(bottom)
