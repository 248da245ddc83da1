"""Writing a benchmark's tables as LaTeX, and its figures as PDF and SVG."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from proteinreg.benchmark.report import figures, latex, robustness
from proteinreg.benchmark.report.image_sections import gan_distances, gan_outcomes
from proteinreg.benchmark.report.results import BenchmarkResults
from proteinreg.benchmark.report.task_curves import labelled_curves
from proteinreg.images.tasks import ImageTask
from proteinreg.io.files import replacing, write_text


def write_manuscript(
    task_files: Sequence[Path], record_files: Sequence[Path], config: dict[str, Any], folder: Path
) -> None:
    """Write every table and figure into `folder`, beside which the benchmark's tables must lie."""
    results = BenchmarkResults.read(task_files, record_files, config, folder.parent)
    write_text(folder / "scores.tex", latex.summary_table(results))
    for comparison in results.tests.comparison.unique():
        write_text(folder / f"tests-{comparison}.tex", latex.comparison_table(results, comparison))
    for name, figure in _figures(results):
        for form in ("pdf", "svg"):
            with replacing(folder / f"{name}.{form}") as scratch:
                figure.savefig(scratch, format=form, bbox_inches="tight")


def _figures(results: BenchmarkResults) -> Iterator[tuple[str, Figure]]:
    """Draw each plot of the report, with the name of its file."""
    yield from figures.comparisons(results)
    first, records = results.test_tasks[0], results.records
    if isinstance(first, ImageTask) and first.goal == "generate":
        yield "distances", gan_distances(gan_outcomes(first, records))
    elif len(attacked := robustness.attacked_networks(results.tasks, records)):
        yield "trade-offs", robustness.trade_offs(attacked)
        yield "norms", robustness.norms(attacked, records[0].defaults["l2_attacks"])
    for task in results.tasks:
        if results.runs[task.name]:
            yield f"tasks/{task.name}", labelled_curves(task, results.runs[task.name])
