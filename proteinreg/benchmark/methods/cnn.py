"""Runs of the paper's protein network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from proteinreg.benchmark.config.methods import parts_of
from proteinreg.benchmark.methods.outcomes import outcomes_of, scores_in_batches, with_parameters
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.networks.encoding import Sequences, as_letters, one_hot, substituted
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.settings import CnnSettings

# Floats alive at the peak of the costliest step, for each position: so many a channel, and so many inputs.
_FLOATS_PER_CHANNEL, _INPUT_FLOATS = 22, 200


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Train and score the runs: on the packed kernels on a CPU, and on the dense back end on a GPU."""
    return train_stack(runs, torch.device(device), packed=device == "cpu")


def train_stack(runs: Sequence[Run], device: torch.device, *, packed: bool) -> list[Outcome]:
    """Train and score runs that differ only in task, seed and strengths."""
    first = runs[0]
    settings = CnnSettings.from_settings(first.settings)
    network = ProteinCNN(settings.channels, [run.random_key for run in runs]).to(device)

    def prepare(letters: Sequences, keys: Tensor) -> Sequences:
        return one_hot(substituted(letters, keys, settings.substitution_rate) if first.augment else letters)

    labels = torch.from_numpy(np.stack([run.task.train_labels for run in runs])).to(device)
    letters = as_letters([run.task.train_sequences for run in runs], device, packed=packed)
    trainer = Trainer(network, parts_of(first.method), [run.settings for run in runs], settings)
    fitted = trainer.fit(
        TrainingSet(letters, labels, prepare), torch.tensor([run.random_key for run in runs], device=device)
    )
    tests = [run.task.test_sequences for run in runs]
    scores = scores_in_batches(lambda batch: network(one_hot(as_letters(batch, device, packed=packed))), tests)
    return with_parameters(outcomes_of(network, fitted, scores, [(one_hot(letters), labels)]), runs, network)


def bytes_per_run(run: Run) -> int:
    """An upper estimate of a run's memory on the dense back end."""
    # Test sequences come sorted by family, so a batch of them can be longer than the training set.
    positions = 1.2 * sum(len(sequence) + 10 for sequence in run.task.train_sequences)
    return int(4 * positions * (_FLOATS_PER_CHANNEL * run.settings["channels"] + _INPUT_FLOATS))
