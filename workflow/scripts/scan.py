"""Scan one proteome for its families."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.cli.scan_hits import write_hits
from proteinreg.detector.scanning import Scan, prepared_search

with running(snakemake) as job:
    options = dict(job.params.options)
    cache = job.config["cache"] if options.pop("keep_embeddings") else None
    search = prepared_search(
        job.input.models, esm2=options.pop("esm2"), cache=cache, device=job.config["device"], fast=options.pop("fast")
    )
    scan = Scan(
        search,
        [Path(job.input.proteins)],
        database_size=None,
        threads=job.threads,
        progress=not job.config["progress"],
        **options,
    )
    write_hits(scan, *paths(job.output))
