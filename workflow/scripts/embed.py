"""Put ESM-2's features of the tasks' sequences in the cache."""

from pathlib import Path

from proteinreg.benchmark.jobs import running
from proteinreg.benchmark.shards import share_of
from proteinreg.embedding.store import Embeddings, Layer
from proteinreg.runtime.devices import resolve_device
from proteinreg.runtime.process import prepare_process
from proteinreg.scop.tasks import read_tasks

with running(snakemake) as job:
    prepare_process(job.threads)
    tasks = read_tasks(Path(job.input.tasks))
    # Tasks have most of their negatives in common, so shards divide the sequences and not the tasks.
    sequences = sorted({sequence for task in tasks for sequence in task.train_sequences + task.test_sequences})
    store = Embeddings(resolve_device(job.config["device"]), Path(job.config["cache"]), stride=1)
    layers = [Layer.of(job.params.model, depth) for depth in job.params.layers]
    share = share_of(sequences, job.wildcards.shard)
    store.fill(share, layers)
    if job.params.codes:
        store.fill_codes(share, job.params.model)
