"""`train` and `scan` with their defaults, beside tuned profile searches, on families that were held out.

    python benchmarks/families.py ASTRAL.fa SWISSPROT.fa WORK_FOLDER --roles develop test -o scores.tsv

Each family is sought among one domain of every superfamily of the other folds, and again among the Swiss-Prot
proteins that hold those domains. Finished families are kept in the work folder, so a run can be resumed.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from family_data import cases, decoys, parents

from proteinreg import detector
from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.methods import profile_search
from proteinreg.benchmark.runs import Run
from proteinreg.io.cache import user_cache
from proteinreg.io.files import write_table, write_text
from proteinreg.metrics import ranking_metrics
from proteinreg.scop.astral import lineage, read_astral
from proteinreg.scop.tasks import Task

SEARCHES = ["phmmer", "hmmsearch", "jackhmmer", "psiblast"]
DETECTORS = {"default": ("esm2", False), "fast": ("esm2", True), "onehot": ("onehot", False)}
THRESHOLDS = [0.01, 0.1, 1, 10]


def kept(path, compute, *arguments):
    if not path.exists():
        write_text(path, json.dumps(compute(*arguments)))
    return json.loads(path.read_text())


def databases(case, domains, parent_of):
    """The same task twice: on domains, and on whole proteins. A protein with any domain of the fold is no decoy."""
    fold = lineage(case.family, 2)
    unrelated = [domain for domain in decoys(domains) if lineage(domain.family, 2) != fold]
    yield "domains", Task(case.family, "test", case.train, [], case.held_out, unrelated)

    def holders(wanted, excluded):
        barred = {parent_of.get(domain.id) for domain in excluded} | {None}
        found = {parent_of.get(domain.id): domain for domain in wanted}
        return [domain._replace(sequence=protein) for protein, domain in found.items() if protein not in barred]

    related = [domain for domain in domains if lineage(domain.family, 2) == fold]
    if positives := holders(case.held_out, case.train):
        yield "proteins", Task(case.family, "test", case.train, [], positives, holders(unrelated, related))


def write_fasta(path, domains):
    write_text(path, "".join(f">{domain.id}\n{domain.sequence}\n" for domain in domains))
    return path


def detectors(case, tasks, folder, threads, methods):
    family, rows = write_fasta(folder / "family.fa", case.train), []
    kinds = {DETECTORS[method][0] for method in methods}
    models = {features: detector.train(family, features=features, threads=threads) for features in kinds}
    for database, task in tasks.items():
        targets = write_fasta(folder / f"{database}.fa", task.test_positives + task.test_negatives)
        labels = {domain.id: 1 for domain in task.test_positives} | {domain.id: 0 for domain in task.test_negatives}
        for method in methods:
            features, fast = DETECTORS[method]
            options = {"evalue": None, "fast": fast, "cache": user_cache(), "threads": threads}
            hits = detector.scan(models[features], targets, **options)
            best = {hit.target: hit for hit in hits}
            scores = np.array([best[name].protein_score for name in labels])
            row = {"database": database, "method": method, "positives": len(task.test_positives)}
            row |= ranking_metrics(np.array(list(labels.values())), scores)
            false, true = ([best[name].protein_evalue for name in labels if labels[name] == kind] for kind in (0, 1))
            row |= {f"false_at_{e}": sum(evalue <= e for evalue in false) for e in THRESHOLDS}
            rows.append(row | {"found_at_1": sum(evalue <= 1 for evalue in true)})
    return rows


def searches(tasks):
    config, rows = load_config({"preset": "scop167-rebuilt"}), []
    for database, task in tasks.items():
        for method in SEARCHES:
            plan = config.plan(method)
            run = Run(task, method, "search", False, 0, plan.defaults | plan.fixed["plain"])
            scores = profile_search.execute([run], Path(), "cpu")[0].scores
            row = {"database": database, "method": method, "positives": len(task.test_positives)}
            rows.append(row | task.metrics(scores))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("astral", "swissprot", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--roles", nargs="+", choices=["develop", "test"], default=["develop"])
    parser.add_argument("--parts", nargs="+", choices=["detectors", "searches"], default=["detectors", "searches"])
    parser.add_argument("--detectors", nargs="+", choices=DETECTORS, default=list(DETECTORS))
    parser.add_argument("--threads", type=int)
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    domains, rows = read_astral(arguments.astral), []
    parent_of = kept(arguments.work / "parents.json", parents, domains, arguments.swissprot)
    for case in (case for case in cases(domains) if case.role in arguments.roles):
        start, folder = time.perf_counter(), arguments.work / case.family
        tasks, found = dict(databases(case, domains, parent_of)), []
        if "detectors" in arguments.parts:
            record = folder / f"{'-'.join(arguments.detectors)}.json"
            found += kept(record, detectors, case, tasks, folder, arguments.threads, arguments.detectors)
        if "searches" in arguments.parts:
            found += kept(folder / "searches.json", searches, tasks)
        rows += [{"family": case.family, "role": case.role, "trained_on": len(case.train)} | row for row in found]
        print(f"{case.family}: {time.perf_counter() - start:.0f} s", flush=True)
    table = pd.DataFrame(rows).round(4)
    write_table(arguments.output, table)
    print(table.groupby(["role", "database", "method"]).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
