"""Run a method on test tasks."""

from pathlib import Path

from proteinreg.benchmark.config.plan import Plan
from proteinreg.benchmark.jobs import runner_for, running
from proteinreg.benchmark.records import read_record
from proteinreg.benchmark.stages.fitting import train

with running(snakemake) as job:
    train(
        Path(job.input.tasks),
        job.wildcards.shard,
        read_record(Path(job.input.tuned)).chosen,
        Plan(**job.params.plan),
        seeds=job.params.seeds,
        redo=job.params.redo,
        runner=runner_for(job),
        output=Path(job.output[0]),
    )
