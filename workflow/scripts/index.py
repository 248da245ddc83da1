"""Prepare the database that short tasks are extended from."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.stages.extending import index

with running(snakemake) as job:
    index(Path(job.params.database), job.params.engine, job.params.sha256, Path(job.output[0]))
