"""Run one tool on one problem."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.sensitivity.tools import hits_of
from proteinreg.io.files import write_table

with running(snakemake) as job:
    hits = hits_of(job.wildcards.tool, Path(job.input.labels).parent, job.params.iterated_queries, job.threads)
    write_table(Path(job.output[0]), hits)
