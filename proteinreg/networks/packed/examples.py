"""Sequences laid end to end, with no padding."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from proteinreg.networks.packed import kernels
from proteinreg.regularizers.ascent import safe_ratio
from proteinreg.regularizers.examples import Examples
from proteinreg.runtime.randomness import hashed_uniform


class Packing:
    """Says which rows belong to which sequence, for `lengths` of shape (runs, examples)."""

    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths = lengths
        self.starts = np.concatenate([[0], lengths.cumsum()])

    @cached_property
    def owners(self) -> Tensor:
        """Give the sequence that each row belongs to, numbered through all runs."""
        return torch.from_numpy(np.repeat(np.arange(self.lengths.size), self.lengths.ravel()))

    @cached_property
    def positions(self) -> Tensor:
        """Give each row's position in its sequence."""
        return torch.arange(self.starts[-1]) - torch.from_numpy(self.starts)[self.owners]

    def starts_of_run(self, run: int) -> np.ndarray:
        """Return the first row of each of the run's sequences, and the row after its last."""
        count = self.lengths.shape[1]
        return self.starts[run * count : (run + 1) * count + 1]


@dataclass(frozen=True)
class PackedExamples(Examples):
    """Examples as values of shape (residues, channels). While they are one-hot, `letters` holds their indices too."""

    values: Tensor
    packing: Packing
    letters: Tensor | None = None

    def with_values(self, values: Tensor) -> Self:
        return type(self)(values, self.packing)

    def tracked(self) -> Self:
        return replace(self, values=self.values.detach().requires_grad_())

    def norms(self, like_values: Tensor, order: int = 2) -> Tensor:
        if order == 2:
            return _EuclideanNorms.apply(like_values, self)
        totals = like_values.new_zeros(self.packing.lengths.size)
        return totals.index_add(0, self.packing.owners, like_values.abs().sum(1)).view(self.packing.lengths.shape)

    def broadcast(self, numbers: Tensor) -> Tensor:
        return numbers.expand(self.packing.lengths.shape).flatten().index_select(0, self.packing.owners)[:, None]

    def take(self, indices: Tensor) -> Self:
        runs, count = self.packing.lengths.shape
        chosen = indices.numpy() + count * np.arange(runs)[:, None]
        packing = Packing(self.packing.lengths.ravel()[chosen])
        rows = torch.from_numpy(self.packing.starts[chosen.ravel()])[packing.owners] + packing.positions
        return type(self)(
            self.values.index_select(0, rows), packing, None if self.letters is None else self.letters[rows]
        )

    def uniform(self, keys: Tensor) -> Tensor:
        channels = self.values.shape[1]
        entries = self.packing.positions[:, None] * channels + torch.arange(channels)
        return hashed_uniform(self.broadcast(keys), entries)


class _EuclideanNorms(torch.autograd.Function):
    """Takes each norm in one pass over its sequence, where torch's reductions would be slow on such short rows."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, examples: PackedExamples) -> Tensor:
        found = kernels.euclidean_norms(values.detach().contiguous().numpy(), examples.packing.starts)
        norms = torch.from_numpy(found.reshape(examples.packing.lengths.shape))
        ctx.save_for_backward(values, norms)
        ctx.examples = examples
        return norms

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        values, norms = ctx.saved_tensors
        return values * ctx.examples.broadcast(safe_ratio(upstream, norms)), None
