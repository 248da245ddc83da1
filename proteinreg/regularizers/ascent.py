"""Projected gradient ascent on each example's ball of perturbations."""

import math
from collections.abc import Callable, Iterator
from typing import Protocol, runtime_checkable

import torch
from torch import Tensor

from proteinreg.regularizers.examples import ForwardPass

Objective = Callable[[Tensor], Tensor]
"""Maps scores of shape (runs, examples, outputs) to a value for each example."""

STEPS = 5
_REACH = 1.5


@runtime_checkable
class AscendsItself(Protocol):
    """A model with one output, which has a faster way to follow `ascent_path` in l2 from the ball's centre."""

    def perturbation(
        self, start: ForwardPass, signs: Tensor, radius: Tensor, length: Tensor, steps: int
    ) -> Tensor | None:
        """Return the last perturbation on the way up signs * scores, or None if it has no way for these examples."""


def ascend(
    start: ForwardPass,
    objective: Objective,
    epsilon: Tensor,
    *,
    norm: float = 2,
    steps: int = STEPS,
    keys: Tensor | None = None,
    monotone: bool = False,
) -> ForwardPass:
    """Return the model at the last point of `ascent_path`, with the step length that training uses.

    `monotone` promises that an example's objective only rises, or only falls, with its score.
    """
    if monotone and norm == 2 and keys is None and isinstance(start.model, AscendsItself):
        signs = _direction_at_scores(start, objective)
        if (delta := start.model.perturbation(start, signs, epsilon, _REACH * epsilon / steps, steps)) is not None:
            return start.shifted(delta)
    end = start
    for point in ascent_path(start, objective, epsilon, norm=norm, steps=steps, keys=keys):
        end = point
    return end


def ascent_path(
    start: ForwardPass,
    objective: Objective,
    epsilon: Tensor,
    *,
    norm: float,
    steps: int,
    keys: Tensor | None,
    reach: float = _REACH,
    bounds: tuple[float, float] | None = None,
) -> Iterator[ForwardPass]:
    """Step along the normalized gradient, or its sign for l-infinity, and yield the model at each point.

    Args:
        start: The model at the examples.
        objective: What is maximized.
        epsilon: The radius of the ball, one value a run.
        norm: 2 or infinity.
        steps: How many steps to take.
        keys: If given, the ascent begins at random in the ball, and not at its centre.
        reach: The length of the whole path, in units of epsilon.
        bounds: The range that every entry of an example must stay in.
    """
    x, radius = start.x, epsilon[:, None]
    length = reach * radius / steps

    def projected(delta: Tensor) -> Tensor:
        if norm == math.inf:
            delta.clamp_(-x.broadcast(radius), x.broadcast(radius))
        else:
            delta.mul_(x.broadcast(safe_ratio(radius, x.norms(delta)).clamp_(max=1)))
        if bounds:
            delta.clamp_(bounds[0] - x.values.detach(), bounds[1] - x.values.detach())
        return delta

    delta, current = None, start
    if keys is not None:
        delta = projected(x.restrict((2 * x.uniform(keys) - 1) * x.broadcast(radius)))
        current = start.shifted(delta)
    for _ in range(steps):
        gradient = ascent_direction(current, objective)
        if bounds:
            # Pushing against a bound would use up the step's length.
            gradient *= torch.where(gradient > 0, current.x.values < bounds[1], current.x.values > bounds[0])
        if norm == math.inf:
            direction, factor = gradient.sign(), x.broadcast(length)
        else:
            direction, factor = gradient, x.broadcast(safe_ratio(length, x.norms(gradient)))
        delta = projected(direction * factor if delta is None else delta.addcmul_(direction, factor))
        current = start.shifted(delta)
        yield current


def ascent_direction(at: ForwardPass, objective: Objective) -> Tensor:
    """Return the objective's gradient in the input, up to a positive factor for each example."""
    return at.input_gradient(_direction_at_scores(at, objective))


def _direction_at_scores(at: ForwardPass, objective: Objective) -> Tensor:
    """Rescale the gradient in the scores, since a well-fitted example's is so small that its square underflows."""
    scores = at.scores.detach().requires_grad_()
    (upstream,) = torch.autograd.grad(objective(scores).sum(), scores)
    return safe_ratio(upstream, upstream.abs().amax(-1, keepdim=True))


def safe_ratio(numerator: Tensor, denominator: Tensor) -> Tensor:
    """Divide, but give zero where the denominator is zero."""
    return torch.where(denominator > torch.finfo(denominator.dtype).tiny, numerator / denominator, 0)
