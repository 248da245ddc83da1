"""What can be measured of a trained network's RKHS norm (sections 3.1 and 4.2). One value a run."""

from collections.abc import Sequence

import torch
from torch import Tensor

from proteinreg.regularizers.examples import ForwardPass
from proteinreg.regularizers.lower_bounds import adversarial_penalty
from proteinreg.regularizers.spectral import exact_penalty


def lower_bound(at: ForwardPass) -> Tensor:
    """Equation 5 at epsilon 1: the steepest rise that an ascent finds. It certifies nothing."""
    return adversarial_penalty(at, at.scores.new_ones(len(at.scores))).detach().sqrt()


@torch.no_grad()
def spectral_product(weights: Sequence[Tensor]) -> Tensor:
    """The product of the layers' spectral norms, which the upper bound of section 2.3 grows with."""
    return torch.stack([exact_penalty([weight]).double() for weight in weights]).prod(0).sqrt()


def margins(scores: Tensor, labels: Tensor) -> Tensor:
    """y f(x) for one output; for several, the true class's lead over the best other."""
    if scores.shape[-1] == 1:
        return torch.where(labels > 0, scores[..., 0], -scores[..., 0])
    true = labels[..., None].long()
    return scores.gather(-1, true)[..., 0] - scores.scatter(-1, true, -torch.inf).amax(-1)
