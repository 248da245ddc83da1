"""Record the settings of a method that is not tuned."""

from pathlib import Path

from proteinreg.benchmark.config.plan import Plan
from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.records import Record, write_record

with running(snakemake) as job:
    plan = Plan(**job.params.plan)
    write_record(Path(job.output[0]), Record(plan.method, plan.defaults, plan.fixed, trials={}, results=[]))
