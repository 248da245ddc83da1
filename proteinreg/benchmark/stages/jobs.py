"""Unpacking a Snakemake job into a call of its stage. Each function has its rule's name, and imports what it needs."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proteinreg.config.plan import Plan
from proteinreg.errors import exit_on_error
from proteinreg.runtime.process import prepare_process

if TYPE_CHECKING:
    from proteinreg.benchmark.runner import Runner

Job = Any  # The object that Snakemake gives a script.


def run_job(job: Job) -> None:
    log = logging.getLogger("proteinreg")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    with exit_on_error():
        log.addHandler(logging.FileHandler(job.log[0], "w", encoding="utf-8"))
        # Not by the rule's name, which a workflow that imports ours may change.
        globals()[job.params.stage](job)


def fetch(job: Job) -> None:
    from proteinreg.benchmark.stages import fetching

    role, source = job.params.download
    fetching.fetch(source, role, Path(job.output[0]))


def split(job: Job) -> None:
    from proteinreg.benchmark.stages import protein_data
    from proteinreg.config.proteins import Data

    files = Path(job.input.source), _optional(job.input.task_list), _optional(job.input.names)
    protein_data.split(*files, Data(**job.params.data), job.params.seed, _paths(job.output))


def index(job: Job) -> None:
    from proteinreg.benchmark.stages import protein_data

    protein_data.index(Path(job.input[0]), job.params.engine, job.params.sha256, Path(job.output[0]))


def extend(job: Job) -> None:
    from proteinreg.benchmark.stages import protein_data
    from proteinreg.config.proteins import Extension

    tasks, database = Path(job.input.tasks), _optional(job.input.database)
    settings = Extension(**job.params.extension), job.params.max_length, job.params.seed
    protein_data.extend(tasks, database, *settings, Path(job.config["cache"]), job.threads, Path(job.output[0]))


def decode(job: Job) -> None:
    from proteinreg.benchmark.stages import image_data

    image_data.decode(job.params.dataset, _paths(job.input), _paths(job.output))


def split_images(job: Job) -> None:
    from proteinreg.benchmark.stages import image_data
    from proteinreg.config.images import Images

    settings = Images(**job.params.images), job.params.goal, job.params.seed
    image_data.split(_paths(job.input), *settings, _paths(job.output))


def fetch_model(job: Job) -> None:
    from proteinreg.embedding.model_files import model_revision
    from proteinreg.io.files import write_document

    about = {"model": job.params.model, "revision": model_revision(job.params.model)}
    write_document(Path(job.output[0]), "proteinreg language model", 1, about)


def embed(job: Job) -> None:
    from proteinreg.embedding.store import Embeddings, Layer
    from proteinreg.proteins.tasks import read_tasks
    from proteinreg.runtime.devices import resolve_device

    prepare_process(job.threads)
    store = Embeddings(resolve_device(job.config["device"]), Path(job.config["cache"]), stride=1)
    layers = [Layer.of(job.params.model, depth) for depth in job.params.layers]
    tasks = read_tasks(Path(job.input.tasks))
    store.fill((s for task in tasks for s in task.train_sequences + task.test_sequences), layers)


def tune(job: Job) -> None:
    from proteinreg.benchmark.stages import fitting

    files = Path(job.input.tasks), _paths(job.input.parts)
    fitting.tune(*files, Plan(**job.params.plan), job.params.seed, _runner(job), Path(job.output[0]))


def select(job: Job) -> None:
    from proteinreg.benchmark.stages import fitting

    fitting.select(_paths(job.input), Path(job.output[0]))


def train(job: Job) -> None:
    from proteinreg.benchmark.stages import fitting

    files = Path(job.input.tasks), Path(job.input.tuned)
    fitting.train(*files, Plan(**job.params.plan), job.params.seeds, _runner(job), Path(job.output[0]))


def keep(job: Job) -> None:
    from proteinreg.benchmark.records import read_record
    from proteinreg.benchmark.stages import fitting, keeping

    chosen = read_record(Path(job.input.trained)).chosen
    runs = fitting.final_runs(Path(job.input.tasks), chosen, Plan(**job.params.plan), job.params.seeds)
    where = Path(job.config["cache"]), job.config["device"], job.threads
    keeping.keep(runs, _runner(job).outcomes(runs), *where, Path(job.output[0]))


def compare(job: Job) -> None:
    from proteinreg.benchmark.stages import comparing

    files = _paths(job.input.tasks), _paths(job.input.records)
    comparing.compare(*files, job.params.experiment, Path(job.output.scores).parent)


def report(job: Job) -> None:
    from proteinreg.report.benchmark import write_report

    write_report(_paths(job.input.tasks), _paths(job.input.records), job.params.config, Path(job.output[0]))


def train_family(job: Job) -> None:
    from proteinreg import detector

    files: dict[str, Any] = {"negatives": next(iter(job.input.negatives), None), "database": job.input.database or None}
    where = {"cache": job.config["cache"], "device": job.config["device"], "threads": job.threads}
    detector.train(job.input.sequences, **files, **where, **job.params.options, progress=True).save(job.output[0])


def scan(job: Job) -> None:
    from proteinreg.detector.scanning import Scan, prepared_search
    from proteinreg.report.hits import write_hits

    options = dict(job.params.options)
    cache = job.config["cache"] if options.pop("keep_embeddings") else None
    where = {"esm2": options.pop("esm2"), "cache": cache, "device": job.config["device"]}
    search = prepared_search(job.input.models, **where, fast=options.pop("fast"))
    task = Scan(search, Path(job.input.proteins), database_size=None, threads=job.threads, progress=True, **options)
    write_hits(task, *_paths(job.output))


def _runner(job: Job) -> "Runner":
    from proteinreg.benchmark.runner import Runner

    return Runner(Path(job.config["cache"]), job.config["device"], job.threads)


def _optional(given: Any) -> Path | None:
    return Path(given) if given else None


def _paths(given: Any) -> list[Path]:
    return [Path(path) for path in given]
