"""Run a method's whole grid on some tuning tasks."""

from pathlib import Path

from proteinreg.benchmark.config.plan import Plan
from proteinreg.benchmark.jobs import runner_for, running
from proteinreg.benchmark.stages.fitting import run_grid

with running(snakemake) as job:
    run_grid(Path(job.input.tasks), job.wildcards.shard, Plan(**job.params.plan), job.params.seed, runner_for(job))
