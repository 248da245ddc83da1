"""Join the parts' hits of one round."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.search.spool import spooling

with running(snakemake) as job, spooling(paths(job.input)) as found:
    found.save(Path(job.output[0]))
