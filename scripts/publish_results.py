"""Copy a finished benchmark's tables into docs/results, and draw its figure.

python scripts/publish_results.py results/scop167
"""

import shutil
import sys
from pathlib import Path

from proteinreg.evaluation.tables import metrics_of
from proteinreg.files import read_table, write_table
from proteinreg.report import figures

source = Path(sys.argv[1])
target = Path(__file__).parents[1] / "docs" / "results" / source.name.removesuffix("-cpu")
tables = {name: read_table(source / f"{name}.tsv") for name in ("scores", "summary", "ttests")}
for name, table in tables.items():
    write_table(target / f"{name}.tsv", table if name == "ttests" else table.round(5))
shutil.copy(source / "settings.yaml", target)
figures.means(tables["summary"], metrics_of(tables["scores"])[0]).savefig(target / "means.png", dpi=90)
