"""Projected gradient ascent on each example's ball of perturbations."""

import math
from collections import deque
from collections.abc import Callable, Iterator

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
    """The end of the path that training takes."""
    return deque(ascent_path(start, objective, epsilon, norm=norm, steps=steps, keys=keys), maxlen=1).pop()


def ascent_path(
    start: ForwardPass,
    objective: Objective,
    epsilon: Tensor,
    *,
    norm: float,
    steps: int,
    keys: Tensor | None,
    reach: float = 1.5,
    bounds: tuple[float, float] | None = None,
) -> Iterator[ForwardPass]:
    """Take steps of length reach * epsilon / steps along the normalized gradient, or its sign for l-infinity.

    `epsilon` has one value a run. The ascent begins at zero or, given `keys`, at random in the ball.
    """
    x, radius = start.x, epsilon[:, None]
    length = reach * radius / steps

    def projected(delta: Tensor) -> Tensor:
        if norm == math.inf:
            delta.clamp_(-x.spread(radius), x.spread(radius))
        else:
            delta.mul_(x.spread(safe_ratio(radius, x.norms(delta)).clamp_(max=1)))
        return delta.clamp_(*(bound - x.values.detach() for bound in bounds)) if bounds else delta

    delta, current = None, start
    if keys is not None:
        delta = projected(x.restrict((2 * x.uniform(keys) - 1) * x.spread(radius)))
        current = start.shifted(delta)
    for _ in range(steps):
        gradient = ascent_direction(current, objective)
        if bounds:
            # Pushing against a bound would use up the step's length.
            gradient *= torch.where(gradient > 0, current.x.values < bounds[1], current.x.values > bounds[0])
        if norm == math.inf:
            direction, factor = gradient.sign(), x.spread(length)
        else:
            direction, factor = gradient, x.spread(safe_ratio(length, x.norms(gradient)))
        delta = projected(direction * factor if delta is None else delta.addcmul_(direction, factor))
        yield (current := start.shifted(delta))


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
