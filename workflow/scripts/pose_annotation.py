"""Write the queries and the library of one part of the benchmark of `annotate`."""

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.annotation_samples import read_samples, write_problem
from proteinreg.benchmark.sensitivity.files import Files

with running(snakemake) as job:
    files = Files(*paths(job.input))
    samples = read_samples(job.wildcards.problem, files, job.params.most_queries)
    write_problem(samples, files.library, job.params.most_targets, paths(job.output)[0].parent)
