"""Gathering every method's runs into the benchmark's tables."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from proteinreg.benchmark.evaluation import tables
from proteinreg.benchmark.records import Result, by_task, read_record
from proteinreg.benchmark.tasks import AnyTask, read_tasks
from proteinreg.io.files import write_table


def compare(task_files: Sequence[Path], records: Sequence[Path], experiment: str, folder: Path) -> None:
    tasks, results = read_tasks(*task_files), by_task([read_record(path) for path in records])
    scores = pd.DataFrame([_row(task, result) for task in tasks for result in results[task.name]])
    scores = scores[[*tables.KEYS, *tables.metrics_of(scores), *tables.COSTS]]
    write_table(folder / "scores.tsv", scores)
    write_table(folder / "summary.tsv", tables.summarize(scores, experiment))
    write_table(folder / "ttests.tsv", tables.compare(scores, {task.name: task.group for task in tasks}, experiment))
    for task in tasks:
        columns = {_column(result): result.outcome.scores for result in results[task.name]}
        write_table(folder / "predictions" / f"{task.name}.tsv", pd.DataFrame(task.test_table | columns))


def _row(task: AnyTask, result: Result) -> dict[str, object]:
    keys = task.name, task.role, result.method, result.augment, result.seed, json.dumps(result.settings)
    details = result.outcome.details
    costs = result.outcome.diverged, round(details["seconds"], 3), details["device"]
    return (
        dict(zip(tables.KEYS, keys, strict=True))
        | task.metrics(result.outcome.scores)
        | details.get("metrics", {})
        | dict(zip(tables.COSTS, costs, strict=True))
    )


def _column(result: Result) -> str:
    return f"{result.method}{'/augmented' * result.augment}/seed{result.seed}"
