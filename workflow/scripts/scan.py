"""Scan one proteome for its families."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.detector import scan
from proteinreg.hits.writing import write_hits

with running(snakemake) as job:
    options = dict(job.params.options)
    cache = job.config["cache"] if options.pop("keep_embeddings") else None
    hits = scan(
        job.input.models,
        job.input.proteins,
        cache=cache,
        device=job.config["device"],
        threads=job.threads,
        progress=not job.config["progress"],
        **options,
    )
    write_hits(hits, Path(job.output.table), page=Path(job.output.page), fasta=Path(job.output.fasta))
