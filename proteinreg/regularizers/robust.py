"""Robust optimization (equation 6), its first-order approximation, and virtual adversarial training."""

import torch
from torch import Tensor

from proteinreg.regularizers.ascent import STEPS, ascend, ascent_direction, safe_ratio
from proteinreg.regularizers.examples import ForwardPass
from proteinreg.regularizers.losses import Loss, default_loss, divergence

# The authors probe at 1e-6, which float32 inputs near 1 round away.
_VAT_PROBE = 1e-2


def pgd(
    at: ForwardPass,
    labels: Tensor,
    epsilon: Tensor,
    *,
    norm: float = 2,
    steps: int = STEPS,
    loss: Loss = default_loss,
    keys: Tensor | None = None,
) -> ForwardPass:
    """Equations 6 and 17, the inner maximization: return the model at the examples reached by ascending the loss."""
    monotone = loss is default_loss
    return ascend(
        at, lambda scores: loss(scores, labels), epsilon, norm=norm, steps=steps, keys=keys, monotone=monotone
    )


def loss_gradient_penalty(at: ForwardPass, labels: Tensor, *, norm: float = 2, loss: Loss = default_loss) -> Tensor:
    """Average the squared l2 norm, or the l1 norm, of each example's loss gradient in the input."""
    (upstream,) = torch.autograd.grad(loss(at.scores, labels).sum(), at.scores, create_graph=True)
    gradient = at.input_gradient(upstream, differentiable=True)
    return (at.x.norms(gradient).square() if norm == 2 else at.x.norms(gradient, 1)).mean(1)


def virtual_adversarial_penalty(at: ForwardPass, epsilon: Tensor, keys: Tensor) -> Tensor:
    """Miyato et al. (2018): the divergence at distance epsilon, along the direction from one power iteration."""
    x, reference = at.x, at.scores.detach()

    def moved(direction: Tensor, length: Tensor) -> ForwardPass:
        return at.shifted(direction * x.broadcast(safe_ratio(length[:, None], x.norms(direction))))

    probe = moved(x.restrict(x.uniform(keys) - 0.5), torch.full_like(epsilon, _VAT_PROBE))
    direction = ascent_direction(probe, lambda scores: divergence(reference.double(), scores.double()))
    return divergence(reference, moved(direction, epsilon).scores).mean(1)
