"""Write every task's sequences as FASTA."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.scop.presplit import write_presplit
from proteinreg.scop.tasks import read_tasks

with running(snakemake) as job:
    write_presplit(read_tasks(*paths(job.input)), Path(job.output[0]))
