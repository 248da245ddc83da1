"""Refusing a run that would destroy results that it does not replace."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from proteinreg.benchmark.config.benchmark import Benchmark, Workflow
from proteinreg.benchmark.config.images import OnImages
from proteinreg.benchmark.config.proteins import ProteinBenchmark
from proteinreg.benchmark.config.searches import SensitivityWorkflow
from proteinreg.errors import InputError, some_of
from proteinreg.io.delimited import read_rows
from proteinreg.io.task_files import read_provenance

_RUN = ("method", "augment", "seed")


def require_replaceable(config: Workflow, folder: Path) -> None:
    """Check that the run makes every test score in `folder` again, on the same data.

    Raises:
        InputError: The folder has results on other data, or of tasks, methods or seeds that the config leaves out.
    """
    if loss := next(_losses(config, folder), None):
        raise InputError(
            f"{folder} holds results {loss}, which this run would destroy. Give the run a folder of its own, as with "
            f"--config benchmark={folder.name}-2, or delete that one. Finished runs are reused from the cache "
            "either way."
        )


def _losses(config: Workflow, folder: Path) -> Iterator[str]:
    if not isinstance(config, Benchmark):
        if (folder / "scores.tsv").exists():
            yield "of another kind of workflow"
        if isinstance(config, SensitivityWorkflow):
            tables_made = config.sensitivity.tables()
            for made in sorted(tables_made.keys() & {"summary", "ends", "aligned_pairs"}):
                held = {(row["problem"], row["tool"]) for row in _rows(folder / f"{made}.tsv", "problem", "tool")}
                yield from (f"of {tool} on {problem}" for problem, tool in sorted(held - {*tables_made[made]}))
        return
    tables = [folder / "scores.tsv", *(folder / "scores" / f"{method}.tsv" for method in config.methods)]
    rows = [row for table in tables for row in _rows(table, "task", "role", *_RUN) if row["role"] == "test"]
    pages = {page.stem for page in (folder / "report" / "tasks").glob("*.html")}
    if rows or pages or any((folder / "scores").glob("*.tsv")):
        yield from _changes_of_data(config, folder)
    tested, tuning = config.task_names("test"), config.task_names("tune")
    if tested is None and isinstance(config, ProteinBenchmark):
        tested = config.data.only
    if tested is not None and (lost := {row["task"] for row in rows} - {*tested} | pages - {*tested, *(tuning or [])}):
        yield f"on other tasks ({some_of(sorted(lost))})"
    runs = {tuple(row[column] for column in _RUN) for row in rows}
    if lost := {name for run in runs if (name := _left_out(config, *run))}:
        yield f"of other runs ({some_of(sorted(lost))})"


def _rows(table: Path, *columns: str) -> list[dict[str, str]]:
    return [row for _, row in read_rows(table, columns)] if table.is_file() else []


def _left_out(config: Benchmark, name: str, augment: str, seed: str) -> str | None:
    """Name a finished run in words if the config would not make it again."""
    # A point of a sweep is named as in pgd_l2@0.5.
    method, _, point = name.partition("@")
    if method not in config.methods:
        return name
    if (variant := "augmented" if augment.lower() == "true" else "plain") not in config.variants(method):
        return f"{name} {variant}"
    if seed not in map(str, config.seeds_of(method)):
        return f"{name} with seed {seed}"
    plan = config.plan(method)
    sweeps = plan.tuning.strategy == "sweep" and variant not in plan.fixed
    swept = {str(value) for values in plan.grid.values() for value in values if sweeps}
    return name if point and not swept.issuperset(point.split(",")) else None


def _changes_of_data(config: Benchmark, folder: Path) -> Iterator[str]:
    """Compare the config with the provenance of the folder's tasks. Earlier releases recorded fewer keys."""
    files = [folder / "tasks" / "test.json", *folder.glob("shards/*/tasks/test.json")]
    if not (file := next(filter(Path.is_file, files), None)):
        return
    recorded = read_provenance(file)
    # Labelled and pre-split data describe their negatives in words, and the key has no bearing on them.
    if recorded.get("data", {}).get("negatives") not in (None, "family", "ratio"):
        del recorded["data"]["negatives"]
    for section, expected in _expected_provenance(config).items():
        if section not in recorded:
            yield "on another kind of data"
        for key, value in expected.items():
            if (found := recorded[section].get(key, value)) != value:
                yield f"on other data ({section}.{key} was {found}, and is now {value})"


def _expected_provenance(config: Benchmark) -> dict[str, dict[str, Any]]:
    if isinstance(config, OnImages):
        images = config.images
        about = {"dataset": images.dataset, "validation": images.validation_size, "seed": config.seed}
        return {"images": about | ({} if images.train_size == "all" else {"train": images.train_size})}
    assert isinstance(config, ProteinBenchmark)
    names = {role: Path(source.path).name for role, source in config.sources().items()}
    data = config.data.model_dump(exclude={"sha256", "labels", "only", "names"}) | {"seed": config.seed}
    data |= {"file": names.get("sequences") or names["scop"], "labels": names.get("labels")}
    extension = config.extension.model_dump(exclude={"sha256"})
    return {"data": data, "extension": extension | {"file": names.get("database")}}
