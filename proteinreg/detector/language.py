"""The benchmark's ESM-2 head, with the alignment of its features, as a detector's scorer."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import torch

from proteinreg.detector.embeddings import Layer, RowSource
from proteinreg.detector.scorer import Scorer, require_convergence
from proteinreg.detector.windows import Segment
from proteinreg.embedding.whitening import STRIDE, Whitening
from proteinreg.networks.head import Head, as_examples
from proteinreg.search.feature_alignment import References, evidence_weights
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.registry import network_parts
from proteinreg.training.settings import HeadSettings, Settings

# Aligning with the references is most of a cached scan's time, so each class has a budget.
_MOST_REFERENCES, _MOST_REFERENCE_ROWS = 40, 3000
_WINDOWS_AT_ONCE = 48


class LanguageScorer(Scorer):
    stride, blank = STRIDE, 0

    def __init__(self, arrays: Mapping[str, np.ndarray], window: int, layer: Layer) -> None:
        super().__init__(arrays, window)
        self.layer = layer
        self._whitening = Whitening(arrays["centre"], arrays["projection"])
        self._references = References(np.split(arrays["references"], arrays["reference_lengths"].cumsum()[:-1]))

    @classmethod
    def fit(
        cls,
        segments: Sequence[Segment],
        labels: np.ndarray,
        window: int,
        method: str,
        settings: Settings,
        seed: int,
        source: RowSource,
    ) -> Self:
        """The first distinct segments of each class become the references."""
        chosen = HeadSettings.from_settings(settings)
        layer = Layer.of(chosen.model, chosen.layer)
        raw = [source(s.protein, layer)[s.start // STRIDE : -(-s.end // STRIDE)].astype(np.float32) for s in segments]
        positives, negatives = ([raw[i] for i in np.flatnonzero(labels == label)] for label in (1, 0))
        whitening = Whitening.fit(positives, negatives, chosen.components)
        rows = [whitening(part) for part in raw]
        head = Head(rows[0].shape[1], chosen.units, [seed])
        data = TrainingSet(as_examples([rows], torch.device("cpu")), torch.from_numpy(labels)[None], lambda x, _: x)
        require_convergence(Trainer(head, network_parts(method), [settings], chosen).fit(data, torch.tensor([seed]))[1])
        kept = [i for label in (1, 0) for i in _references(segments, np.flatnonzero(labels == label), rows)]
        references = [rows[i] for i in kept]
        return cls.assembled(head.arrays(), whitening, references, labels[kept], chosen.alignment_weight, window, layer)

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
        lengths = np.array([len(rows) for rows in references])
        arrays = head | whitening._asdict() | {"references": np.concatenate(references), "reference_lengths": lengths}
        scorer = cls(arrays, window, layer)
        evidence = np.concatenate([scorer._evidence(rows, np.array([[0, STRIDE * len(rows)]])) for rows in references])
        scorer.arrays["mixture"] = _mixture(evidence, labels, alignment_weight)
        return scorer

    def encode(self, protein: str, source: RowSource) -> np.ndarray:
        return self._whitening(source(protein, self.layer).astype(np.float32))

    def scores(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        groups = (spans[at : at + _WINDOWS_AT_ONCE] for at in range(0, len(spans), _WINDOWS_AT_ONCE))
        return np.concatenate([self._evidence(encoded, group) @ self.arrays["mixture"] for group in groups])

    def _evidence(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """For each span, the head's logit and then its alignment score with each reference."""
        starts, ends = spans[:, 0] // STRIDE, -(-spans[:, 1] // STRIDE)
        rows, arrays = encoded[starts[0] : ends.max()], self.arrays
        hidden = np.maximum(rows @ arrays["weight0"].T * rows.shape[1] ** 0.5 + arrays["bias0"], 0)
        cosines = self._references.cosines(rows)
        evidence = np.empty((len(spans), 1 + len(self._references.lengths)), np.float32)
        for out, start, end in zip(evidence, starts - starts[0], ends - starts[0], strict=True):
            # Means over a few rows are noisy, so a fragment counts as half a window with the rest blank.
            filled = min(1, 2 * STRIDE * (end - start) / self.window)
            part = hidden[start:end]
            out[0] = np.concatenate([part.mean(0) * filled, part.max(0)]) @ arrays["weight1"][0]
            out[1:] = self._references.scores(cosines[start:end]) * filled**0.5
        return evidence


def _references(segments: Sequence[Segment], candidates: np.ndarray, rows: list[np.ndarray]) -> list[int]:
    distinct = list({segments[i].sequence: i for i in candidates.tolist()}.values())[:_MOST_REFERENCES]
    return distinct[: max(1, int((np.cumsum([len(rows[i]) for i in distinct]) <= _MOST_REFERENCE_ROWS).sum()))]


def _mixture(evidence: np.ndarray, labels: np.ndarray, alignment_weight: float) -> np.ndarray:
    """Weights on `evidence`. As in the benchmark, each kind is first scaled to put the two classes 1 apart."""
    gaps = evidence[labels == 1].mean(0) - evidence[labels == 0].mean(0)
    aligned = evidence_weights(evidence[:, 1:], labels)
    scaled = alignment_weight * aligned / max(aligned @ gaps[1:], 1e-6)
    return np.concatenate([[1 / max(gaps[0], 1e-6)], scaled]).astype(np.float32)
