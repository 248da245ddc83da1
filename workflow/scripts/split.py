"""Draw the protein tasks."""

from pathlib import Path

from proteinreg.benchmark.config.scop_data import Data
from proteinreg.benchmark.jobs import optional_path, running
from proteinreg.benchmark.stages.splitting import split

with running(snakemake) as job:
    split(
        Path(job.input.source),
        optional_path(job.input.task_list),
        optional_path(job.input.names),
        labels=optional_path(job.input.labels),
        data=Data(**job.params.data),
        tunes=job.params.tunes,
        keep_close_copies=job.params.keep_close_copies,
        seed=job.params.seed,
        tune_file=Path(job.output.tune),
        test_file=Path(job.output.test),
    )
