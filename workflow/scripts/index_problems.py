"""Index the queries and the targets of every problem."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.search.indexing import Indexer

with running(snakemake) as job:
    indexer = Indexer(job.params.esm2, job.config["device"], job.threads, cache=Path(job.config["cache"]))
    for proteins, index in zip(paths(job.input.proteins), paths(job.output), strict=True):
        indexer.add([proteins], index)
