"""Paired t-tests over tasks, with intervals and Holm's adjustment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

_RESAMPLES = 10_000


class PairedTest(NamedTuple):
    tasks: int
    wins: int
    losses: int
    difference: float
    ci_low: float
    ci_high: float
    group_ci_low: float
    group_ci_high: float
    t: float
    p: float


def paired_test(differences: np.ndarray, groups: Sequence[str]) -> PairedTest:
    """Two-sided, with a 95% t interval, and a 95% bootstrap interval that resamples whole groups of tasks."""
    mean = float(differences.mean())
    if len(differences) < 2:
        low = high = t = p = np.nan
    elif np.ptp(differences) < 1e-12:
        # Without variance there is no t statistic.
        low, high, t, p = mean, mean, np.nan, np.nan if mean else 1.0
    else:
        result = stats.ttest_1samp(differences, 0)
        (low, high), t, p = result.confidence_interval(), result.statistic, result.pvalue
    counts = len(differences), int((differences > 0).sum()), int((differences < 0).sum())
    return PairedTest(*counts, mean, low, high, *_group_interval(differences, groups), t, p)


def _group_interval(differences: np.ndarray, groups: Sequence[str]) -> tuple[float, float]:
    _, members = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(members, differences), np.bincount(members)
    if len(sizes) < 2:
        return np.nan, np.nan
    drawn = np.random.default_rng(0).integers(len(sizes), size=(_RESAMPLES, len(sizes)))
    low, high = np.quantile(sums[drawn].sum(1) / sizes[drawn].sum(1), [0.025, 0.975])
    return low, high


def holm(p: np.ndarray) -> np.ndarray:
    """Adjusted p-values. A missing one stays missing, and is not counted as a test."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
