"""Join a proteome's parts, and write its tables and its page."""

from pathlib import Path

from proteinreg.annotation.writing import write_annotations
from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.stages.annotating import joined_parts

with running(snakemake) as job:
    write_annotations(
        joined_parts(paths(job.input)),
        Path(job.output.domains),
        form=job.params.choices["format"],
        per_protein=Path(job.output.proteins),
        counts=Path(job.output.counts),
        page=Path(job.output.page),
        title=f"Domains of {job.wildcards.name}",
        threshold=job.params.choices["evalue"],
    )
