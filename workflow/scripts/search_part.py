"""Search one part of the targets, in one round."""

from pathlib import Path

from proteinreg.benchmark.jobs import paths, running
from proteinreg.search.indexing import finished_index
from proteinreg.search.searching import Rounds, Settings
from proteinreg.search.spool import spooling

with running(snakemake) as job:
    queries, targets = finished_index(Path(job.input.queries)), finished_index(Path(job.input.targets))
    size = int(Path(job.input.proteins).read_text())
    rounds = Rounds(queries, Settings(**job.params.options), size, job.threads, not job.config["progress"])
    with spooling(paths(job.input.earlier)) as earlier, spooling() as found:
        rounds.run(int(job.wildcards.round), earlier, [targets], found)
        found.save(Path(job.output[0]))
