"""The default network, which trains nothing. A protein scores its mean in search's first stage against the members."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from proteinreg.detector.batch import Proteins
from proteinreg.detector.matches import Candidates, Match
from proteinreg.detector.network import Network
from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.index import Protein
from proteinreg.embedding.whitening import STRIDE, rows_of
from proteinreg.errors import InputError
from proteinreg.search.align.copies import each_copy
from proteinreg.search.align.matching import Encoded, align
from proteinreg.search.align.sweep import CodeTargets
from proteinreg.search.scoring import Batch
from proteinreg.search.statistics import null
from proteinreg.search.statistics.tail import Tail

# A scan's time is in proportion to the members' rows.
_MOST_MEMBERS, _MOST_ROWS = 32, 1500
_MEMBERS_TRIED = 5
# The background's pieces of real proteins from this length up give the tail. Shorter ones are judged class by class.
_SHORTEST_USUAL = 60
_SHORT_LENGTHS, _QUANTILE = (1, 2, 4, 8, 15, 30, 45, 65), 0.95
# The best two may be relatives that the profiles missed. Past the third, the tail has one slope for every family.
_FIRST_TRUSTED_RANK, _KNOTS, _TAIL_SCALE = 3, 64, 0.2


class CodeCalibration(NamedTuple):
    """How unrelated proteins score, and how much higher the sequences of each short length do, if they do."""

    usual: Tail
    allowances: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, background: Sequence[Protein]) -> Self:
        """Fit it to the score of each sequence of the search's background."""
        lengths = np.array([len(protein.sequence) for protein in background])
        is_usual = (lengths >= _SHORTEST_USUAL) & np.array([protein.description != "random" for protein in background])
        falling = np.sort(scores[is_usual])[::-1]
        ranks = np.unique(np.geomspace(_FIRST_TRUSTED_RANK, len(falling), _KNOTS).round().astype(int))[::-1]
        usual = Tail(falling[ranks - 1], np.log(-np.log1p(-ranks / (len(falling) + 1))), _TAIL_SCALE)
        short = [np.quantile(scores[lengths == length], _QUANTILE) for length in _SHORT_LENGTHS]
        return cls(usual, np.maximum(short - np.quantile(scores[is_usual], _QUANTILE), 0))

    def log_p(self, scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return the log of how many matches as good an unrelated protein of each length would have."""
        knots = np.log([*_SHORT_LENGTHS, 2 * _SHORTEST_USUAL])
        allowed = scores - np.interp(np.log(lengths), knots, [*self.allowances, 0])
        return np.asarray(self.usual(allowed) + null.log_length_factor(lengths))


class CodeNetwork(Network):
    """Scores proteins against `members`, which are the first of the model's."""

    kind, reads_codes = "codes", True

    def __init__(self, members: Sequence[Protein], calibration: CodeCalibration) -> None:
        self.members, self.calibration = list(members), calibration
        self.description = f"the ESM-2 codes of {len(members)} of its members"

    @classmethod
    def load(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray], members: Sequence[str]) -> Self:
        """Rebuild the network from a model's file. Raises InputError if its codes are another encoder's."""
        if header["encoder"] != code_identity():
            raise InputError("holds the codes of another encoder. Upgrade proteinreg, or train it again.")
        used = members[: len(arrays["stickiness"])]
        codes = np.split(arrays["codes"], np.cumsum([math.ceil(len(sequence) / STRIDE) for sequence in used[:-1]]))
        proteins = [Protein("", "", *parts) for parts in zip(used, codes, arrays["stickiness"].tolist(), strict=True)]
        return cls(proteins, CodeCalibration(Tail.from_arrays(arrays), arrays["allowances"]))

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return the encoder's identity, and the members' codes with their calibration."""
        return {"encoder": code_identity()}, self.calibration.usual.arrays() | {
            "allowances": self.calibration.allowances,
            "codes": np.concatenate([member.codes for member in self.members]),
            "stickiness": np.array([member.stickiness for member in self.members]),
        }

    def candidates(self, proteins: Proteins, cutoffs: Mapping[int, float]) -> Iterator[tuple[int, Candidates]]:
        """Yield the number and the matches of each protein whose log p-value is within its cutoff."""
        batch = proteins.coded(tuple(cutoffs))
        log_p = self.calibration.log_p(excesses(self.members, batch).mean(0), batch.lengths).tolist()
        for (i, cutoff), protein, whole in zip(cutoffs.items(), batch.proteins, log_p, strict=True):
            if whole <= cutoff:
                within = _InProtein(self, protein).best_in
                yield i, Candidates(whole, each_copy(within, len(protein.sequence), self._typical_length), within)

    @cached_property
    def as_targets(self) -> CodeTargets:
        """The members as targets, so that one stretch is scored against all at once. Scores are symmetric."""
        return CodeTargets([member.codes for member in self.members])

    @cached_property
    def _typical_length(self) -> int:
        return int(np.median([len(member.sequence) for member in self.members]))


def within_budget(sequences: Sequence[str]) -> int:
    """Count how many of the first members a network takes, which is at least one."""
    rows = np.cumsum([math.ceil(len(sequence) / STRIDE) for sequence in sequences[:_MOST_MEMBERS]])
    return max(1, int((rows <= _MOST_ROWS).sum()))


def excesses(members: Sequence[Protein], batch: Batch) -> np.ndarray:
    """Score each member against each protein, above their baseline. The shape is (members, proteins)."""
    return np.stack([batch.excesses(member) for member in members])


class _InProtein:
    def __init__(self, network: CodeNetwork, protein: Protein) -> None:
        self._network, self._protein = network, protein
        self._encoded, self._length = Encoded.of(protein.sequence, protein.codes), np.array([len(protein.sequence)])
        each = [null.shipped_null().baselines(m, self._length, np.array([protein.stickiness])) for m in network.members]
        self._baseline = null.Baseline(*np.concatenate(each, axis=1))

    def best_in(self, start: int, end: int) -> Match:
        """Align a near member, and score by all members the stretch that the whole of it would cover."""
        members, nearest_first = self._network.members, np.argsort(-self._excesses(start, end), kind="stable")
        tried = {
            i: align(Encoded.of(members[i].sequence, members[i].codes), self._encoded, start, end, by_letters=False)
            for i in nearest_first[:_MEMBERS_TRIED].tolist()
        }
        # A remote homolog's alignment with any one member tends to stop short of the domain's ends.
        nearest = max(tried, key=lambda i: len(tried[i].pairs))
        member, found = members[nearest], tried[nearest]
        first, last = found.pairs[[0, -1], 0].tolist()
        covered = max(start, found.start - first), min(end, found.end + len(member.sequence) - 1 - last)
        log_p = self._network.calibration.log_p(self._excesses(*covered).mean(keepdims=True), self._length)
        return Match(float(log_p[0]), found.start, found.end, found.pairs, nearest)

    def _excesses(self, start: int, end: int) -> np.ndarray:
        scores = self._network.as_targets.scores(self._protein.codes[rows_of(start, end)])
        return self._baseline.excess(null.sweep_strengths(scores))
