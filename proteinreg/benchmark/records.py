"""The file in which a job hands over one method's settings and runs."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from proteinreg.benchmark.config.methods import Grid
from proteinreg.benchmark.config.plan import Variant
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.io.files import read_document, write_document
from proteinreg.training.settings import Settings

_FORMAT = ("proteinreg runs", 1)


class Result(NamedTuple):
    """A finished run."""

    task: str
    method: str
    augment: bool
    seed: int
    settings: Settings  # Only those that were tuned or swept.
    outcome: Outcome


class Record(NamedTuple):
    """One method's settings, how they were chosen, and its results on the tasks of one role."""

    method: str
    defaults: Settings
    chosen: dict[Variant, Settings]
    trials: dict[Variant, list[dict[str, Any]]]  # empty for a variant that was not tuned
    results: list[Result]


def as_results(
    runs: Sequence[Run], outcomes: Sequence[Outcome], chosen: dict[Variant, Settings], swept: Grid | None = None
) -> list[Result]:
    """Pair runs with their outcomes. Each point of a `swept` grid counts as a method, such as pgd_l2@0.5."""
    results, grid = [], swept or {}
    for run, outcome in zip(runs, outcomes, strict=True):
        settings = chosen[run.variant] if run.variant in chosen else {name: run.settings[name] for name in grid}
        varied = [str(settings[name]) for name in grid if len(grid[name]) > 1 and run.variant not in chosen]
        method = f"{run.method}@{','.join(varied)}" if varied else run.method
        results.append(Result(run.task.name, method, run.augment, run.seed, settings, outcome))
    return results


def by_task(records: Sequence[Record]) -> dict[str, list[Result]]:
    """Group the records' results by the name of their task."""
    found = defaultdict(list)
    for record in records:
        for result in record.results:
            found[result.task].append(result)
    return found


def joined(records: Sequence[Record]) -> Record:
    """Join the records of one method's shards into one."""
    return records[0]._replace(results=[result for record in records for result in record.results])


def write_record(path: Path, record: Record) -> None:
    """Write a record as JSON. The networks' parameters are left out."""
    results = [result._asdict() | {"outcome": _as_json(result.outcome)} for result in record.results]
    write_document(path, *_FORMAT, record._asdict() | {"results": results})


def read_record(path: Path) -> Record:
    """Read what `write_record` wrote."""
    document = read_document(path, *_FORMAT)
    results = [Result(**entry | {"outcome": _from_json(**entry["outcome"])}) for entry in document["results"]]
    return Record(**document)._replace(results=results)


def _as_json(outcome: Outcome) -> dict[str, Any]:
    # Nine digits give a float32 back exactly; four are enough to draw a curve.
    curves = {name: _rounded(curve, 4) for name, curve in outcome.curves.items()}
    return {"scores": _rounded(outcome.scores, 9), "curves": curves, "diverged": outcome.diverged, **outcome.details}


def _rounded(array: np.ndarray, digits: int) -> list[float | None]:
    return [float(f"{value:.{digits}g}") if abs(value) < np.inf else None for value in array.tolist()]


def _from_json(scores: list[float], curves: dict[str, list[float | None]], diverged: bool, **details: Any) -> Outcome:
    arrays = {name: np.array(curve, dtype=np.float32) for name, curve in curves.items()}
    return Outcome(np.array(scores), diverged, arrays, details)
