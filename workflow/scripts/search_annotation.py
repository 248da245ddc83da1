"""Search the library with one tool, and keep the hits."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.annotating import keep_hits

with running(snakemake) as job:
    keep_hits(job.wildcards.tool, *paths(job.input), Path(job.output[0]), job.threads)
