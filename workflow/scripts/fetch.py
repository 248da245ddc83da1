"""Download one input file."""

from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.stages.fetching import fetch

with running(snakemake) as job:
    role, source = job.params.download
    fetch(source, role, job.config["mirrors"])
