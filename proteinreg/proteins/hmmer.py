"""Building profiles and searching with them, through pyhmmer."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyfamsa
from pyhmmer import easel, plan7
from scipy.sparse.csgraph import connected_components

from proteinreg.proteins.alignment import normalized_scores
from proteinreg.proteins.alphabet import standardized

AMINO = easel.Alphabet.amino()
# The share of unrelated sequences that passes each of HMMER's three fast filters.
FILTERS: dict[str, dict[str, Any]] = {
    "default": {},
    "loose": {"F1": 0.3, "F2": 0.1, "F3": 0.05, "bias_filter": False},
    "off": {"F1": 1.0, "F2": 1.0, "F3": 1.0, "bias_filter": False},
}


def digitized(sequences: Iterable[str]) -> "easel.DigitalSequenceBlock[easel.AA]":
    """Each is named by its index."""
    texts = (easel.TextSequence(name=str(i), sequence=standardized(s)) for i, s in enumerate(sequences))
    return easel.DigitalSequenceBlock(AMINO, (text.digitize(AMINO) for text in texts))


def pipeline(filters: str, **options: Any) -> plan7.Pipeline:
    """Reports every hit that passes the filters."""
    return plan7.Pipeline(AMINO, E=np.inf, domE=np.inf, **FILTERS[filters], **options)


def clusters(sequences: Sequence[str], evalue: float) -> list[list[int]]:
    """Groups linked by chains of pairwise alignments with that E-value or better."""
    count, labels = connected_components(normalized_scores(sequences, sequences) >= -np.log(evalue), directed=False)
    return [np.flatnonzero(labels == label).tolist() for label in range(count)]


def build_profile(sequences: Sequence[str]) -> plan7.HMM:
    """Align with FAMSA, then do as hmmbuild does."""
    builder, background = plan7.Builder(AMINO), plan7.Background(AMINO)
    if len(sequences) == 1:
        return builder.build(digitized(sequences)[0], background)[0]
    unaligned = [pyfamsa.Sequence(b"%d" % i, standardized(s).encode()) for i, s in enumerate(sequences)]
    aligned = pyfamsa.Aligner(threads=1).align(unaligned)
    rows = [easel.TextSequence(name=row.id.decode(), sequence=row.sequence.decode()) for row in aligned]
    return builder.build_msa(easel.TextMSA(name="family", sequences=rows).digitize(AMINO), background)[0]


def family_profiles(sequences: Sequence[str], cluster_evalue: float) -> list[plan7.HMM]:
    """A profile for each cluster, and one for all."""
    groups = clusters(sequences, cluster_evalue)
    if len(groups) > 1:
        groups.append(list(range(len(sequences))))
    return [build_profile([sequences[i] for i in group]) for group in groups]
