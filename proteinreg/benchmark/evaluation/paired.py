"""Paired t-tests over tasks, with intervals and Holm's adjustment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats


class PairedTest(NamedTuple):
    """How one method differs from another, over the same tasks."""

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
    """Two-sided, with a 95% t interval, and one that allows for tasks of a group being alike."""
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
    group_low, group_high = _group_interval(differences, groups)
    # Related tasks hold no more evidence than independent ones, so a narrower interval would be an accident.
    return PairedTest(*counts, mean, low, high, np.minimum(low, group_low), np.maximum(high, group_high), t, p)


def _group_interval(differences: np.ndarray, groups: Sequence[str]) -> tuple[float, float]:
    """A t interval on the jackknife's standard error, which leaves out one group at a time.

    Few or unequal groups get few degrees of freedom, after Bell and McCaffrey (2002). These are the degrees of freedom
    for the worst case, in which the tasks of a group are copies of one another.
    """
    _, members = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(members, differences), np.bincount(members)
    count, total = len(sizes), len(differences)
    if count < 2:
        return np.nan, np.nan
    mean = differences.mean()
    without_each = (sums.sum() - sums) / (total - sizes)
    error = np.sqrt((count - 1) / count * np.square(without_each - mean).sum())
    # How each of those deviations depends on each group's mean.
    weights = (np.eye(count) - sizes / total) * (sizes / (total - sizes))[:, None]
    covariance = weights @ weights.T
    freedom = np.trace(covariance) ** 2 / np.square(covariance).sum()
    margin = stats.t.ppf(0.975, freedom) * error
    return mean - margin, mean + margin


def holm(p: np.ndarray) -> np.ndarray:
    """Adjusted p-values. A missing one stays missing, and is not counted as a test."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
