"""Copy a finished benchmark's tables into a folder of docs/results, and draw its figures.

python scripts/publish_results.py results/scop167-rebuilt docs/results/scop167
"""

import shutil
import sys
from pathlib import Path
from urllib.request import urlopen

import pandas as pd

from proteinreg.benchmark.evaluation.two_folders import TEST_SETS, checksum_of_test_set
from proteinreg.benchmark.report import figures, robustness
from proteinreg.benchmark.report.results import BenchmarkResults
from proteinreg.io.files import read_table, write_table

source, target = map(Path, sys.argv[1:])
results = BenchmarkResults.read([source / "tasks" / "test.json"], sorted(source.glob("runs/*.test.json")), {}, source)
write_table(target / "scores.tsv", results.scores.round(5))
write_table(target / "summary.tsv", results.summary.round(5))
if len(tests := read_table(source / "ttests.tsv")):
    write_table(target / "ttests.tsv", tests)
if results.metric == "auroc50":
    checksums = [(task.name, checksum_of_test_set(task)) for task in results.tasks]
    write_table(target / TEST_SETS, pd.DataFrame(checksums, columns=["task", "checksum"]))

if len(attacked := robustness.attacked_networks(results.tasks, results.records)):
    robustness.trade_offs(attacked).savefig(target / "trade_offs.png", dpi=90)
elif results.metric == "mmd":
    for run in results.runs[results.tasks[-1].name]:
        _, data_url = run.outcome.details["samples"][-1]
        with urlopen(data_url) as picture:
            (target / f"{run.settings.get('objective', run.method)}.png").write_bytes(picture.read())
else:
    shutil.copy(source / "settings.yaml", target)
    figures.means(results).savefig(target / "means.png", dpi=90)
