"""Make one table of the search's benchmark."""

from pathlib import Path

import pandas as pd

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.alignments import aligned_pairs, ends
from proteinreg.benchmark.sensitivity.measures import Search, kinds, phmmers_hits, summary, worst_queries
from proteinreg.io.files import write_table

MEASURES = {measure.__name__: measure for measure in (summary, kinds, worst_queries, phmmers_hits, ends, aligned_pairs)}

with running(snakemake) as job:
    given = zip(job.params.tools, paths(job.input.labels), paths(job.input.hits), strict=True)
    searches = [Search.load(tool, labels.parent, hits, job.params.iterated_queries) for tool, labels, hits in given]
    write_table(Path(job.output[0]), pd.DataFrame(MEASURES[job.wildcards.table](searches)).round(4))
