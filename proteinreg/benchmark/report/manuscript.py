"""A benchmark's tables as LaTeX, and its figures as PDF and SVG."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from proteinreg.benchmark.evaluation import tables
from proteinreg.benchmark.records import Record, by_task, read_record
from proteinreg.benchmark.report import figures, robustness
from proteinreg.benchmark.report.image_sections import gan_distances, gan_outcomes
from proteinreg.benchmark.report.pages import label
from proteinreg.benchmark.report.task_page import labelled_curves
from proteinreg.benchmark.tasks import AnyTask, read_tasks
from proteinreg.images.tasks import ImageTask
from proteinreg.io.files import read_table, replacing, write_text
from proteinreg.io.task_files import read_provenance
from proteinreg.metrics import LOWER_IS_BETTER

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def write_manuscript(task_files: Sequence[Path], record_files: Sequence[Path], folder: Path) -> None:
    """The benchmark's tables lie beside `folder`."""
    tasks, records = read_tasks(*task_files), [read_record(path) for path in record_files]
    scores, summary, tests = (read_table(folder.parent / f"{name}.tsv") for name in ("scores", "summary", "ttests"))
    metric, tests = tables.metrics_of(scores)[0], tests[tests.tasks > 1]
    notes = " ".join(read_provenance(task_files[0]).get("notes", []))
    write_text(folder / "scores.tex", score_table(summary, metric, notes))
    for comparison, rows in tests.groupby("comparison"):
        write_text(folder / f"tests-{comparison}.tex", tests_table(rows, metric))
    for name, figure in _figures(tasks, records, scores, summary, tests):
        for form in ("pdf", "svg"):
            with replacing(folder / f"{name}.{form}") as scratch:
                figure.savefig(scratch, format=form, bbox_inches="tight")


def score_table(summary: pd.DataFrame, metric: str, notes: str) -> str:
    """The paper's Table 3: a row for each method, and columns without and with augmentation."""
    variants, published = sorted(summary.augment.unique()), summary.paper.notna().any()
    best = summary.groupby("augment")[metric].agg("min" if metric in LOWER_IS_BETTER else "max")
    header = ["Method"]
    for augment in variants:
        header.append("Augmented" if augment else "Plain")
        if published:
            header.append("Bietti et al.")
    rows = []
    for method, own in summary.groupby("method", sort=False):
        cells = [_escaped(str(method))]
        by_variant = own.set_index("augment").reindex(variants)
        for augment, row in by_variant.to_dict("index").items():
            mean = _number(row[metric]) + (r"$^\dagger$" if row["diverged"] > 0 else "")
            cells.append(rf"\textbf{{{mean}}}" if row[metric] == best.to_dict()[augment] else mean)
            if published:
                cells.append(_number(row["paper"]))
        rows.append(cells)
    caption = f"Mean {_escaped(metric)} over {summary.tasks.iloc[0]} test tasks. The best is bold."
    if published:
        caption += " The figures of Bietti et al. (2019) are from their own data."
    if summary.diverged.any():
        caption += r" $^\dagger$Some runs diverged, and count at chance level."
    return _table(header, rows, f"{caption} {_escaped(notes)}".strip(), text_columns=1)


def tests_table(tests: pd.DataFrame, metric: str) -> str:
    """The paper's Table 8: a row for each pair of methods."""
    published = tests.paper_p.notna().any()
    header = ["Method", "Against", "Difference", r"95\% interval", "$p$", "Holm"]
    rows = []
    for row in tests.to_dict("records"):
        rows.append(
            [
                _escaped(label(row["method"], row["augment"])),
                _escaped(label(row["baseline"], row["baseline_augment"])),
                _number(row["difference"], "+.3f"),
                f"{_number(row['group_ci_low'])} to {_number(row['group_ci_high'])}",
                *(_p_value(row[name]) for name in (["p", "p_holm", "paper_p"] if published else ["p", "p_holm"])),
            ]
        )
    if published:
        header.append("Bietti et al.")
    caption = (
        f"Two-sided paired $t$-tests of {_escaped(metric)} over {tests.tasks.iloc[0]} test tasks. "
        "The interval allows for related tasks, and Holm's adjustment runs over this table."
    )
    return _table(header, rows, caption, text_columns=2)


def _table(header: list[str], rows: list[list[str]], caption: str, text_columns: int) -> str:
    columns = "l" * text_columns + "r" * (len(header) - text_columns)
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(cells) + r" \\" for cells in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _number(value: float, form: str = ".3f") -> str:
    return "--" if math.isnan(value) else format(value, form).replace("-", "$-$")


def _p_value(value: float) -> str:
    if not 0 < value < 0.001:
        return _number(value)
    digit, _, exponent = f"{value:.0e}".partition("e")
    return rf"${digit} \times 10^{{{int(exponent)}}}$"


def _figures(
    tasks: Sequence[AnyTask],
    records: Sequence[Record],
    scores: pd.DataFrame,
    summary: pd.DataFrame,
    tests: pd.DataFrame,
) -> Iterator[tuple[str, Figure]]:
    """Each plot of the report, with the name of its file."""
    metric = tables.metrics_of(scores)[0]
    yield "means", figures.means(summary, metric)
    if len(against_decay := tests[tests.comparison == "weight_decay"]):
        yield "differences", figures.differences(against_decay, tables.by_task(scores, "test"), metric)
    if tuning := figures.tuning(records, metric):
        yield "tuning", tuning
    first = next(task for task in tasks if task.role == "test")
    if isinstance(first, ImageTask) and first.goal == "generate":
        yield "distances", gan_distances(gan_outcomes(first, records))
    elif isinstance(first, ImageTask) and len(attacked := robustness.attacked_networks(tasks, records)):
        yield "trade-offs", robustness.trade_offs(attacked)
        yield "norms", robustness.norms(attacked, records[0].defaults["l2_attacks"])
    results = by_task(records)
    for task in tasks:
        if results[task.name]:
            yield f"tasks/{task.name}", labelled_curves(task, results[task.name])
