"""How far beyond a family's members its network reaches, and whether they are one family at all."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from proteinreg.detector.family import Family
from proteinreg.errors import some_of
from proteinreg.metrics import ranking_metrics
from proteinreg.search.statistics.evalues import evalue_of

log = logging.getLogger(__name__)

_FOLDS = 3
# Members this similar stay in one fold. If that leaves one group, the next similarity is tried. Each maps to the
# percent identity that it roughly means.
_SIMILARITIES = {0.3: 40, 0.55: 60, 0.78: 80, 0.95: 95}
_FEWEST_MEMBERS, _FEWEST_GROUPS = 5, 3
PROTEOME, FOUND_AT = 4_000, 1

# It takes a mask of the members to train on, and gives the log p-values of the others and of unrelated proteins.
HeldOut = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def cross_validate(family: Family, held_out: HeldOut, each: Callable[..., Any]) -> dict[str, Any] | None:
    """Estimate the network's E-values for held-out members, with similar members kept in one fold.

    `each` is a `map`, which may run the folds at once.

    Returns:
        The estimate and how it was made, or None if the members are too alike to be parted.
    """
    _warn_if_weak(family)
    similarity = next((value for value in _SIMILARITIES if family.groups(value).max() > 0), None)
    if similarity is None:
        return None
    groups = family.groups(similarity)
    folds = np.full(len(groups), -1)
    for group in np.argsort(-np.bincount(groups), kind="stable"):
        folds[groups == group] = np.bincount(folds[folds >= 0], minlength=_FOLDS).argmin()
    results = list(each(held_out, [folds != fold for fold in range(folds.max() + 1)]))
    evalues = [evalue_of(log_p, PROTEOME) for tested, _ in results for log_p in tested.tolist()]
    return {
        "members": len(evalues),
        "found": sum(evalue <= FOUND_AT for evalue in evalues),
        "median_evalue": float(f"{np.median(evalues):.2g}"),
        "worst_evalue": float(f"{max(evalues):.2g}"),
        "auroc50": round(math.fsum(_auroc50(*result) * len(result[0]) for result in results) / len(evalues), 4),
        "decoys": len(results[0][1]),
        "folds": len(results),
        "identity": _SIMILARITIES[similarity],
    }


def estimate_in_words(estimate: dict[str, Any] | None) -> str:
    """Put an estimate in a sentence, for the terminal, the page and `info`. An older model's has only the auROC50."""
    if estimate is None:
        return "There is no cross-validated estimate: it needs two members that differ."
    if "found" not in estimate:
        return f"Cross-validated auROC50: {estimate['auroc50']:.3f}."
    return (
        f"Held out with their relatives above about {estimate['identity']}% identity, {estimate['found']} of "
        f"{estimate['members']} members reach E <= {FOUND_AT} among {PROTEOME:,} proteins by the network alone "
        f"(median E {estimate['median_evalue']:g}, worst {estimate['worst_evalue']:g})."
    )


def warn_if_several(groups: np.ndarray, names: Sequence[str], fewest: int) -> int:
    """Warn if the members form groups that do not resemble one another, of `fewest` or more each, and count them."""
    sizes = np.bincount(groups)
    others = [group for group in np.argsort(-sizes, kind="stable")[1:] if sizes[group] >= fewest]
    if others:
        apart = [name for name, group in zip(names, groups, strict=True) if group in others]
        log.warning(
            "warning: the members may not be one family: %d of %d do not resemble the largest group (%s). "
            "Train on each family by itself.",
            *(len(apart), len(names), some_of(apart)),
        )
    return 1 + len(others)


def _auroc50(members: np.ndarray, decoys: np.ndarray) -> float:
    labels = np.repeat([1, 0], [len(members), len(decoys)])
    return ranking_metrics(labels, -np.concatenate([members, decoys]))["auroc50"]


def _warn_if_weak(family: Family) -> None:
    advice = "Add distant members, or give a --database to search for more."
    if len(family.members) < _FEWEST_MEMBERS:
        log.warning("warning: a family of %d is too small to trust the estimate. %s", len(family.members), advice)
    elif family.groups(min(_SIMILARITIES)).max() + 1 < _FEWEST_GROUPS:
        log.warning("warning: the family is too uniform for the estimate to speak of remote homologs. %s", advice)
