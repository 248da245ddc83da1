"""The held-out families of benchmarks/families.py, and the two databases that are searched for them."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from proteinreg.benchmark.config.sources import source
from proteinreg.io.files import digest
from proteinreg.runtime.compiled import kernel
from proteinreg.scop.astral import lineage, read_task_list
from proteinreg.sequences.alignment import Targets
from proteinreg.sequences.alphabet import encode
from proteinreg.sequences.fasta import read_fasta

WORD, WORDS_A_DOMAIN, PARENT_IDENTITY = 12, 8, 0.95
# The superfamilies on which the settings of `train` were chosen. All others are for testing.
DEVELOPMENT = [
    "a.4.5", "a.118.1", "b.26.1", "b.43.4", "b.81.1", "b.122.1", "c.10.2", "c.23.5",
    "c.30.1", "c.58.1", "c.68.1", "d.16.1", "d.42.1", "d.109.1", "e.8.1",
]  # fmt: skip


class Case(NamedTuple):
    family: str
    role: str
    train: list
    held_out: list


def cases(domains):
    """Each superfamily outside the paper's benchmark that has a family of 5 or more with 8 or more others."""
    used = {lineage(name, 3) for name in read_task_list(Path(source("superfamily_tasks_102", "tasks").path))}
    superfamilies, found = defaultdict(list), []
    for domain in domains:
        superfamilies[lineage(domain.family, 3)].append(domain)
    for code in sorted(set(superfamilies) - used):
        members = superfamilies[code]
        sizes = Counter(domain.family for domain in members)
        if eligible := [family for family in sorted(sizes) if 5 <= sizes[family] <= len(members) - 8]:
            family = max(eligible, key=sizes.get)
            held_out = [domain for domain in members if domain.family == family]
            train = [domain for domain in members if domain.family != family]
            found.append(Case(family, "develop" if code in DEVELOPMENT else "test", train, held_out))
    return found


def decoys(domains):
    """One domain of each superfamily, so that false hits are independent."""
    return list({lineage(d.family, 3): d for d in sorted(domains, key=lambda d: digest(d.id))}.values())


def parents(domains, swissprot):
    """For each domain id, a Swiss-Prot protein that holds the domain at 95% identity, if there is one."""
    owners = defaultdict(list)
    for domain in domains:
        if len(words := _words(encode(domain.sequence))):
            for word in words[np.linspace(0, len(words) - 1, WORDS_A_DOMAIN).astype(int)].tolist():
                owners[word].append(domain)
    wanted = np.zeros(2**27, bool)
    wanted[np.array(list(owners)) % (2**27 - 1)] = True
    candidates = defaultdict(Counter)
    for record in read_fasta(swissprot):
        words = _words(encode(record.sequence))
        for word in set(words[wanted[words % (2**27 - 1)]].tolist()):
            for domain in owners.get(word, ()):
                candidates[domain][record.sequence] += 1
    found = {}
    for domain, counts in candidates.items():
        best = [protein for protein, _ in counts.most_common(5) if len(protein) >= 0.9 * len(domain.sequence)]
        if best and (close := Targets(best).similar_to(domain.sequence, PARENT_IDENTITY)):
            found[domain.id] = best[close[0]]
    return found


@kernel
def _words(letters):
    words, word = np.zeros(len(letters), np.int64), 0
    for i, letter in enumerate(letters):
        words[i] = word = word % 32 ** (WORD - 1) * 32 + letter
    return words[WORD - 1 :]
