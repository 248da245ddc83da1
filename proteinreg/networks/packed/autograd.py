"""The compiled kernels as torch operations.

They have the derivatives that the regularizers need: in the weights, in the input, and of the input gradient in the
weights.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function
from torch.autograd.function import once_differentiable

from proteinreg.networks.packed import kernels
from proteinreg.networks.packed.ascent import NOT_ONE_HOT, ascend
from proteinreg.networks.packed.examples import PackedExamples


def packed_features(x: PackedExamples, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> Tensor:
    """Apply the three convolutions and the maximum over positions. The result is (runs, examples, channels)."""
    taped = _TapedPass(x, weights, biases)
    # A custom function cannot tell which gradients a call asks for. With one for each, autograd skips the other.
    return _ThroughWeights.apply(taped, *weights, *biases) + _ThroughInput.apply(taped, x.values)


def packed_perturbation(
    x: PackedExamples,
    weights: Sequence[Tensor],
    biases: Sequence[Tensor],
    upstream: Tensor,
    gradient: Tensor,
    radius: Tensor,
    length: Tensor,
    steps: int,
) -> Tensor:
    """Raise sum(upstream * features) within each run's l2 `radius`. The first step follows `gradient`."""
    values, directions = _array(x.values), _array(gradient)
    delta = np.zeros_like(values)
    for run, run_upstream in enumerate(_array(upstream)):
        network = x.packing.starts_of_run(run), _of_run(weights, run), _of_run(biases, run)
        ascend(values, directions, run_upstream, *network, _array(radius)[run], _array(length)[run], steps, delta)
    return torch.from_numpy(delta)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def _of_run(tensors: Sequence[Tensor], run: int) -> kernels.Layers:
    first, second, third = (_array(tensor)[run] for tensor in tensors)
    return first, second, third


class _TapedPass:
    """A forward pass of every run, which keeps its tapes and computes derivatives from them."""

    def __init__(self, x: PackedExamples, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> None:
        self.weights, self.values = weights, _array(x.values)
        self.letters = NOT_ONE_HOT if x.letters is None else _array(x.letters)
        self.runs = [(x.packing.starts_of_run(run), _of_run(weights, run)) for run in range(len(weights[0]))]
        features, self.tapes = [], []
        for index, (starts, run_weights) in enumerate(self.runs):
            run_features, tape = kernels.forward(self.values, self.letters, starts, run_weights, _of_run(biases, index))
            features.append(run_features)
            self.tapes.append(tape)
        self.features = np.stack(features)

    def input_gradient(self, upstream: Tensor) -> Tensor:
        gradient = np.empty_like(self.values)
        for run, tape, run_upstream in zip(self.runs, self.tapes, _array(upstream), strict=True):
            kernels.input_gradient(run_upstream, *run, tape, gradient)
        return torch.from_numpy(gradient)

    def weight_gradients(
        self, upstream: Tensor, values: np.ndarray, letters: np.ndarray, inputs: Sequence[kernels.Tape]
    ) -> tuple[list[Tensor], list[Tensor]]:
        weights = [weight.new_empty(weight.shape) for weight in self.weights]
        biases = [weight.new_empty(weight.shape[:2]) for weight in self.weights]
        for i, run_upstream in enumerate(_array(upstream)):
            out = _of_run(weights, i), _of_run(biases, i)
            kernels.weight_gradients(run_upstream, values, letters, *self.runs[i], self.tapes[i], inputs[i], *out)
        return weights, biases


class _ThroughWeights(Function):
    @staticmethod
    def forward(ctx: Any, taped: _TapedPass, *parameters: Tensor) -> Tensor:
        ctx.taped = taped
        return torch.from_numpy(taped.features)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        taped = ctx.taped
        weights, biases = taped.weight_gradients(upstream, taped.values, taped.letters, taped.tapes)
        return None, *weights, *biases


class _ThroughInput(Function):
    @staticmethod
    def forward(ctx: Any, taped: _TapedPass, values: Tensor) -> Tensor:
        ctx.taped = taped
        return values.new_zeros(taped.features.shape)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[None, Tensor]:
        return None, _InputGradient.apply(ctx.taped, upstream, *ctx.taped.weights)


class _InputGradient(Function):
    """The network is piecewise linear, so <input gradient, u> = <upstream, frozen network applied to u>."""

    @staticmethod
    def forward(ctx: Any, taped: _TapedPass, upstream: Tensor, *weights: Tensor) -> Tensor:
        ctx.taped = taped
        ctx.save_for_backward(upstream)
        return taped.input_gradient(upstream)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, direction: Tensor) -> tuple[Tensor | None, ...]:
        taped, values = ctx.taped, _array(direction)
        features, tangents = [], []
        for (starts, run_weights), tape in zip(taped.runs, taped.tapes, strict=True):
            run_features, tangent = kernels.frozen_forward(values, starts, run_weights, tape)
            features.append(run_features)
            tangents.append(tangent)
        weights, _ = taped.weight_gradients(*ctx.saved_tensors, values, NOT_ONE_HOT, tangents)
        return None, torch.from_numpy(np.stack(features)), *weights
