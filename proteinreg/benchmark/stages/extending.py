"""Filling each task's short set of positives with homologs from a database."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from proteinreg.benchmark.config.scop_data import Extension
from proteinreg.benchmark.config.sources import Source
from proteinreg.benchmark.provenance import blast_version
from proteinreg.benchmark.shards import tasks_in
from proteinreg.benchmark.stages.fetching import fetch
from proteinreg.io.cache import ArrayCache
from proteinreg.io.checksums import require_checksum
from proteinreg.io.task_files import read_provenance
from proteinreg.scop import extension
from proteinreg.scop.homologs import HomologSearch, build_database
from proteinreg.scop.tasks import Task, read_tasks, write_tasks

log = logging.getLogger(__name__)


def fetch_if_short(task_files: Sequence[Path], database: Source, mirrors: Mapping[str, str]) -> None:
    """Download the database, unless every task has enough positives without it."""
    short = [task.name for task in read_tasks(*task_files) if task.shortfall]
    if not short:
        log.info("No task is short of positives, so no database is needed.")
    elif not Path(database.path).exists():
        log.warning("%d tasks, such as %s, are short of positives. Fetching %s.", len(short), short[0], database.url)
        fetch(database, "database", mirrors)


def index(source: Path, engine: str, sha256: str | None, output: Path) -> None:
    """Prepare a database for searching. One that `fetch_if_short` did not fetch gives an empty folder."""
    output.mkdir(parents=True, exist_ok=True)
    if source.exists():
        log.info("Indexing %s (%.0f MB) for %s", source, source.stat().st_size / 1e6, engine)
        build_database(source, output, engine, require_checksum(source, sha256))


def extend(
    task_file: Path,
    shard: str,
    database: Path | None,
    *,
    settings: Extension,
    max_length: int,
    seed: int,
    cache: Path,
    threads: int,
    output: Path,
) -> None:
    """Balance a shard's tasks, with homologs from `database` where there is one."""
    tasks, provenance = tasks_in(read_tasks(task_file), shard), read_provenance(task_file)
    provenance["extension"] = settings.model_dump()
    search = None
    if database and (database / "about.json").exists():
        search = HomologSearch(database, ArrayCache(cache / "searches"), rounds=settings.rounds, evalue=settings.evalue)
        provenance["extension"] |= search.about
        if settings.engine == "psiblast":
            provenance["extension"]["blast"] = blast_version()
        log.info("%d of %d tasks are short of positives.", sum(task.shortfall > 0 for task in tasks), len(tasks))

    def extended(task: Task) -> Task:
        keep = settings.keep_close_copies
        task = extension.extend(task, search, keep_close_copies=keep, max_length=max_length, seed=seed)
        log.info(
            "%s: %d hits added, %d positives repeated", task.name, task.counts["hits_added"], task.counts["repeated"]
        )
        return task

    with ThreadPoolExecutor(threads) as pool:
        write_tasks(output, list(pool.map(extended, tasks)), provenance)


def gather_tasks(shard_files: Sequence[Path], output: Path) -> None:
    """Join the shards of one role's tasks into one file."""
    write_tasks(output, read_tasks(*shard_files), read_provenance(shard_files[0]))
