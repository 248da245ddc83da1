"""From the table of scores to the summary and the paired tests."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from proteinreg.benchmark.config.methods import HEAD_PREFIX, kind_of
from proteinreg.benchmark.evaluation.paired import PairedTest, holm, paired_test
from proteinreg.benchmark.evaluation.paper import paper_scores, paper_tests

KEYS = ["task", "role", "method", "augment", "seed", "settings"]
COSTS = ["diverged", "seconds", "device"]
_PAIR = ["method", "augment", "baseline", "baseline_augment"]


def metrics_of(scores: pd.DataFrame) -> list[str]:
    """The first is the one that tuning and the paired tests use."""
    return [column for column in scores.columns if column not in KEYS + COSTS]


def by_task(scores: pd.DataFrame, role: str, metric: str | None = None) -> pd.DataFrame:
    """A row for each task and a column for each (method, augment), with seeds averaged."""
    rows, metric = scores[scores.role == role], metric or metrics_of(scores)[0]
    table = rows.groupby(["task", "method", "augment"])[metric].mean().unstack(["method", "augment"])
    columns = pd.MultiIndex.from_frame(rows[["method", "augment"]].drop_duplicates())
    return table.reindex(index=rows.task.unique(), columns=columns)


def summarize(scores: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """Means over the test tasks. Diverged runs count, at chance level."""
    test = scores[scores.role == "test"].groupby(["method", "augment"], sort=False)
    main = by_task(scores, "test")
    summary = pd.DataFrame({"tasks": test.task.nunique(), "seeds": test.seed.nunique()})
    for metric in metrics_of(scores):
        summary[metric] = by_task(scores, "test", metric).mean()
    summary["standard_error"] = main.sem()
    summary["tuning_mean"] = by_task(scores, "tune").mean() if (scores.role == "tune").any() else np.nan
    summary["diverged"] = test.diverged.sum()
    summary["seconds_per_run"] = test.seconds.mean()
    summary["device"] = test.device.agg(lambda devices: ",".join(sorted(set(devices))))
    summary["settings"] = test.settings.agg(lambda settings: settings.mode()[0])
    return summary.reset_index().merge(paper_scores(experiment), how="left", on=["method", "augment"])


def compare(
    scores: pd.DataFrame, groups: Mapping[str, str], experiment: str, *, with_paper_p: bool = True
) -> pd.DataFrame:
    """The paper's pairs, each method against weight decay, and each method on ESM-2 against its rivals.

    Holm's adjustment runs over the tests of one `comparison`.
    """
    table = by_task(scores, "test")
    published = paper_tests(experiment)
    wanted: list[tuple[Any, ...]] = [("paper", *pair) for pair in published[_PAIR].itertuples(index=False)]
    searches = [column for column in table.columns if kind_of(column[0]) == "search"]
    best_search: list[Any] = [max(searches, key=lambda column: table[column].mean())] if searches else []
    for method, augment in map(tuple, table.columns):
        same = ("weight_decay", augment)
        wanted.append(("weight_decay", method, augment, *(same if same in table else ("weight_decay", not augment))))
        if kind_of(method) in ("head", "codes"):
            rivals = [("esm2_probe", False), (f"{HEAD_PREFIX}none", False), *best_search]
            wanted += [("heads", method, augment, *rival) for rival in rivals]
    task_groups = [groups[task] for task in table.index]
    rows = [
        (*row, *paired_test((table[row[1:3]] - table[row[3:]]).to_numpy(), task_groups))
        for row in wanted
        if row[1:3] in table and row[3:] in table and row[1:3] != row[3:]
    ]
    tests = pd.DataFrame(rows, columns=["comparison", *_PAIR, *PairedTest._fields])
    tests["p_holm"] = tests.groupby("comparison").p.transform(lambda p: holm(p.to_numpy(float)))
    known = {tuple(row[:-1]): row[-1] for row in published[[*_PAIR, "paper_p"]].itertuples(index=False)}
    tests["paper_p"] = [known.get(row[1:5], np.nan) if with_paper_p else np.nan for row in rows]
    return tests
