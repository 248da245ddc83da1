"""Paired tests between two sets of results. Each is a benchmark's folder, or a table of scores as in docs/results."""

import logging
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from proteinreg.benchmark.evaluation import tables
from proteinreg.benchmark.evaluation.paired import PairedTest, holm, paired_test
from proteinreg.benchmark.evaluation.scored_table import as_number
from proteinreg.benchmark.tasks import AnyTask, read_tasks
from proteinreg.errors import InputError, some_of
from proteinreg.io.delimited import read_rows
from proteinreg.io.files import digest

log = logging.getLogger(__name__)

# A published table comes without its tasks. This file beside it has a checksum of each task's test set.
TEST_SETS = "test_sets.tsv"
_MAIN_METRICS = ["auroc50", "accuracy", "mmd"]
_REFUSAL = "the two splits differ, so their scores cannot be paired"


class _Side(NamedTuple):
    """One side of a comparison. `tasks` is empty for a table, and so is `test_sets` if it came without them."""

    metric: str
    scores: pd.DataFrame
    tasks: dict[str, AnyTask]
    test_sets: dict[str, str]


def compare_folders(folder: Path, baseline: Path, *, every_pair: bool = False) -> pd.DataFrame:
    """Test each method of `folder` against the same method in `baseline`.

    Args:
        folder: A finished benchmark's folder, a table of scores, or a folder that holds one as scores.tsv.
        baseline: Another of those. Two benchmarks need the same tasks; a table need only share some.
        every_pair: Test each method against every one of `baseline`. That is also done if they share no method.

    Raises:
        InputError: One has no complete table of scores, or the two were not scored on the same examples.
    """
    ours, theirs = _read(folder), _read(baseline)
    if ours.metric != theirs.metric:
        raise InputError(f"{folder} measures {ours.metric} and {baseline} measures {theirs.metric}.")
    names = _paired_tasks(ours, theirs)
    tasks = ours.tasks or theirs.tasks
    groups = [tasks[name].group if tasks else name.rpartition(".")[0] or name for name in names]
    left, right = ours.scores.loc[names], theirs.scores.loc[names]
    pairs = [] if every_pair else [(column, column) for column in left.columns if column in right.columns]
    rows = [
        (*method, *rival, *paired_test((left[method] - right[rival]).to_numpy(), groups))
        for method, rival in pairs or product(left.columns, right.columns)
    ]
    tests = pd.DataFrame(rows, columns=[*tables.PAIR, *PairedTest._fields])
    return tests.assign(p_holm=holm(tests.p.to_numpy(float)))


def checksum_of_test_set(task: AnyTask) -> str:
    """Return a checksum of the names and labels of a task's test examples, whatever their order."""
    return digest(sorted(",".join(map(str, row)) for row in zip(*task.test_table.values(), strict=True)))


def _paired_tasks(ours: _Side, theirs: _Side) -> list[str]:
    """Return the tasks to compare on, having checked all that the two sides tell of their splits."""
    names = [name for name in ours.scores.index if name in theirs.scores.index]
    unshared = sorted({*ours.scores.index, *theirs.scores.index} - {*names})
    if not names or (unshared and ours.tasks and theirs.tasks):
        raise InputError(f"{_REFUSAL}. Only one has the test tasks {some_of(unshared)}.")
    if ours.tasks and theirs.tasks:
        changed = [name for name in names if ours.tasks[name].fingerprint != theirs.tasks[name].fingerprint]
        if changed:
            raise InputError(
                f"{_REFUSAL}. They train or test on other examples in {some_of(changed)}. "
                "Both need the same seed, data and extension."
            )
    checked = [name for name in names if name in ours.test_sets and name in theirs.test_sets]
    if changed := [name for name in checked if ours.test_sets[name] != theirs.test_sets[name]]:
        raise InputError(
            f"{_REFUSAL}. They test on other examples in {some_of(changed)}. "
            "Both need the same seed, source, list of tasks and negatives."
        )
    if not (ours.tasks and theirs.tasks):
        unknown = "training sets, though the test sets are the same" if checked == names else "training or test sets"
        log.warning("Comparing on the %d shared test tasks. A table does not tell its %s.", len(names), unknown)
    return names


def _read(path: Path) -> _Side:
    table = path / "scores.tsv" if path.is_dir() else path
    if not table.is_file():
        raise InputError(f"{path} is not the folder of a finished benchmark, such as results/demo, nor a table.")
    metric, scores = _read_scores(table)
    task_file, checksums = table.parent / "tasks" / "test.json", table.parent / TEST_SETS
    if table.name == "scores.tsv" and task_file.is_file():
        tasks = {task.name: task for task in read_tasks(task_file)}
        # A run that was stopped can leave new tasks beside an old table.
        if set(scores.index) != set(tasks):
            raise InputError(f"{table} does not cover the folder's tasks. Run the workflow there again.")
        # An image task can list its test set only where its images are at hand.
        listed = tasks if metric == "auroc50" else {}
        return _Side(metric, scores, tasks, {name: checksum_of_test_set(task) for name, task in listed.items()})
    rows = read_rows(checksums, ["task", "checksum"]) if checksums.is_file() else []
    return _Side(metric, scores, {}, {row["task"]: row["checksum"] for _, row in rows})


def _read_scores(path: Path) -> tuple[str, pd.DataFrame]:
    """Return the main metric's name, and its mean over seeds for each test task and method."""
    rows, metric = [], ""
    for line, row in read_rows(path, ["task", "role", "method", "augment"], _MAIN_METRICS):
        if not (metric := next((name for name in _MAIN_METRICS if name in row), "")):
            raise InputError(f"{path}: needs one of the columns {', '.join(_MAIN_METRICS)}.")
        role, augment, score = row["role"].lower(), row["augment"].lower(), as_number(row[metric])
        if role not in ("tune", "test") or augment not in ("true", "false") or not np.isfinite(score):
            raise InputError(
                f"{path}: line {line}: role must be tune or test, augment true or false, and {metric} a number. "
                f"They are {row['role']!r}, {row['augment']!r} and {row[metric]!r}."
            )
        if role == "test":
            rows.append({**row, "role": role, "augment": augment == "true", metric: score})
    if not rows:
        raise InputError(f"{path} has no scores on test tasks.")
    scores = tables.by_task(pd.DataFrame(rows), "test", metric)
    if lacking := list(scores.index[scores.isna().any(axis=1)]):
        raise InputError(f"{path} lacks some method's score on {some_of(lacking)}.")
    return metric, scores
