"""Write the tables as LaTeX, and the figures as PDF and SVG."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.report.manuscript import write_manuscript

with running(snakemake) as job:
    write_manuscript(paths(job.input.tasks), paths(job.input.records), job.params.config, Path(job.output[0]))
