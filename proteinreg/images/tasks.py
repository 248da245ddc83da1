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
    """Names some of the images in a file that `LabelledImages.save` wrote."""

    file: str
    sha256: str
    indices: list[int]

    def load(self) -> LabelledImages:
        return _stored(self.file, self.sha256).take(self.indices)


@dataclass(frozen=True)
class ImageTask:
    """One subset's images. A tuning task is evaluated on its validation images, and names no test image."""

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
        """Name the task's cluster of related tasks. Random subsets are independent, so each is its own."""
        return self.name

    @property
    def test_table(self) -> dict[str, Any]:
        """Give the columns that identify each scored image."""
        return {"image": self.evaluation.indices, "label": self.evaluation.load().labels}

    def metrics(self, scores: np.ndarray) -> dict[str, float]:
        """Measure a run by its scores: a classifier's margins, or FARTHEST less each image's term in a GAN's MMD.

        Either way a diverged run, whose scores are zero, counts as having learnt nothing.
        """
        if self.goal == "generate":
            return {"mmd": max(0, FARTHEST - float(scores.mean(dtype=float))) ** 0.5}
        return {"accuracy": accuracy(scores)}

    @cached_property
    def fingerprint(self) -> str:
        """Hash all that decides a run on this task."""
        parts = self.train, self.validation, self.evaluation
        return digest(self.name, self.dataset, self.goal, [(part.sha256, part.indices) for part in parts])


def accuracy(margins: np.ndarray) -> float:
    """Return the share of images with a positive margin. A tie counts as a guess among the classes."""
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
