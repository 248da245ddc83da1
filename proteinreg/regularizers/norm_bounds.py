"""Measuring a trained network's RKHS norm and margins, for each run of a stack (sections 3.1 and 4.2)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from proteinreg.regularizers.examples import ForwardPass
from proteinreg.regularizers.lower_bounds import adversarial_penalty
from proteinreg.regularizers.spectral import exact_penalty


def lower_bound(at: ForwardPass) -> Tensor:
    """Equation 4: the largest rise of the output that an ascent finds within distance 1. It certifies nothing."""
    return adversarial_penalty(at, at.scores.new_ones(len(at.scores))).detach().sqrt()


@torch.no_grad()
def spectral_product(weights: Sequence[Tensor]) -> Tensor:
    """Multiply the layers' spectral norms. The upper bound of equation 8 grows with this product."""
    return torch.stack([exact_penalty([weight]).double() for weight in weights]).prod(0).sqrt()


def margins(scores: Tensor, labels: Tensor) -> Tensor:
    """Return y f(x) for one output or, for several, the true class's lead over the best other class."""
    if scores.shape[-1] == 1:
        return torch.where(labels > 0, scores[..., 0], -scores[..., 0])
    true = labels[..., None].long()
    return scores.gather(-1, true)[..., 0] - scores.scatter(-1, true, -torch.inf).amax(-1)
