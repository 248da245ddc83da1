"""Runs of a regularized head on ESM-2's features, with the alignment of those features as further evidence."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from proteinreg.benchmark.methods.outcomes import outcomes_of, scores_in_batches, with_parameters
from proteinreg.benchmark.runs import RESULTS_REVISION, Outcome, Run
from proteinreg.config.methods import parts_of
from proteinreg.embedding.language_model import Embedder
from proteinreg.embedding.model_files import model_revision
from proteinreg.embedding.whitening import STRIDE, Whitening, coarse
from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import digest
from proteinreg.networks.head import Head, as_examples
from proteinreg.proteins.tasks import Task
from proteinreg.search.feature_alignment import References, evidence_weights
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.settings import HeadSettings

# Copies of the input and of the hidden layer that are alive at the peak of the costliest step.
_COPIES = 10


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Train and score runs that differ only in task, seed and strengths."""
    settings, where = HeadSettings.from_settings(runs[0].settings), torch.device(device)
    rows = [_whitened(run.task, settings, cache)[1] for run in runs]
    labels = torch.from_numpy(np.stack([run.task.train_labels for run in runs])).to(where)
    count, keys = labels.shape[1], [run.random_key for run in runs]
    network = Head(rows[0][0].shape[1], settings.units, keys).to(where)
    x = as_examples([sequences[:count] for sequences in rows], where)
    trainer = Trainer(network, parts_of(runs[0].method), [run.settings for run in runs], settings)
    fitted = trainer.fit(TrainingSet(x, labels, lambda examples, _: examples), torch.tensor(keys, device=where))
    scores = []
    for run, logits in zip(
        runs, scores_in_batches(lambda batch: network(as_examples(batch, where)), rows), strict=True
    ):
        combined = rescaled(logits, run.task.train_labels)
        if settings.alignment_weight:
            combined += settings.alignment_weight * _alignment_evidence(run.task, settings, cache)
        scores.append(combined[count:])
    return with_parameters(outcomes_of(network, fitted, scores, [(x, labels)]), runs, network)


def bytes_per_run(run: Run) -> int:
    positions = len(run.task.train_sequences) * max(map(len, run.task.train_sequences + run.task.test_sequences))
    return 4 * _COPIES * (positions // STRIDE + 1) * int(run.settings["components"] + run.settings["units"])


def rescaled(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The training set, whose scores come first, has its negatives at 0 and its positives at 1 on average."""
    low, high = (scores[: len(labels)][labels == label].mean() for label in (0, 1))
    return np.asarray((scores - low) / max(high - low, 1e-6))


def training_rows(task: Task, settings: HeadSettings, cache: Path) -> tuple[Whitening, list[np.ndarray]]:
    whitening, rows = _whitened(task, settings, cache)
    return whitening, rows[: len(task.train_labels)]


def _whitened(task: Task, settings: HeadSettings, cache: Path) -> tuple[Whitening, list[np.ndarray]]:
    """The training sequences, then the test sequences. Only the former decide the whitening."""
    sequences = (*task.train_sequences, *task.test_sequences)
    counts = len(task.train_positives), len(task.train_sequences)
    return _whitened_sequences(sequences, *counts, settings.model, settings.layer, settings.components, cache)


@lru_cache(maxsize=1)
def _whitened_sequences(
    sequences: tuple[str, ...], positives: int, train: int, model: str, layer: int, components: int, cache: Path
) -> tuple[Whitening, list[np.ndarray]]:
    embedder = Embedder(model, cache, torch.device("cpu"))
    training = [coarse(embedder.residues(sequence, layer)) for sequence in sequences[:train]]
    whitening = Whitening.fit(training[:positives], training[positives:], components)
    tested = (coarse(embedder.residues(sequence, layer)) for sequence in sequences[train:])
    return whitening, [whitening(rows) for rows in chain(training, tested)]


def _alignment_evidence(task: Task, settings: HeadSettings, cache: Path) -> np.ndarray:
    """It costs more than training a head, and all heads on a task share it."""
    stored, labels = ArrayCache(cache / "alignments"), task.train_labels
    key = digest(
        RESULTS_REVISION, task.fingerprint, model_revision(settings.model), settings.layer, settings.components
    )
    if (entry := stored.get(key)) is None:
        _, rows = _whitened(task, settings, cache)
        references = References(rows[: len(labels)])
        scores = np.stack([references.scores(references.cosines(sequence)) for sequence in rows])
        entry = {"evidence": rescaled(scores @ evidence_weights(scores[: len(labels)], labels), labels)}
        stored.put(key, entry)
    return entry["evidence"]
