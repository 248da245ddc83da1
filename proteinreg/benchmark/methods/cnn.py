"""Runs of the paper's protein network."""

from collections.abc import Sequence
from pathlib import Path

import torch

from proteinreg.benchmark.methods.outcomes import outcomes_of, scores_in_batches, with_parameters
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.networks.encoding import as_letters, one_hot
from proteinreg.training.protein_networks import Stack

# At its peak, the costliest step holds this many floats for each residue and channel, and for each residue's input.
_FLOATS_PER_CHANNEL, _INPUT_FLOATS = 22, 200


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Train and score the runs: on the packed kernels on a CPU, and on the dense back end on a GPU."""
    return train_stack(runs, torch.device(device), packed=device == "cpu")


def train_stack(runs: Sequence[Run], device: torch.device, *, packed: bool) -> list[Outcome]:
    """Train and score runs that differ only in task, seed and strengths."""
    sequences = [run.task.train_sequences for run in runs]
    network, batch, fitted = stack_of(runs, device).train_cnn(sequences, packed=packed, augment=runs[0].augment)
    tests = [run.task.test_sequences for run in runs]
    scores = scores_in_batches(lambda batch: network(one_hot(as_letters(batch, device, packed=packed))), tests)
    return with_parameters(outcomes_of(network, fitted, scores, [batch]), runs, network)


def stack_of(runs: Sequence[Run], device: torch.device) -> Stack:
    """Describe runs of one method for training together."""
    labels, settings = [run.task.train_labels for run in runs], [run.settings for run in runs]
    return Stack(runs[0].method, labels, settings, [run.random_key for run in runs], device)


def bytes_per_run(run: Run) -> int:
    """Estimate the most memory that a run needs on the dense back end."""
    # Test sequences come sorted by family, so a batch of them can be longer than the training set.
    positions = 1.2 * sum(len(sequence) + 10 for sequence in run.task.train_sequences)
    return int(4 * positions * (_FLOATS_PER_CHANNEL * run.settings["channels"] + _INPUT_FLOATS))
