"""Download the database, if a task needs it."""

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.extending import fetch_if_short

with running(snakemake) as job:
    fetch_if_short(paths(job.input), job.params.database, job.config["mirrors"])
