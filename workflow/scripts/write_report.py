"""Write the report's pages."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.report.html_report import write_report

with running(snakemake) as job:
    write_report(paths(job.input.tasks), paths(job.input.records), job.params.config, Path(job.output[0]))
