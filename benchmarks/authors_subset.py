"""Train the CIFAR-10 baseline on the very 1,000 images that the authors' program takes by default.

    python benchmarks/authors_subset.py results/cifar1k_vgg11-cpu -o authors_subset.tsv

Run it where the preset cifar1k_vgg11-cpu has run. It trains once with the preset's settings and once with the authors',
to show how much of a gap to the paper is due to the subset, and how much to the settings.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.runner import Runner
from proteinreg.benchmark.stages.fitting import final_runs
from proteinreg.images.tasks import read_tasks
from proteinreg.io.files import write_table

AUTHORS_SEED, IMAGES = 42, 50_000
AUTHORS_SETTINGS = {"learning_rate": 0.05, "weight_decay": 5e-4}


def with_authors_images(task):
    """Their shuffle begins with the training images, and ends with the validation images."""
    order = np.random.RandomState(AUTHORS_SEED).permutation(IMAGES).tolist()
    train = replace(task.train, indices=order[: len(task.train.indices)])
    validation = replace(task.validation, indices=order[-len(task.validation.indices) :])
    return replace(task, name="authors", train=train, validation=validation)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    given = parser.parse_args()
    config = load_config({"preset": "cifar1k_vgg11-cpu"})
    plan, task = config.plan("weight_decay"), with_authors_images(read_tasks(given.results / "tasks/test.json")[0])
    choices = [plan.fixed["plain"], plan.fixed["plain"] | AUTHORS_SETTINGS]
    runs = [run for settings in choices for run in final_runs([task], {"plain": settings}, plan, [0])]
    outcomes = Runner(Path(config.cache), config.device, len(runs)).outcomes(runs)
    rows = [
        settings | task.metrics(outcome.scores) | {"processor": outcome.details["processor"]}
        for settings, outcome in zip(choices, outcomes, strict=True)
    ]
    write_table(given.output, pd.DataFrame(rows).round(4))


if __name__ == "__main__":
    main()
