"""Draw the subsets of images."""

from proteinreg.benchmark.config.images import Images
from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.image_data import split

with running(snakemake) as job:
    split(paths(job.input), Images(**job.params.images), job.params.goal, job.params.seed, paths(job.output))
