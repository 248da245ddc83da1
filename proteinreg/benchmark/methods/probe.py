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
from proteinreg.embedding.language_model import Embedder


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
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
    return np.asarray(Embedder(model, cache, torch.device("cpu")).residues(sequence, layer).mean(0, dtype=np.float64))
