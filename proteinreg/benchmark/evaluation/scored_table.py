"""Measuring a user's table of labels and scores."""

import logging
import math
import re
from array import array
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from proteinreg.errors import InputError
from proteinreg.io.delimited import read_rows
from proteinreg.metrics import ranking_metrics

log = logging.getLogger(__name__)

MOST_TASKS = 10_000
_LABELS = {1.0: 1, 0.0: 0, -1.0: 0}
_FLAGS = {"true": 1.0, "false": 0.0}
_MAY_BE_THOUSANDS = re.compile(r"\W?[1-9]\d{0,2},\d{3}")
_LOWER_IS_USUALLY_BETTER = re.compile(r"(^|[\W_])([epq][\W_]?val(ue)?|padj|fdr|rank|distance)s?$", re.IGNORECASE)


class Scored(NamedTuple):
    """A table's rows. `tasks` holds each row's index in `task_names`, which is empty without a column of tasks."""

    labels: np.ndarray
    scores: np.ndarray
    tasks: np.ndarray
    task_names: list[str]


def evaluate_table(path: Path, column: str = "score", *, lower_is_better: bool = False) -> dict[str, Any]:
    """Compute the ranking metrics of all the table's rows together.

    If a column named `task` has several values, `tasks` gives each one's metrics and `mean_over_tasks` their mean.

    Args:
        path: A table with the column `label`: 1 for a homolog, and 0 or -1 otherwise.
        column: The column of scores.
        lower_is_better: Whether a low score marks a likely homolog, as an E-value does.

    Raises:
        InputError: `read_scored` refuses the table.
    """
    table = read_scored(path, column)
    scores = -table.scores if lower_is_better else table.scores
    result: dict[str, Any] = ranking_metrics(table.labels, scores)
    if not lower_is_better and (_LOWER_IS_USUALLY_BETTER.search(column) or result["auroc"] < 0.5):
        log.warning("A higher %s counts as better. If lower is better, add --lower-is-better.", column)
    if len(table.task_names) > 1:
        result |= _by_task(table._replace(scores=scores))
    return result


def _by_task(table: Scored) -> dict[str, Any]:
    rows_by_task = np.split(table.tasks.argsort(), np.bincount(table.tasks).cumsum()[:-1])
    tasks = {
        name: ranking_metrics(table.labels[rows], table.scores[rows])
        for name, rows in zip(table.task_names, rows_by_task, strict=True)
        if 0 < table.labels[rows].sum() < len(rows)
    }
    if left_out := [name for name in table.task_names if name not in tasks]:
        log.warning("%d tasks have only one class, and so no metrics of their own: %.200s", len(left_out), left_out)
    if not tasks:
        return {}
    log.info("The first figures pool the tasks' scores. mean_over_tasks measures each task alone, as benchmarks do.")
    names = next(iter(tasks.values()))
    means = {name: float(np.mean([metrics[name] for metrics in tasks.values()])) for name in names}
    return {"mean_over_tasks": means, "tasks": tasks}


def read_scored(path: Path, column: str) -> Scored:
    """Read the labels, the scores in `column`, and the tasks if there are any.

    Raises:
        InputError: A label or score is wrong or ambiguous, a class is missing, or the table is over a limit.
    """
    labels, scores, tasks = array("b"), array("d"), array("i")
    task_numbers: dict[str, int] = {}
    marks = _DecimalMarks()
    for line, row in read_rows(path, ["label", column], ["task"]):
        label = _FLAGS[row["label"].lower()] if row["label"].lower() in _FLAGS else as_number(row["label"])
        if label not in _LABELS:
            raise InputError(f"{path}: line {line}: the label is {row['label']!r}, not 1, 0 or -1.")
        score = as_number(row[column])
        if math.isnan(score):
            raise InputError(f"{path}: line {line}: the score is {row[column]!r}, not a number.")
        marks.see(row[column], line)
        labels.append(_LABELS[label])
        scores.append(score)
        if "task" in row:
            tasks.append(task_numbers.setdefault(row["task"], len(task_numbers)))
            if len(task_numbers) > MOST_TASKS:
                raise InputError(f"{path}: more tasks than the limit of {MOST_TASKS:,}.")
    marks.require_unambiguous(path)
    if len(set(labels)) < 2:
        raise InputError(f"{path}: needs both classes, but has {sum(labels)} positives in {len(labels)} rows.")
    return Scored(np.array(labels, int), np.array(scores), np.array(tasks), list(task_numbers))


class _DecimalMarks:
    """Checks the commas in a column. They are decimal only if one cannot part thousands, and no number has a point."""

    def __init__(self) -> None:
        self._point = self._comma = ""
        self._comma_is_decimal = False

    def see(self, text: str, line: int) -> None:
        if "," in text:
            self._comma = self._comma or f"{text!r} on line {line}"
            self._comma_is_decimal = self._comma_is_decimal or not _MAY_BE_THOUSANDS.fullmatch(text)
        elif "." in text:
            self._point = self._point or f"{text!r} on line {line}"

    def require_unambiguous(self, path: Path) -> None:
        if self._comma and (self._point or not self._comma_is_decimal):
            beside = f", beside {self._point}," if self._point else ""
            raise InputError(
                f"{path}: the score {self._comma}{beside} is ambiguous: a comma may part thousands or decimals. "
                "Write the scores with a decimal point and no thousands separator."
            )


def as_number(text: str) -> float:
    """Read a number, or return NaN. It may have the decimal comma or the true minus sign that spreadsheets write."""
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
