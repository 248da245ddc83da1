"""Embed a problem's queries or targets. Problems share most of their proteins, through the cache."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.search.indexing import Indexer

with running(snakemake) as job:
    indexer = Indexer(job.params.esm2, job.config["device"], job.threads, cache=Path(job.config["cache"]))
    indexer.add([Path(job.input.proteins)], Path(job.output[0]))
