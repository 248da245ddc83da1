"""Run one tool on one problem."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.tools import hits_of
from proteinreg.io.files import write_table

with running(snakemake) as job:
    write_table(Path(job.output[0]), hits_of(job.wildcards.tool, *paths(job.input), job.threads))
