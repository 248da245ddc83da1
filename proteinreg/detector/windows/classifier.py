"""The ESM-2 classifier: a trained head, and the alignment of its features with some of the training sequences.

The benchmark's `esm2:<parts>` and a model from `train` both score with it. They differ in two options: the references,
which in the benchmark are all the training sequences, and `shortest`.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from proteinreg.detector.windows.feature_alignment import References, evidence_weights
from proteinreg.embedding.whitening import STRIDE


class Classifier:
    """Scores stretches of whitened rows.

    Args:
        head: The parameters of a `Head`.
        references: Whitened training sequences of both classes.
        shortest: Means over a few rows are noisy, so a stretch of fewer residues than this counts as filled up with
            blank rows. With 0, every stretch is scored as it is.
    """

    def __init__(self, head: Mapping[str, np.ndarray], references: Sequence[np.ndarray], shortest: float = 0) -> None:
        self._head, self._references, self._shortest = head, References(references), shortest

    def evidence(self, rows: np.ndarray, spans: np.ndarray | None = None) -> np.ndarray:
        """Return each span's logit, and then its alignment score with each reference. `mixture` weighs them.

        Args:
            rows: The whitened rows of one protein.
            spans: Starts and ends in rows, of shape (spans, 2). By default, the whole protein.
        """
        return np.column_stack([self.logits(rows, spans), self.alignments(rows, spans)]).astype(np.float32)

    def logits(self, rows: np.ndarray, spans: np.ndarray | None = None) -> np.ndarray:
        """Return the head's output for each span, less its last bias, which changes no ranking."""
        hidden = np.maximum(rows @ self._head["weight0"].T * rows.shape[1] ** 0.5 + self._head["bias0"], 0)
        parts = [hidden[start:end] for start, end in _or_whole(spans, rows)]
        pooled = [np.concatenate([part.mean(0) * self._filled(part), part.max(0)]) for part in parts]
        return np.array([features @ self._head["weight1"][0] for features in pooled])

    def alignments(self, rows: np.ndarray, spans: np.ndarray | None = None) -> np.ndarray:
        """Return each span's score with each reference. These cost far more than logits, and ignore the head."""
        cosines = self._references.cosines(rows)
        parts = [cosines[start:end] for start, end in _or_whole(spans, rows)]
        return np.stack([self._references.scores(part) * self._filled(part) ** 0.5 for part in parts])

    def _filled(self, part: np.ndarray) -> float:
        return min(1, STRIDE * len(part) / self._shortest) if self._shortest else 1


def mixture(evidence: np.ndarray, labels: np.ndarray, alignment_weight: float) -> np.ndarray:
    """Return the weights on `Classifier.evidence` that give a score.

    Args:
        evidence, labels: Those of the references.
        alignment_weight: The head puts the two classes' means 1 apart, and the alignments put them this far apart.
    """
    gaps = evidence[labels == 1].mean(0) - evidence[labels == 0].mean(0)
    aligned = evidence_weights(evidence[:, 1:], labels)
    scaled = alignment_weight * aligned / max(aligned @ gaps[1:], 1e-6)
    return np.concatenate([[1 / max(gaps[0], 1e-6)], scaled]).astype(np.float32)


def _or_whole(spans: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    return np.array([[0, len(rows)]]) if spans is None else spans
