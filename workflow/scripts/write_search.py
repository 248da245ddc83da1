"""Write the last round's hits, and their page."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.cli.search_hits import write_search
from proteinreg.io.files import writing
from proteinreg.search.indexing import finished_index
from proteinreg.search.searching import Results
from proteinreg.search.spool import spooling

with running(snakemake) as job, spooling([Path(job.input.hits)]) as found:
    size = int(Path(job.input.proteins).read_text())
    results = Results(finished_index(Path(job.input.queries)), found, size, job.params.options["evalue"])
    with writing(Path(job.output.table)) as table, writing(Path(job.output.page)) as page:
        write_search(results, job.params.format, table, page, job.params.targets)
