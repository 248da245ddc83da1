"""What a run says in the terminal before its first job and after its last."""

import textwrap
from pathlib import Path
from urllib.parse import urlsplit

from proteinreg.benchmark.config.benchmark import Benchmark, Workflow
from proteinreg.benchmark.config.proteins import ProteinBenchmark
from proteinreg.benchmark.config.searches import SearchWorkflow
from proteinreg.benchmark.config.sources import REBUILT, REBUILT_NOTE, mirrored
from proteinreg.benchmark.costs import benchmark_seconds, indexing_seconds
from proteinreg.io.files import read_table
from proteinreg.io.task_files import read_provenance

_WIDTH = 100


def forecast_text(config: Workflow) -> str:
    """What will be downloaded, and how much work there is."""
    downloads = _downloads(config)
    lines = ["To download:", *downloads] if downloads else ["Nothing needs downloading."]
    if isinstance(config, Benchmark):
        tuning = "" if config.tunes else " No method is tuned."
        work = _work(benchmark_seconds(config))
        lines.append(f"The whole benchmark is about {work} on CPUs, if nothing is cached.{tuning}")
    if isinstance(config, SearchWorkflow):
        lines.append(
            f"Indexing is about {_work(indexing_seconds(config.sources().values()))} on CPUs, and is done once."
        )
    if isinstance(config, ProteinBenchmark) and config.data.source == REBUILT:
        lines.append(textwrap.fill(REBUILT_NOTE, _WIDTH))
    return "".join(f"{line}\n" for line in lines)


def _work(seconds: float) -> str:
    if seconds < 90:
        return "a core-minute"
    return f"{seconds / 60:.0f} core-minutes" if seconds < 3600 else f"{seconds / 3600:,.1f} core-hours"


def _downloads(config: Workflow) -> list[str]:
    lines = {}
    for role, source in config.sources().items():
        if source.url and not Path(source.path).exists():
            size = "of unknown size" if source.megabytes is None else _size(source.megabytes)
            host = urlsplit(mirrored(source.url, config.mirrors)).hostname
            lines[source.path] = f"  {Path(source.path).name}, {size}, from {host}"
            if role == "database" and isinstance(config, ProteinBenchmark) and config.data.is_presplit:
                lines[source.path] += ", only if a task is short of positives"
    for model in config.language_models():
        if not Path(model).is_dir():
            lines[model] = f"  {model}, from Hugging Face, unless it is in your cache"
    return list(lines.values())


def _size(megabytes: float) -> str:
    return f"about {megabytes / 1000:.0f} GB" if megabytes >= 1000 else f"about {megabytes:.0f} MB"


def summary_text(config: Workflow, results: Path) -> str:
    """Where the results are and, for a benchmark, its means and what they show."""
    if config.kind == "families":
        return f"\nModels: {(results / 'models').resolve()}\nHits and their reports: {(results / 'hits').resolve()}"
    if isinstance(config, SearchWorkflow):
        return (
            f"\nHits: {(results / f'hits.{config.search.format}').resolve()}\nPage: {(results / 'hits.html').resolve()}"
        )
    if config.kind == "sensitivity":
        table = read_table(results / "summary.tsv").to_string(index=False, na_rep="-")
        return f"\n{table}\n\nTable: {(results / 'summary.tsv').resolve()}"
    # Imported here, since every cluster job loads this module and has no use for pandas.
    from proteinreg.benchmark.report.findings import main_finding, own_rivals_in

    summary = read_table(results / "summary.tsv")
    notes = read_provenance(results / "tasks" / "test.json").get("notes", [])
    paragraphs = [
        "\n".join(_table(summary.to_dict("records"))),
        *(textwrap.fill(note, _WIDTH) for note in notes),
        f"Report: {(results / 'report' / 'index.html').resolve()}",
        textwrap.fill(
            main_finding(summary, read_table(results / "ttests.tsv"), own_rivals_in(config.described())), _WIDTH
        ),
    ]
    return "\n" + "\n\n".join(paragraphs)


def _table(rows: list[dict]) -> list[str]:
    metric = list(rows[0])[4]
    cells = {(row["method"], row["augment"]): f"{row[metric]:.3f}{'*' if row['diverged'] else ''}" for row in rows}
    methods = list(dict.fromkeys(row["method"] for row in rows))
    width = max(map(len, [*methods, "method"]))
    tasks = "one test task" if rows[0]["tasks"] == 1 else f"{rows[0]['tasks']} test tasks"
    lines = [f"Mean {metric} over {tasks}\n", f"{'method':<{width}}  plain   augmented"]
    for method in methods:
        lines.append(f"{method:<{width}}  {cells.get((method, False), '-'):<8}{cells.get((method, True), '-')}")
    if any(row["diverged"] for row in rows):
        lines.append("* Some runs diverged, and count at chance level.")
    return lines
