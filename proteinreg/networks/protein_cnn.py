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
        (*weights, last_weight), (*biases, last_bias) = self.weights, self.biases
        if isinstance(x, PackedExamples):
            return linear(packed_features(x, weights, biases), last_weight, last_bias)
        return linear(dense_features(x, weights, biases), last_weight, last_bias)
