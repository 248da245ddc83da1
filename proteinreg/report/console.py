"""The summary that a run ends with."""

import csv
from pathlib import Path


def summary_text(kind: str, results: Path) -> str:
    if kind == "families":
        return f"\nModels: {(results / 'models').resolve()}\nHits and their reports: {(results / 'hits').resolve()}"
    return "\n".join([*_table(results), f"\nReport: {(results / 'report' / 'index.html').resolve()}"])


def _table(results: Path) -> list[str]:
    with (results / "summary.tsv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    metric = list(rows[0])[4]
    cells = {
        (row["method"], row["augment"]): f"{float(row[metric]):.3f}" + "*" * (row["diverged"] != "0") for row in rows
    }
    methods = list(dict.fromkeys(row["method"] for row in rows))
    width = max(map(len, [*methods, "method"]))
    tasks = "one test task" if rows[0]["tasks"] == "1" else f"{rows[0]['tasks']} test tasks"
    lines = [f"\nMean {metric} over {tasks}\n", f"{'method':<{width}}  plain   augmented"]
    for method in methods:
        lines.append(f"{method:<{width}}  {cells.get((method, 'false'), '-'):<8}{cells.get((method, 'true'), '-')}")
    if any(cell.endswith("*") for cell in cells.values()):
        lines.append("* Some runs diverged, and count at chance level.")
    return lines
