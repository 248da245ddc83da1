"""Pooling the evidence of several homologs: a family's members, or a query with the hits that have joined it.

Every member sweeps every target, and the few that do best are aligned with the targets that pass. The weights, which
were chosen on development families, leave the pooled score with the tail of a single pair's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from proteinreg.runtime.lazy import LazyProperty
from proteinreg.search.align.copies import FURTHER_COPY, each_copy
from proteinreg.search.pair import Pair
from proteinreg.search.prefilter import Batch, Encoded
from proteinreg.search.statistics.features import Comparison
from proteinreg.search.statistics.network import Perceptron, tail_named
from proteinreg.search.statistics.p_values import log_length_factor, passes_prefilter, prefilter_log_p

_ALIGNED_MEMBERS = 3
# A target loses this share of the amount by which its mean sweep falls short of its best.
_DISAGREEMENT = 0.25
# Many members have more chances of a false match than a few, but not in proportion.
_FEW_MEMBERS, _CHANCES_POWER = 4, 0.6


class Pool:
    """Some members, set against a batch of targets.

    Args:
        swept: The members' prefilter scores, of shape (members, targets). A NaN leaves a member out for one target.
    """

    def __init__(self, members: Sequence[Encoded], batch: Batch, swept: np.ndarray | None = None) -> None:
        self.members, self._batch = members, batch
        swept = sweep_each(members, batch) if swept is None else swept
        mean, best, self._counts = np.nanmean(swept, 0), np.nanmax(swept, 0), np.isfinite(swept).sum(0)
        self._swept, self._passes = swept, passes_prefilter((mean + best) / 2)
        self._ceilings = prefilter_log_p((mean + best) / 2) + log_length_factor(batch.lengths)
        self._compared: dict[int, dict[int, Comparison]] = defaultdict(dict)
        self._disagreement = _DISAGREEMENT * (best - mean)

    def log_p(self) -> np.ndarray:
        """Return each target's log p-value. That of a very long one is minus infinity, until it is seen in parts."""
        passing = np.flatnonzero(self._passes)
        nearest, logits = self._nearest(passing), np.full((_ALIGNED_MEMBERS, len(passing)), np.nan)
        for member in np.unique(nearest[nearest >= 0]).tolist():
            ranks, places = np.nonzero(nearest == member)
            scored = self._batch.scored(self.members[member], passing[places], np.zeros_like(self._passes))
            logits[ranks, places], self._compared[member] = scored.logits, scored.comparisons
        log_p = self._ceilings.copy()
        pooled = self.pooled(logits, passing) + log_length_factor(self._batch.lengths[passing])
        log_p[passing] = np.minimum(log_p[passing], pooled)
        return log_p

    def candidates(self, cutoffs: np.ndarray | float) -> Iterator[tuple[int, "InTarget"]]:
        """Yield the number of each target that may be within its cutoff, and the means to find its matches."""
        chosen = np.flatnonzero(self.log_p() <= cutoffs)
        for i, nearest in zip(chosen.tolist(), self._nearest(chosen).T.tolist(), strict=True):
            target = self._batch.encoded(i)
            pairs = {
                member: Pair(self.members[member], target, self._compared[member].get(i), letters_count=False)
                for member in nearest
                if member >= 0
            }
            yield i, InTarget(self, i, pairs, float(self._ceilings[i]), bool(self._passes[i]))

    def pooled(self, logits: np.ndarray, targets: np.ndarray | int) -> np.ndarray:
        """Turn the nearest members' scores, which lie along the first axis, into log p-values."""
        score = (np.nanmean(logits, 0) + np.nanmax(logits, 0)) / 2 - self._disagreement[targets]
        chances = _CHANCES_POWER * np.log(np.maximum(self._counts[targets] / _FEW_MEMBERS, 1))
        return np.asarray(tail_named("score")(score) + chances)

    def _nearest(self, targets: np.ndarray) -> np.ndarray:
        """List the members that sweep each target best, along the first axis. Where too few count, the rest are -1."""
        nearest = np.argsort(-self._swept[:, targets], axis=0, kind="stable")[:_ALIGNED_MEMBERS]
        return np.where(np.arange(len(nearest))[:, None] < self._counts[targets], nearest, -1)


def sweep_each(members: Sequence[Encoded], batch: Batch) -> np.ndarray:
    """Return each member's prefilter score with each target. Letters are left out, as they add little to a pool."""
    return np.stack([Perceptron.named("prefilter")(batch.sweep(member, letters=False)) for member in members])


class InTarget(NamedTuple):
    """A pool's nearest members, each paired with one target. No match has a log p-value above `ceiling`."""

    pool: Pool
    number: int
    pairs: dict[int, Pair]
    ceiling: float
    passes: bool

    def copies(self) -> list["PooledMatch"]:
        """Find the best match and each further significant one, in order along the target."""
        pairs = list(self.pairs.values())
        return each_copy(self.best_in, len(pairs[0].target.letters), max(len(pair.query.letters) for pair in pairs))

    def best_in(self, start: int, end: int) -> "PooledMatch":
        """Find the best match among the target's residues from `start` up to `end`."""
        return PooledMatch(self, start, end)


class PooledMatch:
    """The nearest members' alignments with one stretch of a target.

    Attributes:
        strongest: The member whose alignment has the highest score.
    """

    def __init__(self, within: InTarget, start: int, end: int) -> None:
        self._within = within
        self.alignments = {member: pair.best_in(start, end) for member, pair in within.pairs.items()}
        self.strongest = max(self.alignments, key=lambda member: self.alignments[member].logit)

    @LazyProperty
    def log_p(self) -> float:
        """The log of how many matches as good an unrelated protein would have."""
        pool, number, _, ceiling, passes = self._within
        best = self.alignments[self.strongest]
        logits = np.array([alignment.logit for alignment in self.alignments.values()])
        log_p = best.checked(float(pool.pooled(logits, number)) + best.further_chances)
        return min(log_p, ceiling + best.rest) if passes else ceiling + best.rest

    @LazyProperty
    def member(self) -> int:
        """The member whose alignment gives the ends. Any one alignment of a remote homolog tends to stop short."""
        sure = max(FURTHER_COPY, self.alignments[self.strongest].log_p)
        best = self.alignments[self.strongest]
        agreeing = [
            m for m, a in self.alignments.items() if a.log_p <= sure and a.start < best.end and best.start < a.end
        ]
        return max(agreeing or [self.strongest], key=lambda member: len(self.alignments[member].pairs))

    @property
    def start(self) -> int:
        return self.alignments[self.member].start

    @property
    def end(self) -> int:
        return self.alignments[self.member].end
