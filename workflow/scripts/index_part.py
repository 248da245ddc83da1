"""Embed one part."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.search.indexing import Indexer
from proteinreg.search.parts import index_part

with running(snakemake) as job:
    indexer = Indexer(job.params.esm2, job.config["device"], job.threads, progress=not job.config["progress"])
    index_part(Path(job.input.part), Path(job.output[0]), indexer)
