"""Write one method's scores on the test tasks."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.records import read_record
from proteinreg.benchmark.stages.comparing import score_table
from proteinreg.benchmark.tasks import read_tasks
from proteinreg.io.files import write_table

with running(snakemake) as job:
    scores = score_table(read_tasks(Path(job.input.tasks)), [read_record(Path(job.input.record))])
    write_table(Path(job.output[0]), scores)
