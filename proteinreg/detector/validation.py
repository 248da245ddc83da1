"""Estimating how well a detector finds members unlike those it was trained on."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from proteinreg.detector.background import Background
from proteinreg.detector.calibration import Calibration
from proteinreg.detector.family import Family
from proteinreg.detector.recipe import Recipe
from proteinreg.embedding.store import RowSource
from proteinreg.metrics import ranking_metrics

log = logging.getLogger(__name__)

_FOLDS, _DECOYS = 3, 400
# Members this similar stay in one fold. If that leaves one group, the next is tried. Each has its rough identity.
_SIMILARITIES = {0.3: 40, 0.55: 60, 0.78: 80, 0.95: 95}
_FEWEST_MEMBERS, _FEWEST_GROUPS = 5, 3


def cross_validate(
    family: Family, recipe: Recipe, background: Background, source: RowSource, each: Callable[..., Any]
) -> dict[str, Any] | None:
    """The network's auROC50 on held-out members, with similar members kept in one fold.

    `each` is a `map`, which may run the folds at once.

    Returns:
        The estimate and how it was made, or None if the members are too alike to be parted.
    """
    _warn_if_weak(family)
    similarity = next((value for value in _SIMILARITIES if family.groups(value).max() > 0), None)
    if similarity is None:
        log.info("There is no cross-validated estimate: it needs two members that differ.")
        return None
    # Against whole proteins alone, a member would stand out merely as a cut-out domain.
    decoys = background.calibration[: _DECOYS // 2] + background.fragments[: _DECOYS // 2]
    groups = family.groups(similarity)
    folds = np.full(len(groups), -1)
    for group in np.argsort(-np.bincount(groups), kind="stable"):
        folds[groups == group] = np.bincount(folds[folds >= 0], minlength=_FOLDS).argmin()

    def held_out(fold: int) -> float:
        kept = [family.members[i] for i in np.flatnonzero(folds != fold)]
        tested = [family.members[i] for i in np.flatnonzero(folds == fold)]
        scorer = recipe.fit(Family(kept), background.negatives, source)
        best, lengths = scorer.best(decoys + tested, source), np.array([len(p) for p in decoys + tested])
        calibration = Calibration.fit(best[: len(decoys)], lengths[: len(decoys)], scorer.window)
        log_p = [calibration.log_expected(*pair, scorer.window)[0] for pair in zip(best, lengths, strict=True)]
        labels = np.repeat([0, 1], [len(decoys), len(tested)])
        return ranking_metrics(labels, -np.array(log_p))["auroc50"] * len(tested)

    count, identity = int(folds.max()) + 1, _SIMILARITIES[similarity]
    auroc50 = sum(each(held_out, range(count))) / len(folds)
    log.info(
        "Cross-validated auROC50: %.3f against %d background proteins and fragments (%d folds; members above about "
        "%d%% identity share a fold).",
        *(auroc50, len(decoys), count, identity),
    )
    return {"auroc50": round(auroc50, 4), "decoys": len(decoys), "folds": count, "identity": identity}


def _warn_if_weak(family: Family) -> None:
    advice = "Add distant members, or give a --database to search for more."
    if len(family.members) < _FEWEST_MEMBERS:
        log.warning("warning: a family of %d is too small to trust the estimate. %s", len(family.members), advice)
    elif family.groups(min(_SIMILARITIES)).max() + 1 < _FEWEST_GROUPS:
        log.warning("warning: the family is too uniform for the estimate to speak of remote homologs. %s", advice)
