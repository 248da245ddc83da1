"""How clearly each short schedule shows sn_proj's gain over weight decay, on the demo's tuning tasks.

proteinreg run --preset demo -- tasks
python benchmarks/demo_schedule.py results/demo/tasks/tune.json
"""

import argparse
from pathlib import Path

import numpy as np

from proteinreg.benchmark.runner import Runner
from proteinreg.benchmark.runs import Run
from proteinreg.benchmark.tasks import read_tasks
from proteinreg.training.settings import CnnSettings

SEEDS = 2
# Epochs and channels.
SCHEDULES = [(30, 16), (60, 16), (200, 16), (30, 32), (60, 32)]
TAUS = [0.5, 1.0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    tasks, runner = read_tasks(parser.parse_args().tasks), Runner(Path("cache"), "cpu", 1)

    def scored(method, settings):
        """Each task's auROC50 with seeds averaged, and the seconds that a run takes."""
        runs = [Run(task, method, "cnn", False, seed, settings) for task in tasks for seed in range(SEEDS)]
        outcomes = runner.outcomes(runs)
        scores = [run.task.metrics(outcome.scores)["auroc50"] for run, outcome in zip(runs, outcomes, strict=True)]
        return np.reshape(scores, (-1, SEEDS)).mean(1), np.median([outcome.details["seconds"] for outcome in outcomes])

    print("epochs\tchannels\ttau\tweight_decay\tsn_proj\tt\tseconds")
    for epochs, channels in SCHEDULES:
        settings = CnnSettings(epochs=epochs, channels=channels).model_dump()
        baseline, _ = scored("weight_decay", settings | {"weight_decay": 0.001})
        for tau in TAUS:
            projected, seconds = scored("sn_proj", settings | {"tau": tau, "weight_decay": 0.001})
            gains = projected - baseline
            t = gains.mean() / gains.std(ddof=1) * len(gains) ** 0.5
            print(
                f"{epochs}\t{channels}\t{tau}\t{baseline.mean():.3f}\t{projected.mean():.3f}\t{t:.1f}\t{seconds:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
