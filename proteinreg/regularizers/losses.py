"""Losses and divergences with one value for each example.

One output is a logit. A softmax over it would be constant, and would switch off every penalty built on a loss.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

Loss = Callable[[Tensor, Tensor], Tensor]
"""Maps scores (runs, examples, outputs) and labels (runs, examples) to each example's loss."""


def default_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Return the cross-entropy or, for one output, the logistic loss with labels above zero as the positives."""
    if scores.shape[-1] == 1:
        logits = scores[..., 0]
        return -F.logsigmoid(torch.where(labels > 0, logits, -logits))
    return -scores.log_softmax(-1).gather(-1, labels[..., None].long())[..., 0]


def linear_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Equation 12: over a balanced batch, this loss averages to the negatives' mean score less the positives'."""
    return 2 * torch.where(labels > 0, -scores[..., 0], scores[..., 0])


def divergence(reference: Tensor, scores: Tensor) -> Tensor:
    """Return KL(reference || scores), between the distributions that the two predict."""
    if scores.shape[-1] == 1:
        reference, scores = F.pad(reference, (1, 0)), F.pad(scores, (1, 0))
    return F.kl_div(scores.log_softmax(-1), reference.log_softmax(-1), reduction="none", log_target=True).sum(-1)
