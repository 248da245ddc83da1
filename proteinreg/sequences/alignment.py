"""Smith-Waterman scores and identities (BLOSUM62, with BLAST's gap costs)."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyopal

from proteinreg.sequences.alphabet import standardized

COVERAGE = 0.7
# An alignment with identity i over COVERAGE of n residues scores about 2.5 * i * n. Under half of that, the slow
# traceback is not worth running.
_SCORE_FLOOR = 1.0

# Opal charges the opening alone for a gap's first residue; BLAST charges 11 + 1.
_ALIGNER = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)


class Targets:
    """Sequences that queries are aligned to."""

    def __init__(self, sequences: Iterable[str] = ()) -> None:
        self._database = pyopal.Database([standardized(sequence) for sequence in sequences])

    def add(self, sequence: str) -> None:
        self._database.append(standardized(sequence))

    def scores(self, query: str) -> np.ndarray:
        """Score the query against each target, in the order in which they were added."""
        return np.array([result.score for result in _ALIGNER.align(standardized(query), self._database)])

    def similar_to(self, query: str, identity: float) -> list[int]:
        """Find the targets whose best alignment with `query` has that identity over 70% of the shorter of the two."""
        shorter = np.minimum(self._database.lengths, len(query))  # type: ignore[attr-defined]
        candidates = np.flatnonzero(self.scores(query) >= _SCORE_FLOOR * identity * shorter).tolist()
        if not candidates:
            return []
        results = _ALIGNER.align(standardized(query), self._database.extract(candidates), mode="full")
        return [index for index, result in zip(candidates, results, strict=True) if _is_close(result, identity)]


def _is_close(result: pyopal.FullResult, identity: float) -> bool:
    coverage = result.coverage("query" if result.query_length <= result.target_length else "target")
    return coverage >= COVERAGE and result.alignment.count("M") >= identity * len(result.alignment)


def score_matrix(queries: Sequence[str], targets: Sequence[str]) -> np.ndarray:
    """Score every pair, in an array of shape (queries, targets)."""
    prepared = Targets(targets)
    return np.stack([prepared.scores(query) for query in queries])


def normalized_scores(queries: Sequence[str], targets: Sequence[str]) -> np.ndarray:
    """Compute minus the log of each pair's E-value, from this scoring scheme's Karlin-Altschul parameters."""
    sizes = np.outer([len(query) for query in queries], [len(target) for target in targets])
    return np.asarray(0.267 * score_matrix(queries, targets) - np.log(0.041 * sizes))
