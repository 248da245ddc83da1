"""Write one problem of the search's benchmark."""

from proteinreg.benchmark.jobs import paths, running
from proteinreg.benchmark.sensitivity.files import Files
from proteinreg.benchmark.sensitivity.problems import named_problem

with running(snakemake) as job:
    problem = named_problem(job.wildcards.problem, Files(*paths(job.input)))
    problem.reduced(*job.params.most).save(paths(job.output)[0].parent)
