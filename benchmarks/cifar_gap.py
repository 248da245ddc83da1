"""Change one thing at a time on the validation images, to see what decides the CIFAR-10 baseline.

proteinreg run --preset cifar1k_vgg11-sgd -- results/cifar1k_vgg11-sgd/tasks/tune.json
python benchmarks/cifar_gap.py results/cifar1k_vgg11-sgd/tasks/tune.json -o gap.tsv
"""

import argparse
from pathlib import Path

import pandas as pd

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.runner import Runner
from proteinreg.benchmark.runs import Run
from proteinreg.images.tasks import read_tasks
from proteinreg.io.files import write_table

CHANGES = {
    "reference": {},
    "the subset's own deviations": {"standardization": "subset"},
    "learning rate 0.02": {"learning_rate": 0.02},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--cache", type=Path, default=Path("cache"))
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    (task,) = read_tasks(arguments.tasks)
    assert task.role == "tune"
    plan = load_config({"preset": "cifar1k_vgg11-sgd"}).plan("weight_decay")
    reference = plan.defaults | plan.fixed["plain"]
    runs = [Run(task, "weight_decay", "image", False, 0, reference | change) for change in CHANGES.values()]
    outcomes = Runner(arguments.cache, "auto", arguments.threads).outcomes(runs)
    rows = []
    for change, outcome in zip(CHANGES, outcomes, strict=True):
        accuracies, epoch = outcome.details["validation_accuracies"], outcome.details["best_epoch"]
        rows.append({"change": change, "last": accuracies[-1], "best": max(accuracies), "best_epoch": epoch})
    write_table(arguments.output, pd.DataFrame(rows).round(4))


if __name__ == "__main__":
    main()
