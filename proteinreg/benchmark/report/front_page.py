"""A benchmark's report: a first page, and a page for each task."""

import json
import platform
import statistics
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from proteinreg.benchmark.config.methods import kind_of
from proteinreg.benchmark.evaluation import tables
from proteinreg.benchmark.records import Record, by_task, read_record
from proteinreg.benchmark.report import figures
from proteinreg.benchmark.report.drawing import as_svg
from proteinreg.benchmark.report.findings import findings, own_rivals_in
from proteinreg.benchmark.report.image_sections import image_sections
from proteinreg.benchmark.report.pages import render
from proteinreg.benchmark.report.task_page import task_page
from proteinreg.benchmark.shards import task_named
from proteinreg.benchmark.tasks import AnyTask, read_tasks
from proteinreg.io.files import read_table, write_text
from proteinreg.io.task_files import read_provenance
from proteinreg.metrics import LOWER_IS_BETTER
from proteinreg.scop.tasks import Task

_LIBRARIES = ["torch", "numba", "numpy", "scipy", "scikit-learn", "pyhmmer", "snakemake"]


def write_report(
    task_files: Sequence[Path], record_files: Sequence[Path], config: dict[str, Any], folder: Path
) -> None:
    """The benchmark's tables lie beside `folder`."""
    tasks, records = read_tasks(*task_files), [read_record(path) for path in record_files]
    scores, summary, tests = (read_table(folder.parent / f"{name}.tsv") for name in ("scores", "summary", "ttests"))
    summary["settings"] = summary.settings.map(json.loads)
    metrics, results, provenance = tables.metrics_of(scores), by_task(records), read_provenance(task_files[0])
    tested = tables.by_task(scores, "test")
    groups = {task.name: task.group for task in tasks}
    found = findings(summary, tests, tested, [groups[name] for name in tested.index], own_rivals_in(config))
    tests = tests[tests.tasks > 1]
    against_decay = tests[tests.comparison == "weight_decay"]
    tuning = figures.tuning(records, metrics[0])
    shared = _shared(config, provenance, records)
    page = render(
        "index.html",
        tasks=tasks,
        metrics=metrics,
        findings=found,
        negatives=_negatives(tasks),
        lower_is_better=metrics[0] in LOWER_IS_BETTER,
        sections=image_sections(tasks, records),
        summary=summary.to_dict("records"),
        table=_side_by_side(summary),
        tests={name: rows.to_dict("records") for name, rows in tests.groupby("comparison")},
        heat=pd.concat([tested, tables.by_task(scores, "tune")]).reindex(columns=tested.columns).to_dict("index"),
        diverged={tuple(row) for row in scores[scores.diverged][["task", "method", "augment"]].to_numpy()},
        means=as_svg(figures.means(summary, metrics[0])),
        differences=as_svg(figures.differences(against_decay, tested, metrics[0])) if len(against_decay) else None,
        tuning=as_svg(tuning) if tuning else None,
        diverged_in_tuning=[r.method for r in records if any(t["diverged"] for ts in r.trials.values() for t in ts)],
        software=_software({result.outcome.details["version"] for runs in results.values() for result in runs}),
        config_text=yaml.safe_dump(config, sort_keys=False, default_flow_style=None),
        **shared,
    )
    for before, task, after in zip([None, *tasks[:-1]], tasks, [*tasks[1:], None], strict=True):
        text = task_page(task, results[task.name], before=before, after=after, has_index=True, **shared)
        write_text(folder / "tasks" / f"{task.name}.html", text)
    write_text(folder / "index.html", page)


def write_task_page(
    name: str, task_files: Sequence[Path], record_files: Sequence[Path], config: dict[str, Any], output: Path
) -> None:
    """One task's page, without the rest of the report."""
    task, records = task_named(read_tasks(*task_files), name), [read_record(path) for path in record_files]
    shared = _shared(config, read_provenance(task_files[0]), records)
    write_text(output, task_page(task, by_task(records)[name], before=None, after=None, has_index=False, **shared))


def _shared(config: dict[str, Any], provenance: dict[str, Any], records: Sequence[Record]) -> dict[str, Any]:
    """What every page says of the protocol."""
    return {
        "config": config,
        "provenance": {name: about for name, about in provenance.items() if name != "notes"},
        "notes": [note for note in [config["note"], *provenance.get("notes", [])] if note],
        "has_cnn": any(_is_one_hot_network(record, own_rivals_in(config)) for record in records),
    }


def _is_one_hot_network(record: Record, own_rivals: Sequence[str]) -> bool:
    return kind_of(record.method) == "cnn" and set(own_rivals).isdisjoint(record.method.split("+"))


def _negatives(tasks: Sequence[AnyTask]) -> dict[str, int] | None:
    """auROC50 depends on how many negatives a test task has."""
    counts = [len(task.test_negatives) for task in tasks if isinstance(task, Task) and task.role == "test"]
    return {"median": statistics.median_low(counts), "fewest": min(counts), "most": max(counts)} if counts else None


def _side_by_side(summary: pd.DataFrame) -> dict[str, dict[bool, Any]]:
    table: dict[str, dict[bool, Any]] = {}
    for row in summary.to_dict("records"):
        table.setdefault(row["method"], {})[row["augment"]] = row
    return table


def _software(versions: set[str]) -> dict[str, str]:
    installed = {name: found.version for name in _LIBRARIES for found in metadata.distributions(name=name)}
    return {
        "Written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "Runs made by": ", ".join(f"proteinreg {version}" for version in sorted(versions)),
        "Report written with": ", ".join(f"{name} {version}" for name, version in installed.items()),
        "Platform": f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
    }
