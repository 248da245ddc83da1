"""Change one thing at a time on the tuning tasks, to see what separates our Table 3 from the paper's.

    python benchmarks/paper_gap.py TUNE.json TUNE_WITH_CLOSE_COPIES.json TUNE_WITH_RATIO_NEGATIVES.json -o gap.tsv

Each input is the tasks/tune.json of a benchmark that has run as far as `extend`.
"""

import argparse
from itertools import product
from pathlib import Path

import pandas as pd

from proteinreg.benchmark.runner import Runner
from proteinreg.benchmark.runs import Run
from proteinreg.io.files import write_table
from proteinreg.scop.tasks import read_tasks
from proteinreg.training.settings import CnnSettings

PROJECTED = {"tau": 1.0, "weight_decay": 0.001}
METHODS = [("sn_proj", False, PROJECTED), ("sn_proj", True, PROJECTED)]
CHANGES = [
    ("reference", "tasks", {}),
    ("learning rate halved every 60 epochs", "tasks", {"halve_every": 60}),
    ("close copies kept", "close", {}),
    ("ratio negatives", "ratio", {}),
    ("64 channels", "tasks", {"channels": 64}),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("tasks", "close", "ratio"):
        parser.add_argument(name, type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--cache", type=Path, default=Path("cache"))
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    runner, rows = Runner(arguments.cache, "auto", arguments.threads), []
    for (change, data, settings), (method, augment, strengths) in product(CHANGES, METHODS):
        tasks, schedule = read_tasks(getattr(arguments, data)), CnnSettings().model_dump() | settings
        assert all(task.role == "tune" for task in tasks)
        outcomes = runner.outcomes([Run(task, method, "cnn", augment, 0, schedule | strengths) for task in tasks])
        table = pd.DataFrame(task.metrics(outcome.scores) for task, outcome in zip(tasks, outcomes, strict=True))
        rows.append({"change": change, "method": method, "augment": augment} | table.mean().round(4).to_dict())
        write_table(arguments.output, pd.DataFrame(rows))


if __name__ == "__main__":
    main()
