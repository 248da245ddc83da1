"""Join the shards of one role's tasks."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.extending import gather_tasks

with running(snakemake) as job:
    gather_tasks(paths(job.input), Path(job.output[0]))
