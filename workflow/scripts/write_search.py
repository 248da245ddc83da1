"""Write the last round's hits, and their page."""

from contextlib import nullcontext
from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.hits.results import Hits, Results
from proteinreg.hits.writing import write_hits
from proteinreg.search.indexing import finished_index
from proteinreg.search.spool import spooling

with running(snakemake) as job, spooling([Path(job.input.hits)]) as found:
    queries, size = finished_index(Path(job.input.queries)), int(Path(job.input.proteins).read_text())
    results = Results("query", queries, found.hits, job.params.targets, size, job.params.options["evalue"])
    output = f"{job.output.table}/" if job.params.format == "a3m" else job.output.table
    write_hits(Hits(nullcontext(results)), output, form=job.params.format, page=Path(job.output.page))
