"""Every rule's script."""

import sys
from pathlib import Path

# A checkout runs without being installed.
sys.path.append(str(Path(snakemake.scriptdir).parents[1]))  # noqa: F821

from proteinreg.benchmark.stages.jobs import run_job

run_job(snakemake)  # noqa: F821
