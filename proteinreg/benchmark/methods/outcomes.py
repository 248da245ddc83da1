"""Turning a trained stack of networks into an outcome for each run."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.networks.stacked import StackedNetwork
from proteinreg.regularizers import norm_bounds
from proteinreg.regularizers.examples import Examples, ForwardPass

_BATCH = 100


@torch.no_grad()
def scores_in_batches(score: Callable[[list[list[Any]]], Tensor], runs: Sequence[Sequence[Any]]) -> list[np.ndarray]:
    """Return each run's logits for its own examples, of which runs may have different numbers."""
    batches = []
    for start in range(0, longest := max(map(len, runs)), _BATCH):
        # Runs with fewer examples go round again, to keep the stack rectangular.
        batches.append(score([[run[i % len(run)] for i in range(start, min(start + _BATCH, longest))] for run in runs]))
    return [row[: len(run)] for row, run in zip(torch.cat(batches, 1)[..., 0].cpu().numpy(), runs, strict=True)]


def outcomes_of(
    network: StackedNetwork,
    fitted: tuple[Tensor, Tensor],
    scores: Sequence[np.ndarray],
    training_batches: Iterable[tuple[Examples, Tensor]],
) -> list[Outcome]:
    """Make each run's outcome from what `Trainer.fit` returned, with norms and margins on `training_batches`."""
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


def with_parameters(outcomes: list[Outcome], runs: Sequence[Run], network: StackedNetwork) -> list[Outcome]:
    """Add its weights to each outcome on a test task, for `keep_models`. Tuning has too many runs for that."""
    for index, (run, outcome) in enumerate(zip(runs, outcomes, strict=True)):
        if run.task.role == "test":
            outcome.parameters = network.arrays(index)
    return outcomes
