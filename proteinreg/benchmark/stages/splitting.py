"""Splitting SCOP's domains, or the user's, into tasks."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from proteinreg.benchmark.config.scop_data import Data, published_list_holding
from proteinreg.benchmark.config.sources import REBUILT, REBUILT_NOTE, TASK_RULES
from proteinreg.benchmark.stages.fetching import second_address_used
from proteinreg.errors import InputError, some_of
from proteinreg.io.checksums import require_checksum
from proteinreg.scop import astral, labelled
from proteinreg.scop.extension import add_supplied
from proteinreg.scop.presplit import is_presplit, read_presplit
from proteinreg.scop.splits import Split, draw_task, find_tasks, split_domains
from proteinreg.scop.tasks import Domain, Task, write_tasks

log = logging.getLogger(__name__)


def split(
    source: Path,
    task_list: Path | None,
    names: Path | None,
    *,
    labels: Path | None = None,
    data: Data,
    tunes: bool,
    keep_close_copies: bool,
    seed: int,
    tune_file: Path,
    test_file: Path,
) -> None:
    """Write the tuning tasks and the test tasks to a file each. `tunes` says whether any method is tuned."""
    about = _about(source, data) | {"seed": seed}
    listed = astral.read_task_list(task_list, any_names=data.has_own_names) if task_list else None
    if labels:
        splits, about["negatives"] = _labelled_splits(source, labels, data.max_length, seed)
        about["labels"] = labels.name
        listed = _present(list(splits) if listed is None else listed, splits, labels)
        roles = data.roles(listed, tunes)
    elif is_presplit(source):
        splits = read_presplit(source)
        listed = _present(_ready_tasks(splits, data.tasks) if listed is None else listed, splits, source)
        roles = data.roles(listed, tunes)
        about["negatives"] = "as they were given"
    else:
        domains = astral.read_astral(source)
        if listed is None:
            listed = whole = find_tasks(domains, TASK_RULES.get(data.tasks, TASK_RULES["families"]))
        else:
            whole = _whole_list(listed, domains)
        roles = data.roles(listed, tunes)
        splits = split_domains(domains, whole, data.negatives, seed, only=list(roles))
    titles = astral.read_names(names) if names else {}
    tasks = []
    for name, role in roles.items():
        drawing = {"max_length": data.max_length, "seed": seed}
        task = draw_task(name, role, splits[name], per_class=data.per_class, title=titles.get(name, ""), **drawing)
        if splits[name].homologs:
            task = add_supplied(task, splits[name].homologs, keep_close_copies=keep_close_copies, **drawing)
        tasks.append(replace(task, family_names=titles))
    warnings = _warnings(tasks, listed, data, tunes)
    for warning in warnings:
        log.warning("warning: %s", warning)
    notes = [REBUILT_NOTE, *warnings] if data.source == REBUILT else warnings
    tuning, testing = [t for t in tasks if t.role == "tune"], [t for t in tasks if t.role == "test"]
    write_tasks(tune_file, tuning, {"data": about, "notes": notes})
    write_tasks(test_file, testing, {"data": about, "notes": notes})
    log.info("Tasks: %d to tune on and %d to test on", len(tuning), len(testing))


def _about(source: Path, data: Data) -> dict[str, Any]:
    sha256 = require_checksum(source, data.sha256) if source.is_file() else None
    about = {"file": source.name, "sha256": sha256} | data.model_dump(exclude={"sha256", "labels", "only", "names"})
    if address := second_address_used(source):
        about["copy from"] = address
    return about


def _labelled_splits(sequences: Path, labels: Path, max_length: int, seed: int) -> tuple[dict[str, Split], str]:
    """Split labelled sequences into tasks, and say in words where their test negatives come from."""
    domains, groups = labelled.read_labelled(sequences, labels, max_length)
    clusters = labelled.similarity_clusters(domains)
    log.info("%d sequences lie in %d clusters of similar ones.", len(domains), len(clusters))
    if groups:
        return labelled.split_by_group(clusters, groups, seed), "half of the other groups' labels"
    return labelled.split_by_label(clusters, seed), "the other labels' sequences in the same fold"


def _ready_tasks(splits: dict[str, Split], rule: str) -> list[str]:
    codes = sorted(filter(astral.is_task_code, splits), key=astral.scop_order)
    if rule in TASK_RULES:
        return [name for name in codes if name.count(".") + 1 == TASK_RULES[rule]]
    return codes + sorted(splits.keys() - codes)


def _present(listed: list[str], splits: dict[str, Split], source: Path) -> list[str]:
    if missing := [name for name in listed if name not in splits]:
        raise InputError(
            f"{source} lacks {len(missing)} of the {len(listed)} listed tasks, such as {missing[0]}. "
            f"To use the tasks that it has ({some_of(list(splits))}), set data.tasks to all."
        )
    return listed


def _whole_list(listed: list[str], domains: Sequence[Domain]) -> list[str]:
    """List the tasks whose superfamilies give negatives. Fewer negatives would make a short list's tasks easier."""
    depths = {name.count(".") + 1 for name in listed}
    return published_list_holding(listed) or [*listed, *(name for at in depths for name in find_tasks(domains, at))]


def _warnings(tasks: Sequence[Task], listed: Sequence[str], data: Data, tunes: bool) -> list[str]:
    """Warn of test tasks on which fixed settings may have been chosen."""
    published = None if tunes else published_list_holding(listed)
    tuning_tasks = published[: len(published) // 2] if published else listed[: data.tuning_count(listed)]
    seen = ", ".join(task.name for task in tasks if task.role == "test" and task.name in tuning_tasks)
    return [f"These are tuning tasks in the full run, so settings chosen there favour them: {seen}."] if seen else []
