"""Describing a trained stack as one outcome a run."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from proteinreg.models.stacked import StackedNetwork
from proteinreg.regularizers import norm_bounds
from proteinreg.regularizers.examples import Examples, ForwardPass
from proteinreg.runs import Outcome


def outcomes_of(
    network: StackedNetwork,
    fitted: tuple[Tensor, Tensor],
    scores: Sequence[np.ndarray],
    training_batches: Iterable[tuple[Examples, Tensor]],
) -> list[Outcome]:
    """`fitted` is what `Trainer.fit` gave. Norm bounds and margins are measured on the labelled `training_batches`."""
    lower, margins = [], []
    for x, labels in training_batches:
        at = ForwardPass(network, x)
        lower.append(norm_bounds.lower_bound(at))
        margins.append(norm_bounds.margins(at.scores.detach(), labels))
    bounds = torch.stack([torch.stack(lower).amax(0).double(), norm_bounds.spectral_product(network.weights)], 1)
    curves, diverged = fitted
    columns = scores, diverged.tolist(), curves.cpu().numpy(), torch.cat(margins, 1).cpu().numpy(), bounds.tolist()
    return [
        Outcome(
            run_scores,
            failed,
            {"loss": loss, "penalty": penalty, "margins": run_margins},
            {} if failed else {"lower_bound": low, "spectral_product": product},
        )
        for run_scores, failed, (loss, penalty), run_margins, (low, product) in zip(*columns, strict=True)
    ]
