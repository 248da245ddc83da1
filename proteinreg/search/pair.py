"""The second stage of a search: aligning a query with one target, and finding each homologous part."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from proteinreg.embedding.whitening import STRIDE
from proteinreg.runtime.lazy import LazyProperty
from proteinreg.search.align.copies import FURTHER_COPY, each_copy, shortest_room
from proteinreg.search.align.ends import is_clearly_related, neighbourhoods, refine, related_stretch
from proteinreg.search.prefilter import Encoded
from proteinreg.search.statistics.features import Comparison, compare, without_composition
from proteinreg.search.statistics.forward import summed_significance
from proteinreg.search.statistics.network import Perceptron, nonsense_probe
from proteinreg.search.statistics.p_values import LONGEST_FITTED, aligned_log_p, is_borderline, log_length_factor
from proteinreg.sequences.alphabet import UNKNOWN


class Copy(NamedTuple):
    """One homologous part.

    Attributes:
        log_p: The log of how many matches as good an unrelated protein would have.
        letters_log_p: The same by BLOSUM62 alone.
        bias: How much higher `log_p` is because of the two stretches' composition.
        pairs: The matched residues of the query and the target, counting from 0, of shape (pairs, 2).
    """

    log_p: float
    letters_log_p: float
    bias: float
    pairs: np.ndarray


@dataclass(frozen=True)
class Pair:
    """A query and a target.

    Attributes:
        compared: The comparison of the two whole proteins, if it has been made.
        by_letters: Whether BLOSUM62's own best alignment is tried beside that of the codes.
        letters_count: Whether the letters alone can make a match. In a pool, they cannot.
    """

    query: Encoded
    target: Encoded
    compared: Comparison | None
    by_letters: bool = False
    letters_count: bool = True

    def best_in(self, start: int, end: int) -> "Alignment":
        """Align the whole query with the target's residues from `start` up to `end`."""
        if (start, end) == (0, len(self.target.letters)):
            return self.whole
        return Alignment(self, (0, len(self.query.letters)), (start, end))

    @LazyProperty
    def whole(self) -> "Alignment":
        """The best alignment of the two whole proteins."""
        return Alignment(self, (0, len(self.query.letters)), (0, len(self.target.letters)), self.compared)

    def copies(self) -> list[Copy]:
        """Find the best match and each further significant one, in order along the target.

        Each has its own part of the target or, where the query repeats a domain, its own part of the query.
        """
        ours, theirs = len(self.query.letters), len(self.target.letters)
        found = each_copy(self.best_in, theirs, ours)
        best = min(found, key=lambda alignment: alignment.log_p)
        if best.log_p <= FURTHER_COPY:
            near = max(0, best.start - LONGEST_FITTED // 2), min(theirs, best.end + LONGEST_FITTED // 2)
            for free in _free_stretches(found, ours, shortest_room(best.end - best.start)):
                found += self._repeats(free, near, best.end - best.start)
        return sorted((alignment.copy() for alignment in found), key=lambda copy: copy.pairs[0, ::-1].tolist())

    def _repeats(self, free: tuple[int, int], of_target: tuple[int, int], usual_length: int) -> list["Alignment"]:
        def best_in(start: int, end: int) -> Alignment:
            return Alignment(self, (start, end), of_target, side=0)

        return [found for found in each_copy(best_in, free[1], usual_length, free[0]) if found.log_p <= FURTHER_COPY]


class Alignment:
    """The best alignment of two stretches. Its ends are found only when they are asked for.

    Attributes:
        logit: Its fitted score.
        rest: What its log p-value is charged for the parts of the two proteins that are outside the stretches.
        further_chances: What the fitted score's is charged for those and for very long stretches.
        side: The protein that `start` and `end` count along: 0 for the query and 1 for the target.
    """

    def __init__(
        self,
        pair: Pair,
        of_query: tuple[int, int],
        of_target: tuple[int, int],
        compared: Comparison | None = None,
        side: int = 1,
    ) -> None:
        self.side, self._starts = side, np.array([of_query[0], of_target[0]])
        self._query, self._target = pair.query.part(*of_query), pair.target.part(*of_target)
        self._compared = compared = compared or compare(*self._query, *self._target, pair.by_letters, nonsense_probe())
        self._lengths = len(self._query.letters), len(self._target.letters)
        self.rest = math.log(len(pair.query.letters) * len(pair.target.letters) / math.prod(self._lengths))
        logits = Perceptron.named("score")(np.array([compared.features, without_composition(compared.features)]))
        significances = np.array(compared.significances) * pair.letters_count
        if pair.letters_count and is_borderline(logits[0], significances):
            significances = np.maximum(significances, summed_significance(self._query.letters, self._target.letters))
        self.logit, self._significance = float(logits[0]), float(significances[0])
        self._log_p, self._unbiased_log_p = aligned_log_p(logits, significances, *self._lengths).tolist()
        self.further_chances = self.rest + float(sum(map(log_length_factor, self._lengths)))

    @LazyProperty
    def log_p(self) -> float:
        """The log of how many matches as good an unrelated protein would have."""
        return self.checked(self._log_p + self.rest)

    def checked(self, log_p: float) -> float:
        """Deny significance to a part that has no clearly related stretch: codes carry a domain into its neighbours."""
        return FURTHER_COPY + 1 if self.rest > 0 and log_p <= FURTHER_COPY and not self._ends[1] else log_p

    @property
    def start(self) -> int:
        return int(self.pairs[0, self.side])

    @property
    def end(self) -> int:
        return int(self.pairs[-1, self.side]) + 1

    @LazyProperty
    def pairs(self) -> np.ndarray:
        """The matched residues of the homologous part, in the whole proteins."""
        pairs = self._ends[0] + self._starts // STRIDE * STRIDE
        # The stretches begin with a whole row, which may hold a residue or two of the copy before.
        inside = pairs[(pairs >= self._starts).all(1)]
        return np.asarray(inside if len(inside) else np.maximum(pairs[-1:], self._starts))

    def copy(self) -> Copy:
        """Return all that a hit needs."""
        bias = max(0.0, self._log_p - self._unbiased_log_p)
        return Copy(self.log_p, self.rest - self._significance, bias, self.pairs)

    @LazyProperty
    def _ends(self) -> tuple[np.ndarray, bool]:
        """Return the pairs to report, and whether they clearly are related."""
        by_codes = float(aligned_log_p(self.logit, 0, *self._lengths))
        if by_codes > max(self._log_p, FURTHER_COPY):
            return self._compared.by_letters, True
        both = *self._query[:2], *self._target[:2]
        pairs = refine(*both, STRIDE * self._compared.path)
        is_known = (self._query.letters[pairs[:, 0]] != UNKNOWN) & (self._target.letters[pairs[:, 1]] != UNKNOWN)
        if not is_known.any():
            return pairs, False
        levels = self._compared.row_levels, self._compared.column_levels
        evidence = Perceptron.named("ends")(neighbourhoods(*both, *levels, pairs[is_known]))
        skipped = np.diff(pairs, axis=0, prepend=pairs[:1] - 1).sum(1) - 2
        start, end = related_stretch(evidence, skipped[is_known])
        first, last = np.flatnonzero(is_known)[[start, end - 1]]
        return pairs[first : last + 1], is_clearly_related(evidence[start:end])


def _free_stretches(found: list[Alignment], length: int, shortest: float) -> list[tuple[int, int]]:
    """List the query's stretches that no alignment covers."""
    free, start = [], 0
    for first, last in [*sorted(alignment.pairs[[0, -1], 0].tolist() for alignment in found), (length, length)]:
        if first - start >= shortest:
            free.append((start, first))
        start = max(start, last + 1)
    return free
