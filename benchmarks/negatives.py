"""auROC50 against the number of test negatives, from a finished run's predictions. Nothing is trained.

    python benchmarks/negatives.py results/scop167 -o negatives.tsv --figure negatives.png

Each test task keeps its positives and a random few of its negatives, the same for every method. A task with fewer
negatives than that keeps them all, so the table gives the mean number that were kept.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from proteinreg.benchmark.report.drawing import BLUE, GREY, INK, ORANGE
from proteinreg.io.files import write_table
from proteinreg.metrics import ranking_metrics

COUNTS = [50, 75, 100, 150, 200, 300, 400, None]  # None keeps all
DRAWS = 20
DRAWN = {"weight_decay": GREY, "sn_proj": BLUE, "adv_penalty+sn_proj": ORANGE, "jackhmmer": INK}


def subsampled(predictions, count, generator):
    """Each run's mean auROC50 over draws of `count` negatives."""
    labels, runs = predictions.label.to_numpy(), predictions.filter(regex=r"/seed\d+$")
    positives, negatives = np.flatnonzero(labels > 0), np.flatnonzero(labels <= 0)
    count = min(count or len(negatives), len(negatives))
    draws = [np.append(positives, generator.choice(negatives, count, replace=False)) for _ in range(DRAWS)]
    for column, scores in runs.items():
        method, *variant, _ = column.split("/")
        areas = [ranking_metrics(labels[kept], scores.to_numpy()[kept])["auroc50"] for kept in draws]
        yield {"method": method, "augment": bool(variant), "negatives": count, "auroc50": np.mean(areas)}


def against_negatives(folder):
    """The means over the test tasks of the results in `folder`."""
    scores, generator, rows = pd.read_csv(folder / "scores.tsv", sep="\t", dtype=str), np.random.default_rng(0), []
    for task in scores[scores.role == "test"].task.unique():
        predictions = pd.read_csv(folder / "predictions" / f"{task}.tsv", sep="\t")
        for place, count in enumerate(COUNTS):
            rows += [row | {"place": place} for row in subsampled(predictions, count, generator)]
    means = pd.DataFrame(rows).groupby(["method", "augment", "place"], sort=False).mean()
    return means.reset_index().sort_values(["method", "augment", "place"]).drop(columns="place")


def draw(table, paper, path):
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Test negatives", ylabel="Mean auROC50")
    for method, curve in table[~table.augment & table.method.isin(DRAWN)].groupby("method"):
        axes.plot(curve.negatives, curve.auroc50, "o-", color=DRAWN[method], markersize=3, label=method)
        if method in paper:
            axes.axhline(paper[method], color=DRAWN[method], linestyle=":", linewidth=1)
    axes.plot([], [], ":", color=INK, linewidth=1, label="The paper's figure, on its data")
    ticks = table.negatives.round().astype(int).unique()
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--figure", type=Path)
    arguments = parser.parse_args()
    table = against_negatives(arguments.results)
    write_table(arguments.output, table.round({"negatives": 1, "auroc50": 4}))
    if arguments.figure:
        summary = pd.read_csv(arguments.results / "summary.tsv", sep="\t")
        draw(table, summary[~summary.augment].set_index("method").paper.dropna(), arguments.figure)


if __name__ == "__main__":
    main()
