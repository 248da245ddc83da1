"""Join the shards of one method's runs."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.records import joined, read_record, write_record

with running(snakemake) as job:
    write_record(Path(job.output[0]), joined([read_record(path) for path in paths(job.input)]))
