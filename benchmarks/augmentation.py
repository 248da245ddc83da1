"""Compare readings of the paper's augmentation (appendix A.3), with `sn_proj` on the tuning tasks.

    python benchmarks/augmentation.py results/scop167/tasks/tune.json -o augmentation.tsv --figure augmentation.png

The table has a row for each run at each of a few epochs. Runs that it holds already are not made again.
The paired tests are printed. A reading counts as better only if, at the last epoch, its intervals by superfamily
against both `plain` and `afresh` lie above zero.
"""

import argparse
from itertools import combinations, groupby, product
from pathlib import Path

import pandas as pd
import torch
from matplotlib.figure import Figure

from proteinreg.benchmark.evaluation.paired import paired_test
from proteinreg.benchmark.methods.outcomes import scores_in_batches
from proteinreg.benchmark.report.drawing import BLUE, GREY, INK, ORANGE
from proteinreg.benchmark.runs import Run
from proteinreg.io.files import read_table, write_table
from proteinreg.networks.encoding import as_letters, one_hot, substituted
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.runtime.process import prepare_process
from proteinreg.runtime.randomness import derive
from proteinreg.scop.tasks import read_tasks
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.settings import CnnSettings

METHOD, STRENGTHS = "sn_proj", {"tau": 1.0, "weight_decay": 0.001}
KEPT, MUTATED_AFRESH, MUTATED_ONCE = range(3)
# What becomes of each copy of the training set. With two copies, an epoch is two shuffled batches.
READINGS = {
    "plain": [KEPT],
    "afresh": [MUTATED_AFRESH],
    "beside": [KEPT, MUTATED_AFRESH],
    "fixed": [KEPT, MUTATED_ONCE],
}
SCORED_EPOCHS = (10, 25, 50, 100, 150, 200, 250, 300)
CPU = torch.device("cpu")


def training_set(task, reading, key, rate):
    """The reading's examples. Their second channel holds each copy's fate, which so follows it through a shuffle."""
    copies = READINGS[reading]
    letters = as_letters([task.train_sequences * len(copies)], CPU, packed=True)
    fates = torch.tensor([copies]).repeat_interleave(len(task.train_labels), 1)
    fate = letters.broadcast(fates)
    once = substituted(letters, derive(derive(key, -1), torch.arange(fates.numel())), rate)
    stored = torch.where(fate == MUTATED_ONCE, once.values, letters.values)

    def prepare(batch, keys):
        residues, fate = batch.values.split(1, 1)
        if MUTATED_AFRESH in copies:
            fresh = substituted(batch.with_values(residues), keys, rate)
            residues = torch.where(fate == MUTATED_AFRESH, fresh.values, residues)
        return one_hot(batch.with_values(residues))

    labels = torch.from_numpy(task.train_labels).repeat(1, len(copies))
    return TrainingSet(letters.with_values(torch.cat([stored, fate], 1)), labels, prepare)


def curve(task, reading, seed, schedule):
    """Train one run, and yield its auROC50 at each scored epoch, with its mean training loss since the one before."""
    key = Run(task, METHOD, "cnn", False, seed, {}).random_key
    network, keys, losses = ProteinCNN(schedule.channels, [key]), torch.tensor([key]), []
    data = training_set(task, reading, keys, schedule.substitution_rate)
    for epoch, (loss, _) in enumerate(Trainer(network, [METHOD], [STRENGTHS], schedule).epochs(data, keys), 1):
        losses.append(loss)
        if epoch in SCORED_EPOCHS:
            (scores,) = scores_in_batches(
                lambda batch: network(one_hot(as_letters(batch, CPU, packed=True))), [task.test_sequences]
            )
            found = {"loss": torch.cat(losses).mean().item(), "auroc50": task.metrics(scores)["auroc50"]}
            yield {"task": task.name, "reading": reading, "seed": seed, "epoch": epoch} | found
            losses.clear()


def paired_tests(table):
    """Test each reading against each earlier one at the last epoch, with the seeds averaged first."""
    means = table[table.epoch == table.epoch.max()].pivot_table("auroc50", "task", "reading")
    groups = [task.rpartition(".")[0] for task in means.index]
    return pd.DataFrame(
        {"reading": reading, "baseline": baseline}
        | paired_test((means[reading] - means[baseline]).to_numpy(), groups)._asdict()
        for baseline, reading in combinations(READINGS, 2)
    )


def draw(table, path):
    figure = Figure(figsize=(8, 3), layout="constrained")
    left, right = figure.subplots(1, 2, subplot_kw={"xlabel": "Epoch"})
    left.set(yscale="log", ylabel="Mean training loss")
    right.set(ylabel="Mean auROC50")
    for reading, colour in zip(READINGS, (INK, ORANGE, BLUE, GREY), strict=True):
        means = table[table.reading == reading].groupby("epoch")[["loss", "auroc50"]].mean()
        left.plot(means.loss, "o-", color=colour, markersize=3, label=reading)
        right.plot(means.auroc50, "o-", color=colour, markersize=3)
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--figure", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--every-task", action="store_true", help="and not only the first of each superfamily")
    arguments = parser.parse_args()
    prepare_process()
    tasks = read_tasks(arguments.tasks)
    if any(task.role != "tune" for task in tasks):
        parser.error(f"{arguments.tasks} holds test tasks, on which nothing may be chosen.")
    if not arguments.every_task:
        tasks = [next(members) for _, members in groupby(tasks, lambda task: task.group)]
    rows = read_table(arguments.output).to_dict("records") if arguments.output.exists() else []
    done = {(row["seed"], row["task"], row["reading"]) for row in rows}
    for seed, task, reading in product(range(arguments.seeds), tasks, READINGS):
        if (seed, task.name, reading) not in done:
            rows += curve(task, reading, seed, CnnSettings())
            write_table(arguments.output, pd.DataFrame(rows).round(5))
    table = read_table(arguments.output)
    print(paired_tests(table).round(4).to_string(index=False))
    if arguments.figure:
        draw(table, arguments.figure)


if __name__ == "__main__":
    main()
