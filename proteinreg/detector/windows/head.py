"""A head on ESM-2 as a scorer of windows."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from proteinreg.detector.windows.classifier import Classifier, mixture
from proteinreg.detector.windows.scorer import Scorer, parameters_of
from proteinreg.detector.windows.spans import Segment
from proteinreg.embedding.store import Layer, RowSource
from proteinreg.embedding.whitening import STRIDE, Whitening, rows_of
from proteinreg.training.protein_networks import Stack
from proteinreg.training.settings import HeadSettings

# Aligning with the references is most of a cached scan's time, so each class has a budget.
_MOST_REFERENCES, _MOST_REFERENCE_ROWS = 40, 3000
_WINDOWS_AT_ONCE = 48


class HeadScorer(Scorer):
    """Whitens one layer of ESM-2, and scores its windows with a `Classifier`.

    Args:
        arrays: The head's parameters, the whitening, the references and the mixture, as a model's file holds them.
        window: The window's length in residues.
        layer: The layer of ESM-2 that it reads.
    """

    # To ESM-2, anything shorter than the shortest calibrated fragment looks cut out, which a head rewards.
    features, stride, fewest_residues = "esm2", STRIDE, 60
    layer: Layer

    def __init__(self, arrays: Mapping[str, np.ndarray], window: int, layer: Layer) -> None:
        super().__init__(arrays, window)
        self.layer, self.description = layer, f"a head on layer {layer.depth} of {layer.model}"
        self._whitening = Whitening(arrays["centre"], arrays["projection"])
        references = np.split(arrays["references"], arrays["reference_lengths"].cumsum()[:-1])
        self.classifier = Classifier(arrays, references, shortest=window / 2)

    @classmethod
    def fit(cls, segments: Sequence[Segment], run: Stack, window: int, source: RowSource) -> Self:
        """Train a stack of one run on its segments. The first distinct ones of each class become the references.

        Raises:
            InputError: Training diverged.
        """
        chosen, labels = HeadSettings.from_settings(run.settings[0]), run.labels[0]
        layer = Layer.of(chosen.model, chosen.layer)
        raw = [source(s.protein, layer)[rows_of(s.start, s.end)].astype(np.float32) for s in segments]
        positives, negatives = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
        whitening = Whitening.fit([raw[i] for i in positives], [raw[i] for i in negatives], chosen.components)
        rows = [whitening(part) for part in raw]
        head = parameters_of(run.train_head([rows]))
        kept = _references(segments, positives, rows) + _references(segments, negatives, rows)
        references = [rows[i] for i in kept]
        return cls.assembled(head, whitening, references, labels[kept], chosen.alignment_weight, window, layer)

    @classmethod
    def assembled(
        cls,
        head: dict[str, np.ndarray],
        whitening: Whitening,
        references: Sequence[np.ndarray],
        labels: np.ndarray,
        alignment_weight: float,
        window: int,
        layer: Layer,
    ) -> Self:
        """Make a scorer from a trained head's parameters, and from whitened references with their labels."""
        lengths = np.array([len(rows) for rows in references])
        arrays = head | whitening._asdict() | {"references": np.concatenate(references), "reference_lengths": lengths}
        scorer = cls(arrays, window, layer)
        evidence = np.concatenate([scorer.classifier.evidence(rows) for rows in references])
        scorer.arrays["mixture"] = mixture(evidence, labels, alignment_weight)
        return scorer

    def encode(self, protein: str, source: RowSource) -> np.ndarray:
        """Return the protein's whitened rows."""
        return self._whitening(source(protein, self.layer).astype(np.float32))

    def scores(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Score each span of residues."""
        scores = []
        for at in range(0, len(spans), _WINDOWS_AT_ONCE):
            covering = [rows_of(start, end) for start, end in spans[at : at + _WINDOWS_AT_ONCE]]
            group = np.array([(rows.start, rows.stop) for rows in covering])
            first, last = group.min(), group.max()
            scores.append(self.classifier.evidence(encoded[first:last], group - first) @ self.arrays["mixture"])
        return np.concatenate(scores)


def _references(segments: Sequence[Segment], candidates: np.ndarray, rows: list[np.ndarray]) -> list[int]:
    """Choose the first distinct candidates that fit the budget, and always at least one."""
    distinct = list({segments[i].sequence: i for i in candidates.tolist()}.values())[:_MOST_REFERENCES]
    within_budget = np.cumsum([len(rows[i]) for i in distinct]) <= _MOST_REFERENCE_ROWS
    return distinct[: max(1, int(within_budget.sum()))]
