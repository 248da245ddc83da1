"""Join SCOP 1.67's classification to ASTRAL's sequences."""

from pathlib import Path

from proteinreg.benchmark.config.sources import REBUILT_FROM
from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.stages.rebuilding import rebuild

with running(snakemake) as job:
    rebuild(REBUILT_FROM, Path(job.output.domains), Path(job.output.names))
