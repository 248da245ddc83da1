"""Penalties that bound the RKHS norm from below (section 2.2). They need no labels, and give one value a run.

Each searches the batch for a maximizer without parameter gradients, then differentiates at the maximizer alone.
"""

import math
from operator import itemgetter

import torch
from torch import Tensor

from proteinreg.regularizers.ascent import STEPS, ascend
from proteinreg.regularizers.examples import ForwardPass


def adversarial_penalty(at: ForwardPass, epsilon: Tensor, *, norm: float = 2, steps: int = STEPS) -> Tensor:
    """Equation 5, squared and summed over outputs: the largest rise of f_k within epsilon of an example."""
    squares = []
    for k in range(at.scores.shape[-1]):
        output = itemgetter((..., k))
        moved = ascend(at, output, epsilon, norm=norm, steps=steps)
        best = output(moved.scores - at.scores).argmax(1, keepdim=True)
        squares.append((output(moved.take(best).scores) - output(at.scores).gather(1, best)).square())
    return torch.cat(squares, 1).sum(1)


def gradient_penalty(at: ForwardPass, *, norm: float = 2) -> Tensor:
    """Equation 7, squared and summed over outputs: the largest input gradient of f_k.

    `norm` names the geometry of the inputs, so for l-infinity the gradient is measured in l1 (equation 16).
    """
    order = 1 if norm in (1, math.inf) else 2
    squares = []
    for k in range(at.scores.shape[-1]):
        steepest = at.take(_gradient_norms(at, k, order, differentiable=False).argmax(1, keepdim=True))
        squares.append(_gradient_norms(steepest, k, order, differentiable=True).square())
    return torch.cat(squares, 1).sum(1)


def _gradient_norms(at: ForwardPass, output: int, order: int, *, differentiable: bool) -> Tensor:
    selector = torch.zeros_like(at.scores)
    selector[..., output] = 1
    return at.x.norms(at.input_gradient(selector, differentiable=differentiable), order)
