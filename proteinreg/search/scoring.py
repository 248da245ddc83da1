"""Scoring queries against a batch of targets: the sweep, the gate, and the alignment of what passes it."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from proteinreg.embedding.index import Protein
from proteinreg.search.align.copies import each_copy
from proteinreg.search.align.matching import Encoded, align
from proteinreg.search.align.substitution import UNGAPPED_K, UNGAPPED_LAMBDA
from proteinreg.search.align.sweep import CodeTargets
from proteinreg.search.align.ungapped import LetterTargets
from proteinreg.search.statistics.null import Baseline, log_length_factor, shipped_null, sweep_strengths
from proteinreg.sequences.alphabet import encode

# A pair is aligned if it passes its baseline, or if its ungapped BLOSUM62 score has about this log p-value.
_UNGAPPED_GATE = -7
# BLOSUM62 on its own gets this share of the chance of a false hit.
_LETTERS_PENALTY = -math.log(0.005)
# Several members' excesses are pooled by a soft maximum, which is their mean at 0 and their maximum at infinity.
_POOLING = 2.0


class Copy(NamedTuple):
    """An alignment's log p-value, and its matched pairs of residues."""

    log_p: float
    pairs: np.ndarray

    @property
    def start(self) -> int:
        """The target's first residue, counting from 0."""
        return int(self.pairs[0, 1])

    @property
    def end(self) -> int:
        """One past its last."""
        return int(self.pairs[-1, 1]) + 1


class Member(NamedTuple):
    """Part of a hit that has joined its query, and the sequence of the whole protein that it is from."""

    part: Protein
    source: str


class Batch:
    """Proteins that are searched together. No score depends on which others are there."""

    def __init__(self, proteins: Sequence[Protein]) -> None:
        self.proteins = proteins
        self.lengths = np.array([len(protein.sequence) for protein in proteins])
        self.log_length_factors = log_length_factor(self.lengths)
        self.stickiness = np.array([protein.stickiness for protein in proteins])
        self._codes = CodeTargets([protein.codes for protein in proteins])

    def baselines(self, query: Protein) -> Baseline:
        """The query's baseline with each protein."""
        return shipped_null().baselines(query, self.lengths, self.stickiness)

    def excesses(self, query: Protein) -> np.ndarray:
        """How far its sweep of each protein passes the baseline."""
        return self.baselines(query).excess(sweep_strengths(self._codes.scores(query.codes)))

    def matches(self, query: Protein, members: Sequence[Member], cutoff: float) -> Iterator[tuple[Protein, list[Copy]]]:
        """The proteins with a match whose log p-value is within `cutoff`, and those matches."""
        null, encoded = shipped_null(), Encoded.of(query.sequence, query.codes)
        baselines, excesses = self.baselines(query), self.excesses(query)
        factors = self.log_length_factors + log_length_factor(len(query.sequence))
        by_letters = self._ungapped_log_p(encoded.letters) < _UNGAPPED_GATE
        passes = (excesses > 0) | by_letters
        # The second stage is the better judge of what passes, so the first then only says that it passed.
        swept = null.swept(np.minimum(excesses, 0)) + factors
        if members:
            swept = np.minimum(swept, null.swept(self._pooled(excesses, members)) + factors)
        for i in np.flatnonzero(passes | (swept <= cutoff)).tolist():
            target = self.proteins[i]
            pair = _Pair(encoded, Encoded.of(target.sequence, target.codes), baselines.of(i), factors[i], by_letters[i])
            copies = each_copy(pair.best_in, len(target.sequence), len(query.sequence))
            best = min(range(len(copies)), key=lambda copy: copies[copy].log_p)
            if passes[i]:
                copies[best] = copies[best]._replace(log_p=min(copies[best].log_p, float(swept[i])))
            else:
                copies = [copies[best]._replace(log_p=float(swept[i]))]
            if kept := [copy for copy in copies if copy.log_p <= cutoff]:
                yield target, kept

    def _pooled(self, own: np.ndarray, members: Sequence[Member]) -> np.ndarray:
        """A member says nothing of the protein that it is from."""
        excesses = np.stack([own, *(self.excesses(member.part) for member in members)])
        for row, member in enumerate(members, 1):
            excesses[row, self._places.get(member.source, [])] = np.nan
        return pooled(excesses)

    def _ungapped_log_p(self, query: np.ndarray) -> np.ndarray:
        return np.asarray(
            np.log(UNGAPPED_K * len(query) * self.lengths) - UNGAPPED_LAMBDA * self._letters.scores(query)
        )

    @cached_property
    def _letters(self) -> LetterTargets:
        return LetterTargets([encode(protein.sequence) for protein in self.proteins])

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, protein in enumerate(self.proteins):
            places.setdefault(protein.sequence, []).append(place)
        return places


def pooled(excesses: np.ndarray) -> np.ndarray:
    """One excess for each target, from an array of shape (members, targets) in which NaN counts for nothing."""
    return np.asarray(np.log(np.nanmean(np.exp(_POOLING * excesses), axis=0)) / _POOLING)


class _Pair(NamedTuple):
    query: Encoded
    target: Encoded
    baseline: Baseline
    log_length_factor: float
    by_letters: bool

    def best_in(self, start: int, end: int) -> Copy:
        alignment = align(self.query, self.target, start, end, self.by_letters)
        by_codes = shipped_null().aligned(self.baseline.excess(alignment.strength)) + self.log_length_factor
        return Copy(min(float(by_codes), _LETTERS_PENALTY - alignment.significance), alignment.pairs)
