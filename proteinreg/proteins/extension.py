"""Filling a short set of training positives with database homologs, and auditing a task for leaks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice, zip_longest

import numpy as np

from proteinreg.io.files import digest, seed_from
from proteinreg.proteins.alignment import Targets
from proteinreg.proteins.splits import shuffled
from proteinreg.proteins.tasks import Domain, Task

Search = Callable[[str], list[Domain]]

CLOSE_COPY = 0.4
NEAR_DUPLICATE = 0.9
_HITS_PER_TURN = 5


def extend(task: Task, search: Search | None, *, keep_close_copies: bool, max_length: int, seed: int) -> Task:
    """Bring the positives up to the number of negatives: by search where possible, then by repeating them."""
    wanted = len(task.train_negatives)
    selection = _Selection(task, keep_close_copies, max_length)
    queries = 0

    def accepted_hits(find: Search, query: Domain) -> Iterator[Domain]:
        nonlocal queries
        queries += 1
        rng = np.random.default_rng(seed_from("extend", query.sequence, seed))
        yield from selection.filter(shuffled(find(query.sequence), rng))

    # The generators are lazy, so a query is searched only if its turn comes while positives are still short.
    sources = [accepted_hits(search, query) for query in _queries(task.train_positives)] if search else []
    hits = list(islice(_in_turns(sources), wanted - len(task.train_positives)))
    positives = task.train_positives + hits
    balanced = replace(task, train_positives=list(islice(cycle(positives), wanted)))
    counts = {
        "queries": queries,
        "hits_added": len(hits),
        "repeated": wanted - len(positives),
        "close_hits": selection.close_copies,
        "close_in_training": selection.count_close_copies(positives + task.train_negatives),
    }
    return replace(balanced, counts=task.counts | counts)


def _queries(positives: list[Domain]) -> Iterator[Domain]:
    """Dissimilar positives, from each family in turn, in an order that tasks of one superfamily share."""
    families: dict[str, list[Domain]] = defaultdict(list)
    for domain in sorted(positives, key=lambda domain: digest(domain.sequence)):
        families[domain.family].append(domain)
    earlier = Targets()
    for turn in zip_longest(*families.values()):
        for domain in filter(None, turn):
            if not earlier.similar_to(domain.sequence, NEAR_DUPLICATE):
                earlier.add(domain.sequence)
                yield domain


def _in_turns(sources: list[Iterator[Domain]]) -> Iterator[Domain]:
    """A few hits from each query in turn, so that no one query's relatives fill the set."""
    while sources:
        for source in list(sources):
            for _ in range(_HITS_PER_TURN):
                if (hit := next(source, None)) is None:
                    sources.remove(source)
                    break
                yield hit


class _Selection:
    """Decides which hits may join a task's training set."""

    def __init__(self, task: Task, keep_close_copies: bool, max_length: int) -> None:
        self.close_copies = 0
        self._keep_close_copies, self._max_length = keep_close_copies, max_length
        self._test_sequences = set(task.test_sequences)
        self._test = Targets(task.test_sequences)
        self._chosen = Targets(task.train_sequences)
        self._seen = set(task.train_sequences)

    def filter(self, hits: list[Domain]) -> Iterator[Domain]:
        for hit in hits:
            sequence = hit.sequence[: self._max_length]
            if sequence in self._seen:
                continue
            self._seen.add(sequence)
            if self._chosen.similar_to(sequence, NEAR_DUPLICATE):
                continue
            identical = sequence in self._test_sequences
            if identical or self._test.similar_to(sequence, CLOSE_COPY):
                self.close_copies += 1
                if identical or not self._keep_close_copies:
                    continue
            self._chosen.add(sequence)
            yield hit._replace(sequence=sequence)

    def count_close_copies(self, domains: list[Domain]) -> int:
        return sum(bool(self._test.similar_to(domain.sequence, CLOSE_COPY)) for domain in domains)
