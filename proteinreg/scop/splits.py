"""Holding out a family or superfamily, after Håndstad et al. (2007), and drawing a balanced training set."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from proteinreg.errors import InputError
from proteinreg.io.files import seed_from
from proteinreg.scop.astral import lineage, scop_order
from proteinreg.scop.tasks import Domain, Role, Task

_FEWEST_MEMBERS = 10
_LONGEST_NAME = 60


class Split(NamedTuple):
    """A split holds every domain that a task may train on, and every one that it is tested on."""

    train_positives: list[Domain]
    train_negatives: list[Domain]
    test_positives: list[Domain]
    test_negatives: list[Domain]
    # A pre-split archive may supply database homologs of the training positives.
    homologs: Sequence[Domain] = ()


def find_tasks(domains: Sequence[Domain], depth: int) -> list[str]:
    """List the families (depth 4) or superfamilies (3) that have 10 domains, and 10 relatives one level up."""
    sizes = Counter(lineage(domain.family, level) for domain in domains for level in (depth - 1, depth))
    held_out = {lineage(domain.family, depth) for domain in domains}
    return sorted(
        (
            code
            for code in held_out
            if min(sizes[code], sizes[lineage(code, depth - 1)] - sizes[code]) >= _FEWEST_MEMBERS
        ),
        key=scop_order,
    )


def split_domains(
    domains: Sequence[Domain],
    names: Sequence[str],
    negatives: Literal["family", "ratio"],
    seed: int,
    only: Sequence[str] | None = None,
) -> dict[str, Split]:
    """Split the domains for each task in `names`, or in `only`. All of `names` decide where negatives come from."""
    families: dict[str, list[Domain]] = defaultdict(list)
    for domain in sorted(domains):
        families[domain.family].append(domain)
    superfamilies = {lineage(name, 3) for name in names}
    return {name: _split(name, families, superfamilies, negatives, seed) for name in only or names}


def _split(name: str, families: dict[str, list[Domain]], superfamilies: set[str], negatives: str, seed: int) -> Split:
    rng = np.random.default_rng(seed_from("split", name, seed))
    depth = name.count(".") + 1
    related = [code for code in families if lineage(code, depth - 1) == lineage(name, depth - 1)]
    test_positives = [d for code in related if lineage(code, depth) == name for d in families[code]]
    train_positives = [d for code in related if lineage(code, depth) != name for d in families[code]]
    if not test_positives or not train_positives:
        raise InputError(
            f"Task {name}: the data hold {len(test_positives)} of its domains and {len(train_positives)} relatives "
            "to train on. For a release other than SCOP 1.67, set data.tasks to families or superfamilies."
        )
    unrelated = sorted(code for code in families if lineage(code, 2) != lineage(name, 2))
    if negatives == "ratio":
        pool = shuffled([d for code in unrelated for d in families[code]], rng)
        cut = round(len(pool) * len(test_positives) / (len(test_positives) + len(train_positives)))
        return Split(train_positives, pool[cut:], test_positives, pool[:cut])
    by_superfamily: dict[str, list[str]] = defaultdict(list)
    for code in unrelated:
        if lineage(code, 3) in superfamilies:
            by_superfamily[lineage(code, 3)].append(code)
    train_negatives, test_negatives = [], []
    for codes in by_superfamily.values():
        held_out = codes.pop(rng.integers(len(codes)))
        test_negatives += families[held_out]
        train_negatives += [d for code in codes for d in families[code]]
    return Split(train_positives, train_negatives, test_positives, test_negatives)


def draw_task(name: str, role: Role, split: Split, *, per_class: int, max_length: int, seed: int, title: str) -> Task:
    """Cut the sequences to length, and draw up to `per_class` of each class from those that the test set lacks."""
    rng = np.random.default_rng(seed_from("draw", name, seed))

    def truncated(domains: Sequence[Domain]) -> list[Domain]:
        return [domain._replace(sequence=domain.sequence[:max_length]) for domain in domains]

    test_positives, test_negatives = truncated(split.test_positives), truncated(split.test_negatives)
    test_ids = {domain.id for domain in test_positives + test_negatives}
    test_sequences = {domain.sequence for domain in test_positives + test_negatives}

    def untested(domains: Sequence[Domain]) -> list[Domain]:
        return [d for d in truncated(domains) if d.id not in test_ids and d.sequence not in test_sequences]

    positives, negatives = untested(split.train_positives), untested(split.train_negatives)
    if not positives or len(negatives) < per_class or not test_positives or not test_negatives:
        raise InputError(
            f"Task {name} has {len(positives)} positives and {len(negatives)} negatives to train on, and "
            f"{len(test_negatives)} negatives to test on. It needs 1, {per_class} (data.per_class) and 1. In SCOP, "
            "with data.negatives: family, negatives come only from the other tasks' superfamilies."
        )
    removed = len(split.train_positives) + len(split.train_negatives) - len(positives) - len(negatives)
    positives, negatives = shuffled(positives, rng)[:per_class], shuffled(negatives, rng)[:per_class]
    counts = {"own_positives": len(positives), "identical_removed": removed}
    return Task(name, role, positives, negatives, test_positives, test_negatives, title, counts)


def task_names_for(labels: Sequence[str], keep: str = "") -> dict[str, str]:
    """Turn the user's labels into names that are safe in files: letters, digits, `_`, `-` and what is in `keep`."""
    taken: dict[str, str] = {}
    names = {}
    for label in labels:
        name = names[label] = re.sub(rf"[^\w{re.escape(keep)}-]+", "_", label).strip("_.")[:_LONGEST_NAME] or "_"
        # Some file systems ignore case.
        if taken.setdefault(name.lower(), label) != label:
            raise InputError(f"{taken[name.lower()]!r} and {label!r} would both name a task {name}. Rename one.")
    return names


def shuffled(domains: Sequence[Domain], rng: np.random.Generator) -> list[Domain]:
    return [domains[i] for i in rng.permutation(len(domains))]
