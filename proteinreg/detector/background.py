"""The bundled sample of Swiss-Prot. A fifth supplies negatives, and the rest calibrates the E-values."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import cycle, islice
from random import Random
from typing import NamedTuple, Self

import numpy as np

from proteinreg.bundled import DATA
from proteinreg.detector.profiles import Pieces, Profiles
from proteinreg.detector.windows import GRID, Segment
from proteinreg.errors import InputError
from proteinreg.io.files import seed_from
from proteinreg.sequences.fasta import read_fasta

_LIKELY_HOMOLOG = math.log(1e-4)
_MOST_HOMOLOGS = 0.5
# The lengths of most domains, and the least that cutting one out takes from its protein.
_SHORTEST_FRAGMENT, _LONGEST_FRAGMENT, _LEAST_CUT = 60, 260, 40


@cache
def background_proteins() -> list[str]:
    """All 1,500 sequences, in the file's order."""
    return [record.sequence for record in read_fasta(DATA / "background.fa.gz")]


def likely_homologs(proteins: Sequence[str], profiles: Profiles) -> set[int]:
    """Those of a background that the profiles match. Raises InputError if most are."""
    found = {i for i, domains in profiles.search(Pieces(proteins)).items() if domains.log_p <= _LIKELY_HOMOLOG}
    if len(found) > _MOST_HOMOLOGS * len(proteins):
        raise InputError("these sequences match most of the background, so they are not one family.")
    return found


class Background(NamedTuple):
    """Proteins outside a family: some to train against, and others to calibrate on."""

    negatives: list[str]
    calibration: list[str]

    @classmethod
    def without_homologs(cls, profiles: Profiles) -> Self:
        """The bundled proteins that the profiles do not match.

        Raises:
            InputError: Too few are left.
        """
        proteins = background_proteins()
        background, homologs = cls([], []), likely_homologs(proteins, profiles)
        for i, protein in enumerate(proteins):
            if i in homologs:
                continue
            if i % 5 == 0:
                background.negatives.append(protein)
            else:
                background.calibration.append(protein)
        return background

    @property
    def fragments(self) -> list[str]:
        """A domain-sized piece of about every third protein. It depends on the protein alone, so it is cached."""
        pieces = []
        for protein in self.calibration:
            draws = Random(seed_from("fragment", protein))
            length = int(_SHORTEST_FRAGMENT * (_LONGEST_FRAGMENT / _SHORTEST_FRAGMENT) ** draws.random())
            if len(protein) > length + _LEAST_CUT and draws.random() < 0.5:
                start = int(draws.random() * (len(protein) - length))
                pieces.append(protein[start : start + length])
        return pieces


def negative_segments(proteins: Sequence[str], lengths: Sequence[int], rng: np.random.Generator) -> list[Segment]:
    """A segment of about each length, as a scan would meet it: a window in its protein, or a short protein whole."""
    segments = []
    for protein, length in zip(islice(cycle(proteins), len(lengths)), lengths, strict=True):
        start = int(rng.integers(max(0, len(protein) - length) // GRID + 1)) * GRID
        short = len(protein) <= 1.3 * length
        segments.append(Segment(protein, 0, len(protein)) if short else Segment(protein, start, start + length))
    return segments
