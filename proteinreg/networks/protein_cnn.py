"""The paper's protein network: three convolutions, a maximum over positions, and a linear layer to one logit."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from proteinreg.networks.dense.convolutions import dense_features
from proteinreg.networks.encoding import Sequences
from proteinreg.networks.packed.autograd import packed_features, packed_perturbation
from proteinreg.networks.packed.examples import PackedExamples
from proteinreg.networks.packed.layers import LETTERS, TAPS
from proteinreg.networks.stacked import StackedNetwork, linear
from proteinreg.regularizers.examples import ForwardPass


class PlainProteinCNN(nn.Module):
    """The network's definition, in torch's own layers. It starts from the weights that `ProteinCNN` has for `seed`."""

    def __init__(self, channels: int, seed: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(inputs, channels, TAPS, padding="same") for inputs in (LETTERS, channels, channels)
        )
        self.output = nn.Linear(channels, 1)
        start = ProteinCNN(channels, [seed])
        for layer, weight, bias in zip([*self.convolutions, self.output], start.weights, start.biases, strict=True):
            layer.load_state_dict({"weight": weight[0], "bias": bias[0]})

    def forward(self, x: Tensor) -> Tensor:
        """Map one-hot sequences of shape (examples, 20, length) to a logit for each.

        A sequence ends at its last column that is not all zero. Every layer is zeroed beyond that, so padding changes
        no logit.
        """
        inside = (x != 0).any(1, keepdim=True).flip(2).cumsum(2).flip(2) > 0
        first, second, third = self.convolutions
        hidden = first(x).relu() * inside
        hidden = F.max_pool1d(second(hidden).relu() * inside, 2, ceil_mode=True)
        hidden = third(hidden).relu() * inside[..., ::2]
        return self.output(hidden.amax(2))[:, 0]


class ProteinCNN(StackedNetwork):
    """The same network for a stack of runs, on the fast back end that matches the layout of its input."""

    def __init__(self, channels: int, seeds: Sequence[int]) -> None:
        inner = (channels, channels, TAPS)
        super().__init__([(channels, LETTERS, TAPS), inner, inner, (1, channels)], seeds)

    def forward(self, x: Sequences) -> Tensor:
        """Return logits of shape (runs, examples, 1)."""
        *weights, last_weight = self.weights
        *biases, last_bias = self.biases
        if isinstance(x, PackedExamples):
            features = packed_features(x, weights, biases)
        else:
            features = dense_features(x, weights, biases)
        return linear(features, last_weight, last_bias)

    def perturbation(
        self, start: ForwardPass, signs: Tensor, radius: Tensor, length: Tensor, steps: int
    ) -> Tensor | None:
        """Ascend on the packed kernels, as `ascent.AscendsItself` describes. Dense examples are left to torch."""
        if not isinstance(start.x, PackedExamples):
            return None
        *weights, last_weight = self.weights
        upstream, gradient = signs * last_weight, start.input_gradient(signs)
        return packed_perturbation(start.x, weights, self.biases[:-1], upstream, gradient, radius, length, steps)
