"""Ranking metrics. Tied scores count half: the curve crosses a tie on the diagonal."""

import numpy as np

FALSE_POSITIVES = 50
LOWER_IS_BETTER = ("mmd",)


def roc_counts(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the false and the true positives at each distinct threshold, from none of them to all."""
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    true = np.cumsum(labels[order] > 0)[ends]
    return np.append(0, ends + 1 - true), np.append(0, true)


def ranking_metrics(labels: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Measure a ranking.

    Args:
        labels: Above zero for a positive. Both classes must occur.
        scores: Higher for a likelier positive.

    Returns:
        `auroc50`, the area under the ROC curve up to 50 false positives; `pauc50`, the same up to half the negatives;
        `auroc`; and `auprc`, the average precision. A perfect ranking has 1 for each.
    """
    false, true = roc_counts(labels, scores)
    return {
        "auroc50": _area(false, true, min(FALSE_POSITIVES, false[-1])),
        "pauc50": _area(false, true, false[-1] / 2),
        "auroc": _area(false, true, false[-1]),
        "auprc": float(np.diff(true) @ (true[1:] / (true + false)[1:]) / true[-1]),
    }


def tuning_score(metrics: dict[str, float]) -> float:
    """Return the first metric, with the sign that makes higher better."""
    name, value = next(iter(metrics.items()))
    return -value if name in LOWER_IS_BETTER else value


def _area(false: np.ndarray, true: np.ndarray, limit: float) -> float:
    """Return the area up to `limit` false positives, as a share of a perfect ranking's."""
    widths = np.diff(np.minimum(false, limit))
    rises = np.diff(true) * widths / np.maximum(np.diff(false), 1)
    return float(widths @ (true[:-1] + rises / 2) / (limit * true[-1]))
