"""Whether a regularized head on the codes adds to the default network, on development or tuning data.

    python benchmarks/family_heads.py ASTRAL.fa SWISSPROT.fa WORK_FOLDER -o heads.tsv [--tuning tasks/tune.json]

The head is that of `train --method`, but reads the codes' bits, and scores each window of a protein by itself.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from families import databases, kept
from family_data import cases, parents

from proteinreg.benchmark.methods.code_baselines import excesses
from proteinreg.detector.family import Family
from proteinreg.detector.windows.recipe import Recipe
from proteinreg.detector.windows.spans import windows
from proteinreg.embedding.store import Embeddings
from proteinreg.embedding.whitening import rows_of
from proteinreg.io.cache import user_cache
from proteinreg.io.files import write_table
from proteinreg.metrics import ranking_metrics
from proteinreg.runtime.process import prepare_process
from proteinreg.scop.astral import read_astral
from proteinreg.scop.tasks import read_tasks
from proteinreg.search.indexing import with_codes
from proteinreg.search.statistics.stickiness import background
from proteinreg.sequences.fasta import Record

METHODS = ["none", "weight_decay", "sn_proj", "grad_penalty", "adv_penalty", "grad_l2", "pgd_l2", "adv_penalty+sn_proj"]
HEAD_WEIGHTS = [0.25, 0.5]


@cache
def coded(sequence):
    return with_codes([Record("", "", sequence, 0)], Embeddings(torch.device("cpu"), user_cache()), None)[0]


def bits(sequence, _layer):
    return np.unpackbits(coded(sequence).codes, axis=1).astype(np.float32) * 2 - 1


def best_logits(scorer, encoded, sequences):
    spans = (np.array([(r.start, r.stop) for r in map(rows_of, *windows(len(s), scorer.window).T)]) for s in sequences)
    return np.array(
        [scorer.classifier.logits(encoded[s], each).max() for s, each in zip(sequences, spans, strict=True)]
    )


def rows_of_family(members, tasks, negatives):
    family, encoded = Family(list(dict.fromkeys(domain.sequence for domain in members))), {}
    scorers = {method: Recipe.of("esm2", method, seed=0).fit(family, negatives, bits) for method in METHODS}
    for database, task in tasks.items():
        sequences = [domain.sequence for domain in task.test_positives + task.test_negatives]
        labels = np.repeat([1, 0], [len(task.test_positives), len(task.test_negatives)])
        # Every method has the same training set, and so the same whitening.
        encoded |= {sequence: scorers["none"].encode(sequence, bits) for sequence in sequences}
        codes = excesses(list(map(coded, family.members)), list(map(coded, sequences))).mean(0)
        for method, scorer in scorers.items():
            logits = best_logits(scorer, encoded, sequences)
            scores = {"codes": codes, "head": logits}
            scores |= {f"both {w}": codes / codes.std() + w * logits / logits.std() for w in HEAD_WEIGHTS}
            measured = {name: ranking_metrics(labels, values)["auroc50"] for name, values in scores.items()}
            yield {"database": database, "method": method} | measured


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("astral", "swissprot", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--tuning", type=Path, help="a run's file of tuning tasks")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    prepare_process()
    domains, rows = read_astral(arguments.astral), []
    parent_of = kept(arguments.work / "parents.json", parents, domains, arguments.swissprot)
    negatives = [protein.sequence for protein in background() if protein.description == "protein"][::9]
    for case in (case for case in cases(domains) if case.role == "develop"):
        found = rows_of_family(case.train, dict(databases(case, domains, parent_of)), negatives)
        record = arguments.work / case.family / "heads.json"
        rows += [{"family": case.family} | row for row in kept(record, list, found)]
    for task in read_tasks(arguments.tuning) if arguments.tuning else []:
        found = rows_of_family(task.train_positives, {"tuning": task}, negatives)
        rows += [{"family": task.name} | row for row in kept(arguments.work / f"tuning/{task.name}.json", list, found)]
    table = pd.DataFrame(rows).round(4)
    write_table(arguments.output, table)
    print(table.groupby(["database", "method"], sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
