"""A small network over a language model's features."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from proteinreg.networks.stacked import StackedNetwork, linear
from proteinreg.regularizers.examples import DenseExamples


class Head(StackedNetwork):
    """One hidden layer at each position, its mean and maximum over positions, and a linear layer to one logit."""

    def __init__(self, inputs: int, units: int, seeds: Sequence[int]) -> None:
        super().__init__([(units, inputs), (1, 2 * units)], seeds)

    def forward(self, x: DenseExamples) -> Tensor:
        assert x.mask is not None
        hidden = self.hidden(x.values.flatten(1, 2)).unflatten(1, x.values.shape[1:3]) * x.mask
        return self.read_out(hidden.sum(2) / x.mask.sum(2), hidden.max(2).values)

    def hidden(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weights[0], self.biases[0]).relu_()

    def read_out(self, means: Tensor, maxima: Tensor) -> Tensor:
        return linear(torch.cat([means, maxima], -1), self.weights[1], self.biases[1])


def as_examples(runs: Sequence[Sequence[np.ndarray]], device: torch.device) -> DenseExamples:
    """Each run's sequences of unit-length rows, padded, and scaled so that an entry has variance 1."""
    lengths = np.array([[len(rows) for rows in run] for run in runs])
    inside = np.arange(lengths.max()) < lengths[..., None]
    values = np.zeros((*inside.shape, runs[0][0].shape[1]), np.float32)
    values[inside] = np.concatenate([rows for run in runs for rows in run]) * values.shape[-1] ** 0.5
    return DenseExamples(torch.from_numpy(values).to(device), torch.from_numpy(inside[..., None]).to(device))
