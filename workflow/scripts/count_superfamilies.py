"""Write the table of superfamilies by proteome."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.annotating import write_matrix

with running(snakemake) as job:
    write_matrix(dict(zip(job.params.names, paths(job.input), strict=True)), Path(job.output[0]))
