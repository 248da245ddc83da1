"""How regularizers see a batch: as examples that can be measured, scaled and picked, whatever their layout."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from proteinreg.runtime.randomness import hashed_uniform


class Examples(ABC):
    """A batch with the same number of examples for each of a stack of independent runs.

    A tensor "like values" is an input, a gradient or a perturbation in this batch's layout.
    A tensor with one number for each example has shape (runs, examples).
    """

    values: Tensor

    @abstractmethod
    def with_values(self, values: Tensor) -> Self:
        """Return examples with the same layout, and these values."""

    @abstractmethod
    def norms(self, like_values: Tensor, order: int = 2) -> Tensor:
        """Return each example's l1 or l2 norm, whose derivative at zero is zero."""

    @abstractmethod
    def broadcast(self, numbers: Tensor) -> Tensor:
        """Shape a number for each example, or for each run as (runs, 1), to broadcast against the values."""

    @abstractmethod
    def take(self, indices: Tensor) -> Self:
        """Return, for each run, the examples at its row of `indices`."""

    @abstractmethod
    def uniform(self, keys: Tensor) -> Tensor:
        """Draw noise in [0, 1) that is laid out like the values, and depends on each example's key alone."""

    def restrict(self, like_values: Tensor) -> Tensor:
        """Zero the entries that may not be perturbed."""
        return like_values

    def tracked(self) -> Self:
        """Return the same examples as a leaf that gradients can be taken with respect to."""
        return self.with_values(self.values.detach().requires_grad_())


@dataclass(frozen=True)
class DenseExamples(Examples):
    """Examples as values of shape (runs, examples, ...), with a mask that broadcasts along the later axes."""

    values: Tensor
    mask: Tensor | None = None

    def with_values(self, values: Tensor) -> Self:
        return type(self)(values, self.mask)

    def norms(self, like_values: Tensor, order: int = 2) -> Tensor:
        return torch.linalg.vector_norm(like_values, order, dim=tuple(range(2, like_values.ndim)))

    def broadcast(self, numbers: Tensor) -> Tensor:
        return numbers.reshape(*numbers.shape, *[1] * (self.values.ndim - 2))

    def take(self, indices: Tensor) -> Self:
        runs = torch.arange(len(indices), device=indices.device)[:, None]
        return type(self)(self.values[runs, indices], None if self.mask is None else self.mask[runs, indices])

    def uniform(self, keys: Tensor) -> Tensor:
        shape = self.values.shape[2:]
        entries = torch.arange(shape.numel(), device=keys.device).reshape(shape)
        return hashed_uniform(self.broadcast(keys), entries)

    def restrict(self, like_values: Tensor) -> Tensor:
        return like_values if self.mask is None else like_values * self.mask


Model = Callable[[Examples], Tensor]
"""Gives scores of shape (runs, examples, outputs). An example's scores must not depend on the other examples."""


class ForwardPass:
    """A model applied to examples. It is computed at most once, however many losses and penalties use it."""

    def __init__(self, model: Model, x: Examples) -> None:
        self.model, self.x = model, x.tracked()

    @cached_property
    def scores(self) -> Tensor:
        return self.model(self.x)

    def input_gradient(self, weights: Tensor, *, differentiable: bool = False) -> Tensor:
        """Return the gradient of sum(weights * scores) in the entries of the input that may be perturbed."""
        (gradient,) = torch.autograd.grad(
            self.scores, self.x.values, weights, retain_graph=True, create_graph=differentiable
        )
        return self.x.restrict(gradient)

    def shifted(self, delta: Tensor) -> "ForwardPass":
        """Apply the same model to the examples plus `delta`."""
        return ForwardPass(self.model, self.x.with_values(self.x.values.detach() + delta))

    def take(self, indices: Tensor) -> "ForwardPass":
        """Apply the same model to the examples that `indices` picks for each run."""
        return ForwardPass(self.model, self.x.take(indices))
