"""The paper's network as a detector's scorer."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import torch

from proteinreg.detector.scorer import Scorer, require_convergence
from proteinreg.detector.windows import Segment
from proteinreg.embedding.store import RowSource
from proteinreg.networks.encoding import as_letters, one_hot
from proteinreg.networks.packed import sliding
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.sequences.alphabet import encode
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.registry import network_parts
from proteinreg.training.settings import CnnSettings, Settings


class OneHotScorer(Scorer):
    """Slides a `ProteinCNN`, whose parameters are `arrays`, along a protein."""

    features, stride = "onehot", 1

    def __init__(self, arrays: Mapping[str, np.ndarray], window: int) -> None:
        super().__init__(arrays, window)
        weights, biases = (tuple(arrays[f"{kind}{layer}"] for layer in range(3)) for kind in ("weight", "bias"))
        self._layers = sliding.prepare(weights, biases, arrays["weight3"][0])

    @classmethod
    def fit(
        cls, segments: Sequence[Segment], labels: np.ndarray, window: int, method: str, settings: Settings, seed: int
    ) -> Self:
        """Train on labelled segments. It uses the CPU, where one run of this size is quicker than on a GPU.

        Raises:
            InputError: Training diverged.
        """
        schedule = CnnSettings.from_settings(settings)
        network = ProteinCNN(schedule.channels, [seed])
        x = one_hot(as_letters([[segment.sequence for segment in segments]], torch.device("cpu"), packed=True))
        data = TrainingSet(x, torch.from_numpy(labels)[None], lambda examples, _: examples)
        _, diverged = Trainer(network, network_parts(method), [settings], schedule).fit(data, torch.tensor([seed]))
        require_convergence(diverged)
        return cls(network.arrays(), window)

    def encode(self, protein: str, source: RowSource) -> np.ndarray:
        """Each residue's index in the alphabet."""
        return encode(protein)

    def scores(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """The network's logit for each span of residues."""
        return np.asarray(sliding.logits(encoded, spans, *self._layers) + self.arrays["bias3"])
