"""Read an image dataset's files."""

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.image_data import decode

with running(snakemake) as job:
    decode(job.params.dataset, paths(job.input), paths(job.output))
