"""Paired tests between the results of two runs of the workflow."""

from itertools import product
from pathlib import Path

import pandas as pd

from proteinreg.benchmark.evaluation import tables
from proteinreg.benchmark.evaluation.paired import PairedTest, holm, paired_test
from proteinreg.benchmark.tasks import AnyTask, read_tasks
from proteinreg.errors import InputError, some_of
from proteinreg.io.files import read_table
from proteinreg.scop.tasks import Task

_REFUSAL = "the two folders' splits differ, so their scores cannot be paired"


def compare_folders(folder: Path, baseline: Path, *, every_pair: bool = False) -> pd.DataFrame:
    """Each method of `folder` against the same one in `baseline`; or against all of them, if asked or none is shared.

    Raises:
        InputError: One is no results folder, or their test tasks are not the same, sequence for sequence.
    """
    (tasks, ours), (their_tasks, theirs) = _read(folder), _read(baseline)
    if unshared := sorted(tasks.keys() ^ their_tasks.keys()):
        raise InputError(f"{_REFUSAL}. Only one has the test tasks {some_of(unshared)}.")
    if changed := [name for name in tasks if not _same_split(tasks[name], their_tasks[name])]:
        raise InputError(
            f"{_REFUSAL}. They train or test on other examples in {some_of(changed)}. "
            "Both need the same seed, data and extension."
        )
    pairs = [] if every_pair else [(column, column) for column in ours.columns if column in theirs.columns]
    groups = [tasks[name].group for name in ours.index]
    rows = [
        (*method, *rival, *paired_test((ours[method] - theirs[rival].reindex(ours.index)).to_numpy(), groups))
        for method, rival in pairs or product(ours.columns, theirs.columns)
    ]
    tests = pd.DataFrame(rows, columns=["method", "augment", "baseline", "baseline_augment", *PairedTest._fields])
    return tests.assign(p_holm=holm(tests.p.to_numpy(float)))


def _read(folder: Path) -> tuple[dict[str, AnyTask], pd.DataFrame]:
    """The test tasks, and each method's main metric on each."""
    task_file, score_file = folder / "tasks" / "test.json", folder / "scores.tsv"
    if not task_file.is_file() or not score_file.is_file():
        raise InputError(f"{folder} is not the folder of a finished benchmark, such as results/demo.")
    tasks = {task.name: task for task in read_tasks(task_file)}
    try:
        scores = tables.by_task(read_table(score_file), "test")
    except (ValueError, KeyError, AttributeError, IndexError, TypeError):
        raise InputError(f"{score_file} is damaged or has been edited. Delete it and run the workflow again.") from None
    # A run that was stopped can leave new tasks beside an old table.
    if set(scores.index) != set(tasks) or scores.isna().any(axis=None):
        raise InputError(f"{score_file} does not cover the folder's tasks. Run the workflow there again.")
    return tasks, scores


def _same_split(one: AnyTask, other: AnyTask) -> bool:
    if isinstance(one, Task) and isinstance(other, Task) and len(one.test_positives) != len(other.test_positives):
        return False
    return one.fingerprint == other.fingerprint
