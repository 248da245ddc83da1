"""Join SCOP 1.67's classification to ASTRAL's sequences."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.stages.rebuilding import rebuild
from proteinreg.config.sources import rebuilt_from

with running(snakemake) as job:
    rebuild(rebuilt_from(), Path(job.output.domains), Path(job.output.names))
