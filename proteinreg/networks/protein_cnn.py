"""The paper's protein network: three convolutions, a maximum over positions, and a linear layer to one logit."""

from collections.abc import Sequence

from torch import Tensor

from proteinreg.networks.dense import dense_features
from proteinreg.networks.packed.autograd import packed_features
from proteinreg.networks.packed.examples import PackedExamples
from proteinreg.networks.packed.kernels import LETTERS
from proteinreg.networks.packed.layers import TAPS
from proteinreg.networks.rows import RowExamples
from proteinreg.networks.stacked import StackedNetwork, linear


class ProteinCNN(StackedNetwork):
    """The layout of the examples picks the back end. Both give the same scores and gradients."""

    def __init__(self, channels: int, seeds: Sequence[int]) -> None:
        inner = (channels, channels, TAPS)
        super().__init__([(channels, LETTERS, TAPS), inner, inner, (1, channels)], seeds)

    def forward(self, x: RowExamples | PackedExamples) -> Tensor:
        """Logits of shape (runs, examples, 1)."""
        *weights, last_weight = self.weights
        *biases, last_bias = self.biases
        if isinstance(x, PackedExamples):
            features = packed_features(x, weights, biases)
        else:
            features = dense_features(x, weights, biases)
        return linear(features, last_weight, last_bias)
