"""Projected gradient attacks. What an attack fails to find may still exist, so robust accuracy is an upper bound."""

import torch
from torch import Tensor

from proteinreg.regularizers.ascent import Objective, ascent_direction, ascent_path
from proteinreg.regularizers.examples import ForwardPass
from proteinreg.regularizers.losses import default_loss
from proteinreg.regularizers.norm_bounds import margins
from proteinreg.runtime.randomness import derive

# The path is this many times epsilon, so that it can cross the ball and still move along its edge.
_REACH = 2.5


def attacked_margins(
    at: ForwardPass,
    labels: Tensor,
    keys: Tensor,
    epsilon: float,
    *,
    norm: float,
    steps: int,
    restarts: int,
    bounds: tuple[float, float] | None = (0, 1),
) -> Tensor:
    """Attack each example, and return its lowest margin at any step.

    The first ascent starts at the example and follows the loss. Restarts begin at random, and follow the margin and
    the loss in turn: the margin's gradient does not fade when a network is very sure.
    """
    objectives: list[Objective] = [
        lambda scores: default_loss(scores.double(), labels),
        lambda scores: -margins(scores, labels),
    ]
    worst, radius = margins(at.scores.detach(), labels), at.scores.new_full((len(labels),), epsilon)
    for attempt in range(1 + restarts):
        start = derive(keys, attempt) if attempt else None
        objective = objectives[attempt % 2]
        for moved in ascent_path(
            at, objective, radius, norm=norm, steps=steps, keys=start, reach=_REACH, bounds=bounds
        ):
            worst = torch.minimum(worst, margins(moved.scores.detach(), labels))
    return worst


def vanished(at: ForwardPass, labels: Tensor) -> Tensor:
    """Mark the examples that are classified rightly but give the attack no gradient to follow."""
    gradient = ascent_direction(at, lambda scores: default_loss(scores.double(), labels))
    return (margins(at.scores, labels) > 0) & ~(at.x.norms(gradient) > 0)
