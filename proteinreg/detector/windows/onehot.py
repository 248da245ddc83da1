"""The paper's network as a scorer of windows."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from proteinreg.detector.windows.scorer import Scorer, parameters_of
from proteinreg.detector.windows.spans import Segment
from proteinreg.embedding.store import RowSource
from proteinreg.networks.packed import sliding
from proteinreg.sequences.alphabet import encode
from proteinreg.training.protein_networks import Stack


class OneHotScorer(Scorer):
    """Slides a `ProteinCNN`, whose parameters are `arrays`, along a protein."""

    features, stride, fewest_residues = "onehot", 1, 30
    description = "a one-hot network"

    def __init__(self, arrays: Mapping[str, np.ndarray], window: int) -> None:
        super().__init__(arrays, window)
        weights, biases = (tuple(arrays[f"{kind}{layer}"] for layer in range(3)) for kind in ("weight", "bias"))
        self._layers = sliding.prepare(weights, biases, arrays["weight3"][0])

    @classmethod
    def fit(cls, segments: Sequence[Segment], run: Stack, window: int) -> Self:
        """Train a stack of one run on its segments. Raises InputError if it diverges."""
        return cls(parameters_of(run.train_cnn([[segment.sequence for segment in segments]])), window)

    def encode(self, protein: str, source: RowSource) -> np.ndarray:
        """Return each residue's index in the alphabet."""
        return encode(protein)

    def scores(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Return the network's logit for each span of residues."""
        return np.asarray(sliding.logits(encoded, spans, *self._layers) + self.arrays["bias3"])
