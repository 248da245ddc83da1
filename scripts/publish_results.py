"""Copy a finished benchmark's tables into docs/results, and draw its figures.

python scripts/publish_results.py results/scop167
"""

import shutil
import sys
from pathlib import Path
from urllib.request import urlopen

from proteinreg.benchmark.evaluation.tables import metrics_of
from proteinreg.benchmark.records import read_record
from proteinreg.benchmark.report import figures, robustness
from proteinreg.benchmark.tasks import read_tasks
from proteinreg.io.files import read_table, write_table

source = Path(sys.argv[1])
target = Path(__file__).parents[1] / "docs" / "results" / source.name.removesuffix("-cpu")
tables = {name: read_table(source / f"{name}.tsv") for name in ("scores", "summary", "ttests")}
for name, table in tables.items():
    if len(table):
        write_table(target / f"{name}.tsv", table if name == "ttests" else table.round(5))

records = [read_record(path) for path in sorted(source.glob("runs/*.test.json"))]
attacked = robustness.attacked_networks(read_tasks(source / "tasks" / "test.json"), records)
generators = [result for record in records for result in record.results if "samples" in result.outcome.details]
if len(attacked):
    robustness.trade_offs(attacked).savefig(target / "trade_offs.png", dpi=90)
elif generators:
    for result in generators:
        _, data_url = result.outcome.details["samples"][-1]
        with urlopen(data_url) as picture:
            (target / f"{result.settings['objective']}.png").write_bytes(picture.read())
else:
    shutil.copy(source / "settings.yaml", target)
    figures.means(tables["summary"], metrics_of(tables["scores"])[0]).savefig(target / "means.png", dpi=90)
