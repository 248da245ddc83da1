"""Check the queries or the targets, count them, and cut a sequence file into parts."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.io.files import write_text
from proteinreg.search.indexing import Indexer, finished_index, require_lengths
from proteinreg.search.parts import cut
from proteinreg.search.searching import LONGEST_QUERY

with running(snakemake) as job:
    file, indexer = Path(job.input[0]), Indexer(**job.params.reading)
    if job.params.are_queries:
        require_lengths(finished_index(file) if file.is_dir() else indexer.read(file, quiet=True), file, LONGEST_QUERY)
    if file.is_dir():
        count = finished_index(file).proteins
    else:
        count = cut(indexer.read(file, quiet=False), paths(job.output.parts))
    write_text(Path(job.output.proteins), f"{count}\n")
