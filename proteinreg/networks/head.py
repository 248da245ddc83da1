"""The head: a small network that classifies a sequence from a language model's features."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from proteinreg.networks.stacked import StackedNetwork, linear
from proteinreg.regularizers.examples import DenseExamples


class Head(StackedNetwork):
    """Applies a hidden layer at each position, pools it by mean and by maximum, and maps those to one logit."""

    def __init__(self, inputs: int, units: int, seeds: Sequence[int]) -> None:
        super().__init__([(units, inputs), (1, 2 * units)], seeds)

    def forward(self, x: DenseExamples) -> Tensor:
        """Return logits of shape (runs, examples, 1), for the padded features that `as_examples` makes."""
        assert x.mask is not None
        hidden = linear(x.values.flatten(1, 2), self.weights[0], self.biases[0]).relu_()
        hidden = hidden.unflatten(1, x.values.shape[1:3]) * x.mask
        means, maxima = hidden.sum(2) / x.mask.sum(2), hidden.max(2).values
        return linear(torch.cat([means, maxima], -1), self.weights[1], self.biases[1])


def as_examples(runs: Sequence[Sequence[np.ndarray]], device: torch.device) -> DenseExamples:
    """Pad each run's sequences of unit-length feature vectors, and scale them so that an entry has variance 1."""
    lengths = np.array([[len(rows) for rows in run] for run in runs])
    inside = np.arange(lengths.max()) < lengths[..., None]
    values = np.zeros((*inside.shape, runs[0][0].shape[1]), np.float32)
    values[inside] = np.concatenate([rows for run in runs for rows in run]) * values.shape[-1] ** 0.5
    return DenseExamples(torch.from_numpy(values).to(device), torch.from_numpy(inside[..., None]).to(device))
