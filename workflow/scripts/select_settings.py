"""Write every method's chosen settings."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.fitting import select

with running(snakemake) as job:
    select(paths(job.input), Path(job.output[0]))
