"""Balance and audit tasks."""

from pathlib import Path

from proteinreg.benchmark.config.scop_data import Extension
from proteinreg.benchmark.jobs import optional_path, running
from proteinreg.benchmark.stages.extending import extend

with running(snakemake) as job:
    extend(
        Path(job.input.tasks),
        job.wildcards.shard,
        optional_path(job.input.database),
        settings=Extension(**job.params.extension),
        max_length=job.params.max_length,
        seed=job.params.seed,
        cache=Path(job.config["cache"]),
        threads=job.threads,
        output=Path(job.output[0]),
    )
