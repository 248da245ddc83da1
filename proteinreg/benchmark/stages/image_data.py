"""Decoding a dataset of images, and drawing its random subsets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from proteinreg.benchmark.config.images import Images
from proteinreg.errors import InputError
from proteinreg.images.datasets import LabelledImages, read_dataset
from proteinreg.images.settings import Dataset
from proteinreg.images.tasks import ImageTask, Selection, write_tasks
from proteinreg.io.files import seed_from, sha256_of


def decode(dataset: Dataset, files: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Store a dataset's training images and its test images as a file of arrays each."""
    for part, output in zip(read_dataset(dataset, files), outputs, strict=True):
        part.save(output)


def split(
    decoded: Sequence[Path], images: Images, goal: Literal["classify", "generate"], seed: int, outputs: Sequence[Path]
) -> None:
    """Draw subset 0 for tuning and the others for testing. Each has validation images that it does not train on."""
    available, testable = (len(LabelledImages.load(path).labels) for path in decoded)
    size = available - images.validation_size if images.train_size == "all" else images.train_size
    if not 0 < size <= available - images.validation_size:
        raise InputError(
            f"images.train_size ({images.train_size}) and images.validation_size ({images.validation_size}) "
            f"do not fit in the {available:,} training images of {images.dataset}."
        )
    pool, held_out = ((str(path), sha256_of(path)) for path in decoded)
    tested = np.sort(np.random.default_rng(0).permutation(testable)[: images.test_size])

    def subset(number: int) -> ImageTask:
        order = np.random.default_rng(seed_from("subset", number, seed)).permutation(available).tolist()
        train, validation = Selection(*pool, order[:size]), Selection(*pool, order[size:][: images.validation_size])
        evaluation = Selection(*held_out, tested.tolist()) if number else validation
        role: Literal["tune", "test"] = "test" if number else "tune"
        return ImageTask(f"subset{number}", role, images.dataset, goal, train, validation, evaluation)

    about = {
        "dataset": images.dataset,
        "train": size,
        "validation": images.validation_size,
        "test": len(tested),
        "sha256": pool[1],
        "seed": seed,
    }
    write_tasks(outputs[0], [subset(0)] if images.validation_size else [], about)
    write_tasks(outputs[1], [subset(number + 1) for number in range(images.subsets)], about)
