"""An image task: one random subset of the training images."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from proteinreg.images.datasets import CLASSES, LabelledImages
from proteinreg.io.files import digest
from proteinreg.io.task_files import read_task_file, write_task_file

# The kernel of a GAN's distance lies in (0, 1], so a squared distance is below this.
FARTHEST = 2.0


@dataclass(frozen=True)
class Selection:
    """Some of the images in a file that `LabelledImages.save` wrote."""

    file: str
    sha256: str
    indices: list[int]

    def load(self) -> LabelledImages:
        """The images themselves."""
        return _stored(self.file, self.sha256).take(self.indices)


@dataclass(frozen=True)
class ImageTask:
    """A tuning task is evaluated on its validation images, and names no test image."""

    name: str
    role: Literal["tune", "test"]
    dataset: str
    goal: Literal["classify", "generate"]
    train: Selection
    validation: Selection
    evaluation: Selection
    title: str = ""

    @property
    def group(self) -> str:
        """The cluster of related tasks that this one is in. Random subsets are each their own."""
        return self.name

    @property
    def test_table(self) -> dict[str, Any]:
        """The columns that say what each score is of."""
        return {"image": self.evaluation.indices, "label": self.evaluation.load().labels}

    def metrics(self, scores: np.ndarray) -> dict[str, float]:
        """A classifier scores each image's margin. A GAN scores FARTHEST less each image's term in the distance.

        Either way a diverged run, whose scores are zero, counts as having learnt nothing.
        """
        if self.goal == "generate":
            return {"mmd": max(0, FARTHEST - float(scores.mean(dtype=float))) ** 0.5}
        return {"accuracy": accuracy(scores)}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that decides a run on this task."""
        parts = self.train, self.validation, self.evaluation
        return digest(self.name, self.dataset, self.goal, [(part.sha256, part.indices) for part in parts])


def accuracy(margins: np.ndarray) -> float:
    """A tie counts as a guess."""
    return float((margins > 0).mean() + (margins == 0).mean() / CLASSES)


def write_tasks(path: Path, tasks: Sequence[ImageTask], about: dict[str, Any]) -> None:
    """Write a task file. `about` says where the images came from."""
    write_task_file(path, "images", {"images": about}, tasks=[asdict(task) for task in tasks])


def read_tasks(path: Path) -> list[ImageTask]:
    """Read what `write_tasks` wrote."""
    return [
        ImageTask(**entry | {part: Selection(**entry[part]) for part in ("train", "validation", "evaluation")})
        for entry in read_task_file(path)["tasks"]
    ]


@lru_cache(maxsize=2)
def _stored(file: str, sha256: str) -> LabelledImages:
    return LabelledImages.load(Path(file))
