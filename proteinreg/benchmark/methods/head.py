"""Runs of the ESM-2 classifier, whose head is regularized."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from proteinreg.benchmark.methods.cnn import stack_of
from proteinreg.benchmark.methods.outcomes import outcomes_of, with_parameters
from proteinreg.benchmark.runs import RESULTS_REVISION, Outcome, Run
from proteinreg.detector.windows.classifier import Classifier, mixture
from proteinreg.embedding.model_files import model_revision
from proteinreg.embedding.store import Embeddings, Layer
from proteinreg.embedding.whitening import STRIDE, Whitening, pooled
from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import digest
from proteinreg.scop.tasks import Task
from proteinreg.training.settings import HeadSettings

# At its peak, the costliest step holds this many copies of the input and of the hidden layer.
_COPIES = 10


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Train and score runs that differ only in task, seed and strengths."""
    settings = HeadSettings.from_settings(runs[0].settings)
    rows = [_whitened(run.task, settings, cache)[1] for run in runs]
    count = len(runs[0].task.train_labels)
    network, batch, fitted = stack_of(runs, torch.device(device)).train_head([sequences[:count] for sequences in rows])
    scores = [_test_scores(run.task, network.arrays(i), rows[i], settings, cache) for i, run in enumerate(runs)]
    return with_parameters(outcomes_of(network, fitted, scores, [batch]), runs, network)


def bytes_per_run(run: Run) -> int:
    """Estimate the most memory that a run adds to its stack."""
    positions = len(run.task.train_sequences) * max(map(len, run.task.train_sequences + run.task.test_sequences))
    return 4 * _COPIES * (positions // STRIDE + 1) * int(run.settings["components"] + run.settings["units"])


def training_rows(task: Task, settings: HeadSettings, cache: Path) -> tuple[Whitening, list[np.ndarray]]:
    """Return a task's whitening, and the whitened rows of its training sequences."""
    whitening, rows = _whitened(task, settings, cache)
    return whitening, rows[: len(task.train_labels)]


def _whitened(task: Task, settings: HeadSettings, cache: Path) -> tuple[Whitening, list[np.ndarray]]:
    """Whiten the training sequences and then the test sequences. Only the former decide the whitening."""
    sequences = (*task.train_sequences, *task.test_sequences)
    counts = len(task.train_positives), len(task.train_sequences)
    return _whitened_sequences(sequences, *counts, settings.model, settings.layer, settings.components, cache)


@lru_cache(maxsize=1)
def _whitened_sequences(
    sequences: tuple[str, ...], positives: int, train: int, model: str, layer: int, components: int, cache: Path
) -> tuple[Whitening, list[np.ndarray]]:
    store, source = Embeddings(torch.device("cpu"), cache, stride=1), Layer.of(model, layer)
    training = [pooled(store.rows(sequence, source)) for sequence in sequences[:train]]
    whitening = Whitening.fit(training[:positives], training[positives:], components)
    tested = (pooled(store.rows(sequence, source)) for sequence in sequences[train:])
    return whitening, [whitening(rows) for rows in chain(training, tested)]


def _test_scores(
    task: Task, head: dict[str, np.ndarray], rows: list[np.ndarray], settings: HeadSettings, cache: Path
) -> np.ndarray:
    """Score the test sequences, on a scale where the training negatives' mean is 0."""
    labels, count = task.train_labels, len(task.train_labels)
    classifier = Classifier(head, references=rows[:count])
    evidence = np.zeros((len(rows), 1 + count), np.float32)
    evidence[:, 0] = np.concatenate([classifier.logits(sequence) for sequence in rows])
    if settings.alignment_weight:
        # Aligning costs more than training a head, so all heads on a task share the result.
        stored = ArrayCache(cache / "alignments")
        revision = model_revision(settings.model)
        key = digest("by reference", RESULTS_REVISION, task.fingerprint, revision, settings.layer, settings.components)
        if (entry := stored.get(key)) is None:
            entry = {"scores": np.concatenate([classifier.alignments(sequence) for sequence in rows])}
            stored.put(key, entry)
        evidence[:, 1:] = entry["scores"]
    scores = evidence @ mixture(evidence[:count], labels, settings.alignment_weight)
    return np.asarray(scores[count:] - scores[:count][labels == 0].mean())
