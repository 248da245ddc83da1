"""Soft-margin support vector machines on sequence kernels."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from sklearn.svm import SVC

from proteinreg.benchmark.methods import kernels
from proteinreg.benchmark.runs import Outcome, Run

# Runs arrive a task at a time, and most differ only in C.
_spectrum = lru_cache(8)(kernels.spectrum)
_mismatch = lru_cache(8)(kernels.mismatch)
_composition = lru_cache(8)(kernels.composition)
_alignment_features = lru_cache(8)(kernels.alignment_features)


def kernel_matrix(run: Run) -> np.ndarray:
    """Return the run's kernel, with a row for each training and test sequence and a column for each training one."""
    data = (*run.task.train_sequences, *run.task.test_sequences), len(run.task.train_sequences)
    settings = run.settings
    match run.method:
        case "svm_linear":
            return _composition(*data, settings["k"])
        case "svm_poly":
            return kernels.polynomial(_composition(*data, settings["k"]), settings["degree"])
        case "svm_rbf":
            return kernels.gaussian(_composition(*data, settings["k"]), settings["gamma"])
        case "svm_spectrum":
            return _spectrum(*data, settings["k"])
        case "svm_mismatch":
            return _mismatch(*data, settings["k"])
    return kernels.alignment(_alignment_features(*data), settings["gamma"])


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Fit each run's SVM and score its task's test sequences. It needs neither `cache` nor `device`."""
    return [_fit_and_score(run) for run in runs]


def _fit_and_score(run: Run) -> Outcome:
    labels = run.task.train_labels
    train, test = np.split(kernel_matrix(run), [len(labels)])
    machine = SVC(C=run.settings["C"], kernel="precomputed").fit(train, labels)
    support, weights = machine.support_, machine.dual_coef_[0]
    squared_norm = weights @ train[np.ix_(support, support)] @ weights
    details = {
        "support_vectors": sorted(support.tolist()),
        "inside_margin": int(np.isclose(abs(weights), run.settings["C"]).sum()),
        "margin": float(squared_norm**-0.5) if squared_norm > 0 else None,
    }
    return Outcome(machine.decision_function(test), details=details)
