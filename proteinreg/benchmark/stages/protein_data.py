"""From SCOP's files to balanced, audited tasks."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from proteinreg.config.proteins import Data, Extension
from proteinreg.config.sources import TASK_RULES
from proteinreg.errors import InputError
from proteinreg.io.cache import ArrayCache
from proteinreg.io.checksums import require_checksum
from proteinreg.io.task_files import read_provenance
from proteinreg.proteins import extension, scop
from proteinreg.proteins.homologs import HomologSearch, build_database
from proteinreg.proteins.presplit import is_presplit, read_presplit
from proteinreg.proteins.splits import Split, draw_task, find_tasks, split_domains
from proteinreg.proteins.tasks import Task, read_tasks, write_tasks

log = logging.getLogger(__name__)

_MOST_QUERIES_A_TASK = 10


def split(
    source: Path, task_list: Path | None, names: Path | None, data: Data, seed: int, outputs: Sequence[Path]
) -> None:
    """Write the tuning tasks and the test tasks to a file each."""
    provenance = {"file": source.name, "sha256": require_checksum(source, data.sha256) if source.is_file() else None}
    presplit = is_presplit(source)
    listed = scop.read_task_list(task_list) if task_list else None
    splits = _presplit(source, listed, data) if presplit else _from_astral(source, listed, data, seed)
    tuning = data.tuning_tasks or len(splits) // 2
    if not 0 < tuning < len(splits):
        raise InputError(
            f"data.tasks ({data.tasks}) gives {len(splits)} tasks in {source}, of which {tuning} would be for tuning "
            "(data.tuning_tasks). A benchmark needs a task to tune on and a task to test on."
        )
    titles = scop.read_names(names) if names else {}
    tasks = [
        draw_task(
            name,
            "tune" if index < tuning else "test",
            parts,
            per_class=data.per_class,
            max_length=data.max_length,
            seed=seed,
            title=titles.get(name, ""),
        )
        for index, (name, parts) in enumerate(splits.items())
    ]
    provenance["negatives"] = "as in the archive" if presplit else data.negatives
    for output, part in zip(outputs, (tasks[:tuning], tasks[tuning:]), strict=True):
        write_tasks(output, part, {"data": provenance})
    log.info("%d tasks: %d to tune on and %d to test on", len(tasks), tuning, len(tasks) - tuning)


def _from_astral(source: Path, listed: list[str] | None, data: Data, seed: int) -> dict[str, Split]:
    domains = scop.read_astral(source)
    return split_domains(
        domains, find_tasks(domains, TASK_RULES[data.tasks]) if listed is None else listed, data.negatives, seed
    )


def _presplit(source: Path, listed: list[str] | None, data: Data) -> dict[str, Split]:
    found = read_presplit(source)
    if listed is None:
        listed = sorted((name for name in found if name.count(".") + 1 == TASK_RULES[data.tasks]), key=scop.scop_order)
    if missing := [name for name in listed if name not in found]:
        raise InputError(
            f"{source} lacks {len(missing)} of the {len(listed)} listed tasks, such as {missing[0]}. "
            "To use the tasks that it has, set data.tasks to families or superfamilies."
        )
    return {name: found[name] for name in listed}


def index(source: Path, engine: str, sha256: str | None, output: Path) -> None:
    log.info("Indexing %s (%.0f MB) for %s", source, source.stat().st_size / 1e6, engine)
    build_database(source, output, engine, require_checksum(source, sha256))


def extend(
    tasks: Path,
    database: Path | None,
    settings: Extension,
    max_length: int,
    seed: int,
    cache: Path,
    threads: int,
    output: Path,
) -> None:
    drawn, provenance = read_tasks(tasks), read_provenance(tasks)
    provenance["extension"] = settings.model_dump(exclude={"database"})
    search = None
    if database:
        search = HomologSearch(database, ArrayCache(cache / "searches"), rounds=settings.rounds, evalue=settings.evalue)
        provenance["extension"] |= search.about
        short = [task for task in drawn if len(task.train_positives) < len(task.train_negatives)]
        queries = {domain for task in short for domain in task.train_positives[:_MOST_QUERIES_A_TASK]}
        minutes = len(queries) * search.seconds_per_query / threads / 60
        log.info("%d of %d tasks are short of positives: about %.0f min of searches", len(short), len(drawn), minutes)

    def extended(task: Task) -> Task:
        keep = settings.keep_close_copies
        task = extension.extend(task, search, keep_close_copies=keep, max_length=max_length, seed=seed)
        log.info(
            "%s: %d hits added, %d positives repeated", task.name, task.counts["hits_added"], task.counts["repeated"]
        )
        return task

    with ThreadPoolExecutor(threads) as pool:
        write_tasks(output, list(pool.map(extended, drawn)), provenance)
