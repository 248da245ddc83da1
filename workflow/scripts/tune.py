"""Choose a method's settings."""

from pathlib import Path

from proteinreg.benchmark.config.plan import Plan
from proteinreg.benchmark.jobs import paths, runner_for, running
from proteinreg.benchmark.stages.fitting import tune

with running(snakemake) as job:
    plan = Plan(**job.params.plan)
    tune(Path(job.input.tasks), paths(job.input.parts), plan, job.params.seed, runner_for(job), Path(job.output[0]))
