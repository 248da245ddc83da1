"""The base class of every network that the training loop trains."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn


class StackedNetwork(nn.Module):
    """A stack of independent copies of one architecture, one for each run. Every parameter has a leading run axis.

    `forward` takes `Examples` and gives scores of shape (runs, examples, outputs).
    """

    def __init__(self, shapes: Sequence[tuple[int, ...]], seeds: Sequence[int], *, unbiased: int = 0) -> None:
        """Draw a weight of each shape (outputs, ...) and its bias from each run's seed, as torch's layers would.

        The first `unbiased` layers have no bias.
        """
        super().__init__()
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]

        def drawn(shape: tuple[int, ...], fan_in: int) -> nn.Parameter:
            uniform = torch.stack([torch.rand(shape, generator=generator) for generator in generators])
            return nn.Parameter((2 * uniform - 1) / math.sqrt(fan_in))

        self._weights = nn.ParameterList(drawn(shape, math.prod(shape[1:])) for shape in shapes)
        self._biases = nn.ParameterList(drawn(shape[:1], math.prod(shape[1:])) for shape in shapes[unbiased:])

    @property
    def weights(self) -> list[Tensor]:
        """List each layer's weight, of shape (runs, outputs, ...)."""
        return list(self._weights)

    @property
    def biases(self) -> list[Tensor]:
        """List the bias of each layer that has one, of shape (runs, outputs)."""
        return list(self._biases)

    def arrays(self, run: int = 0) -> dict[str, np.ndarray]:
        """Copy one run's parameters, under the names weight0, bias0, weight1 and so on."""
        return {
            f"{kind}{layer}": tensor[run].detach().cpu().numpy().copy()
            for kind, tensors in (("weight", self.weights), ("bias", self.biases))
            for layer, tensor in enumerate(tensors)
        }


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Apply each run's own linear layer to x, which has shape (runs, rows, inputs)."""
    return torch.baddbmm(bias[:, None], x, weight.mT)
