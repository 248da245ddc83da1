"""Measure the rule of `annotate` on each tool's hits, at several thresholds."""

from pathlib import Path

import pandas as pd

from proteinreg.annotation.choosing import Rule
from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.annotating import THRESHOLDS, measures, read_hits
from proteinreg.benchmark.sensitivity.annotation_samples import read_samples
from proteinreg.benchmark.sensitivity.files import Files
from proteinreg.io.files import write_table

with running(snakemake) as job:
    rows = []
    for (problem, tool), path in zip(job.params.searches, paths(job.input.hits), strict=True):
        samples, hits = read_samples(problem, Files(*paths(job.input.pinned)), job.params.most_queries), read_hits(path)
        rows += [{"problem": problem, "tool": tool, "evalue": e} | measures(samples, hits, Rule(e)) for e in THRESHOLDS]
    write_table(Path(job.output[0]), pd.DataFrame(rows).round(4))
