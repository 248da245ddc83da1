"""Paired t-tests over tasks, with Holm's adjustment, and errors and intervals that allow for related tasks.

A group is a set of related tasks: for SCOP, those of one superfamily.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats


class PairedTest(NamedTuple):
    """How one method differs from another on the same tasks. `group_ci` allows for groups, and `ci` does not."""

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
    """Test whether the tasks' mean difference is zero. The test is two-sided, and both intervals are of 95%."""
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


def group_error(values: np.ndarray, groups: Sequence[str]) -> float:
    """Return the standard error of the tasks' mean, allowing for groups. It is never below the ordinary one."""
    return max(_jackknife_error(values, groups), stats.sem(values)) if len(set(groups)) > 1 else np.nan


def _jackknife_error(values: np.ndarray, groups: Sequence[str]) -> float:
    """Estimate the standard error of the mean by leaving out one group at a time."""
    _, members = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(members, values), np.bincount(members)
    without_each = (sums.sum() - sums) / (len(values) - sizes)
    return float(np.sqrt((len(sizes) - 1) / len(sizes) * np.square(without_each - values.mean()).sum()))


def _group_interval(differences: np.ndarray, groups: Sequence[str]) -> tuple[float, float]:
    """Return a t interval on the jackknife's standard error.

    Few or unequal groups get few degrees of freedom, after Bell and McCaffrey (2002). These are the degrees of freedom
    for the worst case, in which the tasks of a group are copies of one another.
    """
    _, sizes = np.unique(groups, return_counts=True)
    count, total = len(sizes), len(differences)
    if count < 2:
        return np.nan, np.nan
    # Row i says how the mean without group i, less the whole mean, depends on each group's mean.
    weights = (np.eye(count) - sizes / total) * (sizes / (total - sizes))[:, None]
    covariance = weights @ weights.T
    freedom = np.trace(covariance) ** 2 / np.square(covariance).sum()
    margin = stats.t.ppf(0.975, freedom) * _jackknife_error(differences, groups)
    return differences.mean() - margin, differences.mean() + margin


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust p-values for their number by Holm's method. A missing one stays missing, and is not counted as a test."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
