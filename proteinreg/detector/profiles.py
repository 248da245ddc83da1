"""A family's HMMER profiles. They catch what alignment finds easily, and give it exact ends."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from pyhmmer import plan7

from proteinreg.detector.windows import equal_parts
from proteinreg.proteins import hmmer

_CLUSTER_EVALUE = 1e-6
_LONGEST_PROFILE = 2_000
# HMMER takes at most 100,000 residues at once, and its memory grows with their number.
_PIECE, _OVERLAP = 40_000, 5_000


class Match(NamedTuple):
    """A stretch of a protein, from `start` up to but not including `end`, that looks like the family."""

    log_p: float  # the log of the chance of as good a match in an unrelated protein of this length
    start: int
    end: int
    evidence: str


class Profiles:
    """Profiles, from `text` in HMMER's format."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        with plan7.HMMFile(io.BytesIO(text)) as file:
            self._profiles = list(file)

    @classmethod
    def build(cls, sequences: Sequence[str]) -> Self:
        """A profile of each cluster of the sequences, and one of them all."""
        text = io.BytesIO()
        parts = [s[start:end] for s in sequences for start, end in equal_parts(len(s), _LONGEST_PROFILE)]
        for profile in hmmer.family_profiles(parts, _CLUSTER_EVALUE):
            # These would make two trainings on one family differ.
            profile.creation_time = profile.command_line = None
            profile.write(text)
        return cls(text.getvalue())

    def __len__(self) -> int:
        return len(self._profiles)

    def search(self, proteins: Sequence[str], filters: str = "default") -> list[list[Match]]:
        """Each protein's domains, from every profile. `filters` names one of `hmmer.FILTERS`."""
        pieces = [
            (index, start)
            for index, protein in enumerate(proteins)
            for start in range(0, max(1, len(protein) - _OVERLAP), _PIECE - _OVERLAP)
        ]
        block = hmmer.digitized(proteins[index][start : start + _PIECE] for index, start in pieces)
        found: list[list[Match]] = [[] for _ in proteins]
        for profile in self._profiles:
            for hit in hmmer.pipeline(filters).search_hmm(profile, block):
                index, offset = pieces[int(hit.name)]
                found[index] += self._matches(hit, profile, offset)
        return found

    def _matches(self, hit: "plan7.Hit", profile: "plan7.HMM", offset: int) -> Iterator[Match]:
        """From bits, since HMMER's own p-values underflow."""
        tail, best = profile.evalue_parameters, max(domain.score for domain in hit.domains)
        for domain in hit.domains:
            # Repeats that are each too weak can be significant together.
            bits = max(domain.score, hit.score) if domain.score == best else domain.score
            log_p = math.log(len(self)) - (tail.f_lambda or 0) * (bits - (tail.f_tau or 0))
            yield Match(log_p, offset + domain.env_from - 1, offset + domain.env_to, "profile")
