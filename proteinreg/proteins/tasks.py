"""A task: a training set, an evaluation set and a role."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from proteinreg.io.files import digest
from proteinreg.io.task_files import read_task_file, write_task_file
from proteinreg.metrics import ranking_metrics

Role = Literal["tune", "test"]
_SETS = ("train_positives", "train_negatives", "test_positives", "test_negatives")


class Domain(NamedTuple):
    id: str
    family: str  # SCOP's class.fold.superfamily.family; empty where it is not known
    sequence: str


@dataclass(frozen=True)
class Task:
    name: str
    role: Role
    train_positives: list[Domain]
    train_negatives: list[Domain]
    test_positives: list[Domain]
    test_negatives: list[Domain]
    title: str = ""
    counts: dict[str, int] = field(default_factory=dict)  # what extension and the leak audit found

    @property
    def group(self) -> str:
        """Tasks of one group share their positives, so their scores are not independent."""
        return self.name.rpartition(".")[0]

    @property
    def test_domains(self) -> list[Domain]:
        return self.test_positives + self.test_negatives

    @property
    def train_sequences(self) -> list[str]:
        return [domain.sequence for domain in self.train_positives + self.train_negatives]

    @property
    def test_sequences(self) -> list[str]:
        return [domain.sequence for domain in self.test_domains]

    @property
    def train_labels(self) -> np.ndarray:
        return np.repeat([1, 0], [len(self.train_positives), len(self.train_negatives)])

    @property
    def test_labels(self) -> np.ndarray:
        return np.repeat([1, 0], [len(self.test_positives), len(self.test_negatives)])

    @property
    def test_table(self) -> dict[str, Any]:
        ids, families, _ = zip(*self.test_domains, strict=True)
        return {"id": ids, "family": families, "label": self.test_labels}

    def metrics(self, scores: np.ndarray) -> dict[str, float]:
        """The first is the one to tune on."""
        return ranking_metrics(self.test_labels, scores)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a method can see."""
        return digest(self.name, self.train_sequences, len(self.train_positives), self.test_sequences)


def write_tasks(path: Path, tasks: Sequence[Task], provenance: dict[str, Any]) -> None:
    """Store each domain once: tasks share most of their negatives."""
    index: dict[Domain, int] = {}
    entries = [
        {"name": task.name, "role": task.role, "title": task.title, "counts": task.counts}
        | {part: [index.setdefault(domain, len(index)) for domain in getattr(task, part)] for part in _SETS}
        for task in tasks
    ]
    write_task_file(path, "proteins", provenance, tasks=entries, domains=list(index))


def read_tasks(*paths: Path) -> list[Task]:
    tasks = []
    for path in paths:
        document = read_task_file(path)
        domains = [Domain(*fields) for fields in document["domains"]]
        for entry in document["tasks"]:
            tasks.append(Task(**entry | {part: [domains[i] for i in entry[part]] for part in _SETS}))
    return tasks
