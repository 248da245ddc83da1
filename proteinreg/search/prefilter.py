"""The first stage of a search: two cheap sweeps of every target, which choose the few that are worth aligning."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from proteinreg.embedding.index import Protein
from proteinreg.embedding.whitening import STRIDE, rows_of
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.copies import SHORTEST_WINDOW
from proteinreg.search.align.sweep import CodeTargets, SweepScoring
from proteinreg.search.align.ungapped import LetterTargets
from proteinreg.search.statistics.features import Comparison, compare
from proteinreg.search.statistics.letters import UNGAPPED_K, UNGAPPED_LAMBDA
from proteinreg.search.statistics.network import Perceptron, nonsense_probe
from proteinreg.sequences.alphabet import encode

# Each bit carries an equal share of every feature, so any quarter of a code is a noisier form of the whole.
_QUARTER_CODES = SweepScoring(16, gain=60, gap_open=20, gap_extend=4)
# The letters get a guide of their own if their best ungapped alignment has about this significance.
_OWN_GUIDE = 5
# They pass by themselves from the first of these, and the network sees no more than the second.
_SURE_PASS, _HIGHEST_SEEN = 7, 8


class Encoded(NamedTuple):
    """A protein as the kernels take it: its letters' indices, its codes as uint64, and its stickiness."""

    letters: np.ndarray
    codes: np.ndarray
    stickiness: float

    @classmethod
    def of(cls, protein: Protein) -> Self:
        # The codes are copied, because numba compiles a kernel again for an array that is read-only.
        return cls(encode(protein.sequence), np.array(protein.codes).view(np.uint64), protein.stickiness)

    def part(self, start: int, end: int) -> "Encoded":
        """Return the residues from the beginning of the row that holds `start`, up to `end`."""
        return Encoded(self.letters[start - start % STRIDE : end], self.codes[rows_of(start, end)], self.stickiness)


class Scored(NamedTuple):
    """Some targets' fitted scores, their letters' two significances, and their comparisons by their numbers.

    A very long target is not compared whole, and scores inf.
    """

    logits: np.ndarray
    significances: np.ndarray
    comparisons: dict[int, Comparison]


def has_own_guide(features: np.ndarray) -> np.ndarray:
    """Tell, from `Batch.sweep`, the targets whose letters have an alignment that may lie elsewhere than the codes'."""
    return np.asarray(features[:, -1] >= _OWN_GUIDE)


def has_clear_letters(features: np.ndarray) -> np.ndarray:
    """Tell the targets whose letters match so well that they pass, whatever their codes say."""
    return np.asarray(features[:, -1] >= _SURE_PASS)


class Batch:
    """Targets that are searched together. No score depends on which others are there."""

    def __init__(self, proteins: Sequence[Protein]) -> None:
        self.proteins = proteins
        self.lengths = np.array([len(protein.sequence) for protein in proteins])
        self.stickiness = np.array([protein.stickiness for protein in proteins])
        self._letters = encode("".join(protein.sequence for protein in proteins))
        self._codes = np.concatenate([protein.codes for protein in proteins]).view(np.uint64)
        self._starts = np.cumsum([(0, 0), *((len(p.sequence), len(p.codes)) for p in proteins)], axis=0)
        self._swept = CodeTargets([protein.codes for protein in proteins], _QUARTER_CODES)
        self._log_lengths = np.log(self.lengths)

    def encoded(self, target: int) -> Encoded:
        """Return the target of that number."""
        (start, first_row), (end, last_row) = self._starts[target : target + 2].tolist()
        return Encoded(self._letters[start:end], self._codes[first_row:last_row], float(self.stickiness[target]))

    def places_of(self, sequence: str) -> list[int]:
        """List the numbers of the targets that have this sequence."""
        return self._places.get(sequence, [])

    def sweep(self, query: Encoded, letters: bool = True) -> np.ndarray:
        """Score the query against every target, and return what the prefilter's network reads.

        That is both proteins' stickiness and log length, the codes' log score, and the letters' significance. Without
        `letters`, the last is an unrelated pair's.
        """
        features = np.zeros((len(self.lengths), 6), np.float32)
        features[:, :2] = query.stickiness, np.log(len(query.letters))
        features[:, 2], features[:, 3] = self.stickiness, self._log_lengths
        features[:, 4] = np.log(self._swept.scores(query.codes.view(np.uint8)) + 8.0)
        if letters:
            chances = np.log(UNGAPPED_K * len(query.letters)) + self._log_lengths
            scores = self._swept_letters.scores(query.letters)
            features[:, 5] = np.minimum(UNGAPPED_LAMBDA * scores - chances, _HIGHEST_SEEN)
        return features

    def compared(
        self, query: Encoded, chosen: np.ndarray, by_letters: np.ndarray, probe: np.ndarray
    ) -> list[Comparison]:
        """Compare the query with the targets of those numbers. `by_letters` has an entry for every target."""
        targets = self._letters, self._codes, self.stickiness, self._starts
        return list(_compare_each(*query, *targets, chosen, by_letters, probe))

    def scored(self, query: Encoded, chosen: np.ndarray, by_letters: np.ndarray) -> Scored:
        """Compare those targets, and score them."""
        logits, significances = np.full(len(chosen), np.inf), np.zeros((len(chosen), 2))
        is_short = self.lengths[chosen] <= SHORTEST_WINDOW
        if found := self.compared(query, chosen[is_short], by_letters, nonsense_probe()):
            logits[is_short] = Perceptron.named("score")(np.array([each.features for each in found]))
            significances[is_short] = [each.significances for each in found]
        return Scored(logits, significances, dict(zip(chosen[is_short].tolist(), found, strict=True)))

    @cached_property
    def _swept_letters(self) -> LetterTargets:
        return LetterTargets(np.split(self._letters, self._starts[1:-1, 0]))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, protein in enumerate(self.proteins):
            places.setdefault(protein.sequence, []).append(place)
        return places


@kernel
def _compare_each(
    query_letters: np.ndarray,
    query_codes: np.ndarray,
    query_stickiness: float,
    letters: np.ndarray,
    codes: np.ndarray,
    stickiness: np.ndarray,
    starts: np.ndarray,
    chosen: np.ndarray,
    by_letters: np.ndarray,
    probe: np.ndarray,
) -> list[Comparison]:
    found = []
    for i in chosen:
        target = letters[starts[i, 0] : starts[i + 1, 0]], codes[starts[i, 1] : starts[i + 1, 1]], stickiness[i]
        found.append(compare(query_letters, query_codes, query_stickiness, *target, by_letters[i], probe))
    return found
