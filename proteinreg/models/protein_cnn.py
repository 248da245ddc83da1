"""The paper's protein network: three convolutions, a maximum over positions, and a linear layer to one logit."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor

from proteinreg.models.packed.autograd import packed_features
from proteinreg.models.packed.examples import PackedExamples
from proteinreg.models.packed.kernels import LETTERS
from proteinreg.models.packed.layers import PAD, TAPS
from proteinreg.models.stacked import StackedNetwork, linear
from proteinreg.regularizers.examples import DenseExamples


class ProteinCNN(StackedNetwork):
    """The layout of the examples picks the back end. Both give the same scores and gradients."""

    def __init__(self, channels: int, seeds: Sequence[int]) -> None:
        inner = (channels, channels, TAPS)
        super().__init__([(channels, LETTERS, TAPS), inner, inner, (1, channels)], seeds)

    def forward(self, x: DenseExamples | PackedExamples) -> Tensor:
        (*weights, last_weight), (*biases, last_bias) = self.weights, self.biases
        if isinstance(x, PackedExamples):
            return linear(packed_features(x, weights, biases), last_weight, last_bias)
        return linear(dense_features(x, weights, biases), last_weight, last_bias)


def dense_features(x: DenseExamples, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> Tensor:
    """The definition, for values (runs, examples, length, letters) that are zero outside the mask.

    Activations past a sequence's end are set to zero at every layer, so padding changes no score.
    """
    assert x.mask is not None
    runs = len(x.values)

    def layer(h: Tensor, index: int, inside: Tensor) -> Tensor:
        """Runs are the groups of one convolution over (examples, runs * channels, 1, length), channels last."""
        z = F.conv2d(h, weights[index].flatten(0, 1)[:, :, None], biases[index].flatten(), padding=(0, PAD), groups=runs)
        by_run = z.permute(0, 2, 3, 1).unflatten(-1, (runs, -1))
        return (by_run.relu() * inside).flatten(-2).permute(0, 3, 1, 2)

    inside = x.mask.permute(1, 2, 0, 3)[:, None]
    h = x.values.permute(1, 2, 0, 3).flatten(2)[:, None].permute(0, 3, 1, 2)
    h = layer(layer(h, 0, inside), 1, inside)
    h = layer(F.max_pool2d(h, (1, 2), ceil_mode=True), 2, inside[:, :, ::2])
    return h[:, :, 0].max(-1).values.unflatten(1, (runs, -1)).transpose(0, 1)
