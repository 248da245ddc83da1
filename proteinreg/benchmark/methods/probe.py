"""Logistic regression on each sequence's mean ESM-2 features."""

from collections.abc import Sequence
from functools import cache as memoized
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.embedding.store import Embeddings, Layer


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Fit and score each run, on the CPU whatever the device."""
    return [_fit_and_score(run, cache) for run in runs]


def _fit_and_score(run: Run, cache: Path) -> Outcome:
    train, test = (
        np.stack([_mean(sequence, run.settings["model"], run.settings["layer"], cache) for sequence in sequences])
        for sequences in (run.task.train_sequences, run.task.test_sequences)
    )
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=run.settings["C"], max_iter=2000))
    return Outcome(probe.fit(train, run.task.train_labels).decision_function(test))


@memoized
def _mean(sequence: str, model: str, layer: int, cache: Path) -> np.ndarray:
    residues = Embeddings(torch.device("cpu"), cache, stride=1).rows(sequence, Layer.of(model, layer))
    return np.asarray(residues.mean(0, dtype=np.float64))
