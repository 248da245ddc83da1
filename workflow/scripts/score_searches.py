"""Measure each tool's hits on each problem."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.measures import summary
from proteinreg.io.files import write_table

with running(snakemake) as job:
    write_table(Path(job.output[0]), summary(job.params.searches, paths(job.input.hits), paths(job.input.relations)))
