"""Download an ESM-2 model, and note which weights it has."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.embedding.model_files import model_revision
from proteinreg.io.files import write_document

with running(snakemake) as job:
    about = {"model": job.params.model, "revision": model_revision(job.params.model)}
    write_document(Path(job.output[0]), "proteinreg language model", 1, about)
