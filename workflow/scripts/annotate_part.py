"""Annotate one part of a proteome."""

from pathlib import Path

from proteinreg.annotation.annotating import annotate_with
from proteinreg.annotation.choosing import Rule
from proteinreg.annotation.library import own_labels, scop_names, scope_labels
from proteinreg.benchmark.jobs import optional_path, running
from proteinreg.benchmark.stages.annotating import save_part
from proteinreg.search.indexing import Indexer

with running(snakemake) as job:
    indexer = Indexer(threads=job.threads, progress=not job.config["progress"])
    library, names = Path(job.input.library), optional_path(job.input.names)
    if job.input.families:
        labels = scope_labels(Path(job.input.families), scop_names(names))
    else:
        labels = own_labels(library, optional_path(job.input.labels), names, indexer)
    annotations = annotate_with(Path(job.input.proteins), library, labels, Rule(job.params.evalue), indexer)
    save_part(annotations, Path(job.output[0]))
