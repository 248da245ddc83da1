"""Put a finished benchmark's cells of Table 3 in place of the published ones, and compute the tables again.

    python scripts/publish_cells.py results/sn_proj docs/results/scop167

A cell is a method, plain or augmented. The other cells keep their rows. first_scores.tsv keeps the rows that a cell had
before it was first run again with the same settings, which show what a rerun reproduces.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from proteinreg.benchmark.evaluation import tables
from proteinreg.benchmark.evaluation.two_folders import TEST_SETS, checksum_of_test_set
from proteinreg.benchmark.report import figures
from proteinreg.benchmark.report.results import BenchmarkResults
from proteinreg.io.files import read_table, write_table

CELL = ["method", "augment"]


def cells_of(scores):
    return pd.MultiIndex.from_frame(scores[CELL])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    source, target = arguments.source, arguments.target
    results = BenchmarkResults.read([source / "tasks" / "test.json"], [], {}, source)
    checksums = {task.name: checksum_of_test_set(task) for task in results.tasks}
    if checksums != dict(read_table(target / TEST_SETS).to_numpy()):
        parser.error(f"{source} and {target} have different test sets.")

    old, new = read_table(target / "scores.tsv"), results.scores.query("role == 'test'").round(5)
    rerun, first_file = cells_of(old).isin(cells_of(new)), target / "first_scores.tsv"
    repeated = old.merge(new[[*CELL, "settings"]].drop_duplicates())
    first = pd.concat([read_table(first_file), repeated]) if first_file.exists() else repeated
    write_table(first_file, first[first.seed == 0].drop_duplicates(["task", *CELL]))

    scores = pd.concat([old[~rerun], new], ignore_index=True)
    # The rows keep their published order, which the summary and the figure follow.
    places = {
        "task": pd.Index(checksums).get_indexer(scores.task),
        "cell": cells_of(pd.concat([old, new])).unique().get_indexer(cells_of(scores)),
        "seed": scores.seed,
    }
    scores = scores.loc[pd.DataFrame(places).sort_values(list(places)).index]
    write_table(target / "scores.tsv", scores)
    write_table(target / "summary.tsv", tables.summarize(scores, results.groups, "scop167").round(5))
    write_table(target / "ttests.tsv", tables.compare(scores, results.groups, "scop167"))
    figures.means(replace(results, folder=target)).savefig(target / "means.png", dpi=90)


if __name__ == "__main__":
    main()
