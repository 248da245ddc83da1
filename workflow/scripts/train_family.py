"""Train a model of one of the user's families."""

from proteinreg.benchmark.jobs import optional_path, running
from proteinreg.detector import train

with running(snakemake) as job:
    model = train(
        job.input.sequences,
        negatives=next(iter(job.input.negatives), None),
        database=optional_path(job.input.database),
        cache=job.config["cache"],
        device=job.config["device"],
        threads=job.threads,
        progress=not job.config["progress"],
        **job.params.options,
    )
    model.save(job.output[0])
