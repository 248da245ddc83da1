"""A trained scorer of windows, with its null distributions: the one-hot network, or a head on a layer of ESM-2."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from proteinreg.detector.background import Background
from proteinreg.detector.batch import Proteins
from proteinreg.detector.calibration import Calibration, allowing_for_fragments
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.matches import Candidates, Match
from proteinreg.detector.scorer import Scorer
from proteinreg.detector.windows import GRID, peaks, windows
from proteinreg.embedding.store import RowSource
from proteinreg.runtime.workers import Workers
from proteinreg.sequences.alphabet import known_residues

# The background has nothing so short, and a network's scores scatter widely there, so they count as no evidence.
# To ESM-2, anything shorter than the shortest calibrated fragment looks cut out, which a head rewards.
_FEWEST_RESIDUES = {"onehot": 30, "esm2": 60}
_CALIBRATED_AT_ONCE = 50


class WindowNetwork(NamedTuple):
    """A scorer with its null distributions: on whole proteins and, for ESM-2, on fragments cut from them."""

    scorer: Scorer
    calibration: Calibration
    on_fragments: Calibration | None = None

    @classmethod
    def calibrated(cls, scorer: Scorer, background: Background, source: RowSource, pool: Workers) -> Self:
        """On the scorer's best scores in the background."""

        def on(proteins: Sequence[str]) -> Calibration:
            batches = (proteins[at : at + _CALIBRATED_AT_ONCE] for at in range(0, len(proteins), _CALIBRATED_AT_ONCE))
            best = np.concatenate(list(pool.map(lambda batch: scorer.best(batch, source), batches)))
            return Calibration.fit(best, np.array([len(protein) for protein in proteins]), scorer.window)

        sees_context = isinstance(scorer, LanguageScorer)
        return cls(scorer, on(background.calibration), on(background.fragments) if sees_context else None)

    @property
    def features(self) -> str:
        """`esm2` or `onehot`."""
        return self.scorer.features

    def candidates(self, proteins: Proteins, cutoffs: Mapping[int, float]) -> Iterator[tuple[int, Candidates]]:
        """Those of the numbered proteins that are within their cutoffs, with the windows that beat their neighbours."""
        for i, cutoff in cutoffs.items():
            protein = proteins.sequences[i]
            encoded, spans = self.scorer.encode(protein, proteins.rows), windows(len(protein), self.scorer.window)
            scores = self.scorer.scores(encoded, spans)
            log_p = self.log_p(scores, protein)
            if log_p.min() <= cutoff:
                matches = [Match(float(log_p[peak]), *spans[peak].tolist()) for peak in peaks(scores)]
                yield i, Candidates(float(log_p.min()), matches, partial(self._within, protein, encoded))

    def log_p(self, scores: np.ndarray, protein: str) -> np.ndarray:
        """Of windows of that protein."""
        log_p = self.calibration.log_expected(scores, len(protein), self.scorer.window)
        if self.on_fragments:
            as_fragment = self.on_fragments.log_expected(scores, len(protein), self.scorer.window)
            log_p = allowing_for_fragments(log_p, as_fragment, len(protein))
        return np.maximum(log_p, 0) if known_residues(protein) < _FEWEST_RESIDUES[self.features] else log_p

    def _within(self, protein: str, encoded: np.ndarray, start: int, end: int) -> Match:
        first, stride = start // GRID * GRID, self.scorer.stride
        part = encoded[first // stride : end // stride + 1]
        return Match(float(self.log_p(self.scorer.scores(part, np.array([[0, end - first]])), protein)[0]), start, end)
