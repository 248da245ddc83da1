"""Write a method's networks as models that `scan` reads."""

from pathlib import Path

from proteinreg.benchmark.config.plan import Plan
from proteinreg.benchmark.jobs import runner_for, running
from proteinreg.benchmark.records import read_record
from proteinreg.benchmark.stages.fitting import final_runs
from proteinreg.benchmark.stages.keeping import keep
from proteinreg.benchmark.tasks import read_tasks

with running(snakemake) as job:
    chosen = read_record(Path(job.input.trained)).chosen
    runs = final_runs(read_tasks(Path(job.input.tasks)), chosen, Plan(**job.params.plan), job.params.seeds)
    outcomes = runner_for(job).outcomes(runs)
    keep(runs, outcomes, Path(job.config["cache"]), job.config["device"], job.threads, Path(job.output[0]))
