"""Sharing a stage's tasks among jobs.

A shard's files lie under `shards/<name>/` in the results folder. Its name is like 3of6, or is that of a single task.
The rules call that folder `shard`, and it is empty for a job that takes all the tasks.
"""

import math
import re
from collections.abc import Sequence
from typing import Protocol, TypeVar

from proteinreg.benchmark.config.methods import KINDS
from proteinreg.benchmark.config.plan import Plan
from proteinreg.errors import InputError, suggestion
from proteinreg.training.registry import STRENGTHS

# With fewer runs than this, a GPU spends most of a step on launching kernels.
_RUNS_THAT_FILL_A_GPU = 50
_NUMBERED = re.compile(r"shards/(\d+)of(\d+)/")


class _Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item")
Named = TypeVar("Named", bound=_Named)


def numbered_shards(count: int) -> list[str]:
    """Name the folders of `count` shards."""
    return [f"shards/{number}of{count}/" for number in range(1, count + 1)]


def task_shard(task: str) -> str:
    """Name the folder of the shard that holds one task alone."""
    return f"shards/{task}/"


def is_one_task(shard: str) -> bool:
    """Say whether a shard is named after a task."""
    return bool(shard) and not _NUMBERED.fullmatch(shard)


def shard_count(tasks: int, tasks_per_job: int) -> int:
    """Count the fewest shards that hold no more than `tasks_per_job` tasks each."""
    return max(1, math.ceil(tasks / tasks_per_job))


def gpu_shard_count(tasks: int, tasks_per_job: int, plan: Plan, seeds: int, *, tuning: bool) -> int:
    """Count shards as `shard_count` does, but few enough that each job has the runs to fill a GPU."""
    if not KINDS[plan.kind].stacks:
        return shard_count(tasks, tasks_per_job)
    # Runs share a stack if they differ only in task, seed and strengths.
    strengths = math.prod(len(values) for name, values in plan.grid.items() if name in STRENGTHS)
    stacked = tasks * (strengths if tuning else seeds)
    return min(shard_count(tasks, tasks_per_job), max(1, stacked // _RUNS_THAT_FILL_A_GPU))


def fraction(shard: str, tasks: int) -> float:
    """Estimate the share of all tasks that a shard holds."""
    if match := _NUMBERED.fullmatch(shard):
        return 1 / int(match[2])
    return 1 / max(1, tasks) if shard else 1


def share_of(items: Sequence[Item], shard: str) -> list[Item]:
    """Give a numbered shard's stretch of `items`. Any other shard has them all."""
    if not (match := _NUMBERED.fullmatch(shard)):
        return list(items)
    number, count = int(match[1]), int(match[2])
    return list(items[len(items) * (number - 1) // count : len(items) * number // count])


def tasks_in(tasks: Sequence[Named], shard: str) -> list[Named]:
    """Give the tasks that a shard holds. Neighbours stay together, since they share their searches."""
    if not is_one_task(shard):
        return share_of(tasks, shard)
    return [task_named(tasks, shard.split("/")[1])]


def task_named(tasks: Sequence[Named], name: str) -> Named:
    """Find the task of that name. Raises InputError if there is none."""
    for task in tasks:
        if task.name == name:
            return task
    raise InputError(f"there is no task {name} here. {suggestion(name, [task.name for task in tasks])}")
