"""What a benchmark's tables show, in sentences."""

import math
from collections.abc import Container, Mapping
from typing import Any

import pandas as pd

from proteinreg.benchmark.config.methods import kind_of
from proteinreg.benchmark.evaluation.paired import paired_test
from proteinreg.metrics import LOWER_IS_BETTER

_LEVEL = 0.05
_MOST_NAMED = 4


def findings(
    summary: pd.DataFrame,
    tests: pd.DataFrame,
    by_task: pd.DataFrame,
    groups: list[str],
    own_rivals: Container[str] = (),
) -> list[str]:
    """`by_task` has a row for each test task, whose group is in `groups`, and a column for each (method, augment).

    `own_rivals` are the user's methods that are no regularizer of the paper's network.
    """
    sentences = [_leader(summary), _regularizers(summary, tests, own_rivals), _rivals(summary, tests, own_rivals)]
    return [sentence for sentence in [*sentences, _augmentation(by_task, groups)] if sentence]


def main_finding(summary: pd.DataFrame, tests: pd.DataFrame, own_rivals: Container[str] = ()) -> str:
    """How the regularizers did against weight decay or, if that was not tested, which method leads."""
    return _regularizers(summary, tests, own_rivals) or _leader(summary)


def own_rivals_in(config: Mapping[str, Any]) -> list[str]:
    """The user's networks and scorers, from a config's description."""
    own = config.get("own_methods", {})
    return [name for name in own if not own[name]["regularizer"] and not own[name]["projection"]]


def _metric(summary: pd.DataFrame) -> tuple[str, int]:
    """The main metric, and the sign of an improvement in it."""
    metric = summary.columns[4]
    return metric, -1 if metric in LOWER_IS_BETTER else 1


def _leader(summary: pd.DataFrame) -> str:
    metric, sign = _metric(summary)
    best = max(summary.to_dict("records"), key=lambda row: sign * row[metric])
    score = f"{metric} of {best[metric]:.3f}"
    if best["tasks"] == 1:
        score = f"an {score} on the one test task, which is too few for a comparison"
    else:
        score = f"a mean {score} on {best['tasks']} test tasks"
    return f"{_name(best)} {'scored best, with' if len(summary) > 1 else 'has'} {score}."


def _against_weight_decay(summary: pd.DataFrame, tests: pd.DataFrame) -> list[dict[Any, Any]]:
    """The best first. `gain` is the difference, with the sign that makes higher better."""
    rows = tests[(tests.comparison == "weight_decay") & (tests.tasks > 1)]
    return (
        rows.assign(gain=_metric(summary)[1] * rows.difference).sort_values("gain", ascending=False).to_dict("records")
    )


def _is_rival(method: str, own_rivals: Container[str]) -> bool:
    return kind_of(method) != "cnn" or any(name in own_rivals for name in method.split("+"))


def _regularizers(summary: pd.DataFrame, tests: pd.DataFrame, own_rivals: Container[str]) -> str:
    rows = _against_weight_decay(summary, tests)
    rows = [row for row in rows if row["method"] != "none" and not _is_rival(row["method"], own_rivals)]
    if not rows:
        return ""
    winners = [row for row in rows if row["gain"] > 0 and row["p_holm"] < _LEVEL]
    best = (winners or rows)[0]
    size = (
        f"{best['difference']:+.3f} in {_metric(summary)[0]} {_interval(best['group_ci_low'], best['group_ci_high'])}"
    )
    tasks = f"On {best['tasks']} test tasks"
    if len(rows) == 1:
        verdict = "beat" if winners else "lost to" if best["p_holm"] < _LEVEL else "did not measurably differ from"
        return f"{tasks}, {_name(best)} {verdict} weight decay: {size}."
    if not winners:
        return f"{tasks}, no regularizer measurably beat weight decay; the best, {_name(best)}, differed by {size}."
    return (
        f"{tasks}, {len(winners)} of {len(rows)} regularized networks beat weight decay after Holm's adjustment, "
        f"and {_name(best)} gained most: {size}."
    )


def _rivals(summary: pd.DataFrame, tests: pd.DataFrame, own_rivals: Container[str]) -> str:
    rows = [row for row in _against_weight_decay(summary, tests) if _is_rival(row["method"], own_rivals)]
    clauses: list[str] = []
    for verdict, chosen in {
        "beat": [row for row in rows if row["p_holm"] < _LEVEL and row["gain"] > 0],
        "lost to": [row for row in rows if row["p_holm"] < _LEVEL and row["gain"] < 0],
        "did not measurably differ from": [row for row in rows if not row["p_holm"] < _LEVEL],
    }.items():
        if chosen:
            clauses.append(f"{_names(chosen)} {verdict} {'it' if clauses else 'the network with weight decay'}")
    return f"Of the other kinds of method, {'; '.join(clauses)}." if clauses else ""


def _augmentation(by_task: pd.DataFrame, groups: list[str]) -> str:
    methods = [method for method, augment in map(tuple, by_task.columns) if augment and (method, False) in by_task]
    if not methods or len(by_task) < 2:
        return ""
    differences = sum(by_task[method, True] - by_task[method, False] for method in methods) / len(methods)
    test = paired_test(pd.Series(differences).to_numpy(), groups)
    size = f"{test.difference:+.3f} {_interval(test.group_ci_low, test.group_ci_high)}"
    where = methods[0] if len(methods) == 1 else f"the {len(methods)} methods that ran both ways"
    if test.group_ci_low > 0 or test.group_ci_high < 0:
        return f"Augmentation {'raised' if test.difference > 0 else 'lowered'} the scores of {where}: {size}."
    return f"Augmentation had no measurable effect on {where}: {size}."


def _interval(low: float, high: float) -> str:
    if math.isnan(low):
        return "(with no interval, since the tasks are all related)"
    return f"(95% interval {low:+.3f} to {high:+.3f})"


def _name(row: dict[Any, Any]) -> str:
    return f"{row['method']} with augmentation" if row["augment"] else str(row["method"])


def _names(rows: list[dict[Any, Any]]) -> str:
    names = [_name(row) for row in rows]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
