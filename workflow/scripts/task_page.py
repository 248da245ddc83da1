"""Write one task's page."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.report.html_report import write_task_page

with running(snakemake) as job:
    write_task_page(
        job.wildcards.task, paths(job.input.tasks), paths(job.input.records), job.params.config, Path(job.output[0])
    )
