"""Projected gradient ascent on each example's ball of perturbations."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from proteinreg.regularizers.examples import ForwardPass

Objective = Callable[[Tensor], Tensor]
"""From scores (runs, examples, outputs) to a value for each example."""

STEPS = 5


def ascend(
    start: ForwardPass,
    objective: Objective,
    epsilon: Tensor,
    *,
    norm: float = 2,
    steps: int = STEPS,
    keys: Tensor | None = None,
) -> ForwardPass:
    """Take steps of length 1.5 epsilon / steps along the normalized gradient, or its sign for the l-infinity norm.

    `epsilon` has one value a run. The ascent begins at zero or, given `keys`, at random in the l-infinity ball.
    """
    x, radius = start.x, epsilon[:, None]
    length = 1.5 * radius / steps
    delta, current = None, start
    if keys is not None:
        delta = x.restrict((2 * x.uniform(keys) - 1) * x.spread(radius))
        current = start.shifted(delta)
    for _ in range(steps):
        gradient = ascent_direction(current, objective)
        if norm == math.inf:
            direction, factor = gradient.sign(), x.spread(length)
        else:
            direction, factor = gradient, x.spread(safe_ratio(length, x.norms(gradient)))
        delta = direction * factor if delta is None else delta.addcmul_(direction, factor)
        if norm == math.inf:
            delta.clamp_(-x.spread(radius), x.spread(radius))
        else:
            delta.mul_(x.spread(safe_ratio(radius, x.norms(delta)).clamp_(max=1)))
        current = start.shifted(delta)
    return current


def ascent_direction(at: ForwardPass, objective: Objective) -> Tensor:
    """The objective's input gradient, up to a factor for each example.

    A well-fitted example's loss gradient is so small that its square underflows, so it is rescaled at the scores.
    """
    scores = at.scores.detach().requires_grad_()
    (slopes,) = torch.autograd.grad(objective(scores).sum(), scores)
    return at.input_gradient(safe_ratio(slopes, slopes.abs().amax(-1, keepdim=True)))


def safe_ratio(numerator: Tensor, denominator: Tensor) -> Tensor:
    """The ratio, or zero where the denominator is zero."""
    return torch.where(denominator > torch.finfo(denominator.dtype).tiny, numerator / denominator, 0)
