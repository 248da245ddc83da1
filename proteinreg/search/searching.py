"""Searching indexes with single sequences, in memory that grows with neither the queries nor the targets."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from proteinreg.embedding.index import Index, Protein
from proteinreg.embedding.whitening import STRIDE, rows_of
from proteinreg.errors import InputError
from proteinreg.runtime.workers import progress_bar, workers
from proteinreg.search.hits import Hit, Query
from proteinreg.search.indexing import File, Indexer, as_paths
from proteinreg.search.scoring import Batch, Copy, Member
from proteinreg.search.spool import Spool, Target, spooling
from proteinreg.search.statistics.evalues import cutoff_for, require_positive
from proteinreg.search.statistics.null import stickiness

log = logging.getLogger(__name__)

# Aligning two proteins takes memory in proportion to the product of their lengths. Titin has 35,000 residues.
LONGEST_QUERY = 40_000
MOST_ITERATIONS = 10
DEFAULT_INCLUSION = 1.0
_MOST_MEMBERS = 30
_BATCH_RESIDUES, _QUERY_RESIDUES = 500_000, 2_000


def search(
    queries: File,
    targets: File | Sequence[File],
    *,
    evalue: float | None = 1.0,
    iterations: int = 1,
    inclusion: float = DEFAULT_INCLUSION,
    database_size: float | None = None,
    esm2: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    skip_invalid: bool = False,
    assume_protein: bool = False,
    progress: bool = False,
) -> Iterator[Hit]:
    """Find each query's homologs among the targets, as `proteinreg search` does.

    Args:
        queries: A sequence file or an index.
        targets: The same, or a list of them, which are searched as one.
        evalue: Report hits up to this E-value. With None, report each pair's best alignment.
        iterations: Rounds of searching. After each, the best hits join their query.
        inclusion: The E-value up to which a hit may join.
        database_size: Give E-values as if for this many targets.
        esm2: A copy of ESM-2 35M, which only sequence files need: a Hugging Face name or a folder.
        device: Where ESM-2 runs: auto, cpu, cuda or cuda:N.
        threads: By default, all cores.
        skip_invalid: Leave out records with stray characters.
        assume_protein: Read sequences that look like nucleotides.
        progress: Show progress bars on standard error.

    Returns:
        The hits, query by query and the best first. The search runs when the first is asked for.

    Raises:
        InputError: A file or an argument is wrong.
        ProteinregError: ESM-2 could not be downloaded, or the disk is full.

    Example:
        >>> for hit in search("data/example/ferritin.fa", "proteins.index", evalue=0.01):
        ...     print(hit.target, hit.evalue, hit.identity)
    """
    settings = Settings(evalue, iterations, inclusion, database_size)
    indexer = Indexer(esm2, device, threads, skip_invalid, assume_protein, progress)
    paths = as_paths(targets)

    def hits() -> Iterator[Hit]:
        with searched(Path(queries), paths, settings, indexer) as results:
            for _, of_query in results.by_query():
                yield from of_query

    return hits()


@dataclass(frozen=True)
class Settings:
    """The options of `search` that decide its hits."""

    evalue: float | None = 1.0
    iterations: int = 1
    inclusion: float = DEFAULT_INCLUSION
    database_size: float | None = None

    def __post_init__(self) -> None:
        require_positive("the E-value threshold", self.evalue)
        require_positive("the inclusion threshold", self.inclusion)
        require_positive("the database size", self.database_size)
        if not 1 <= self.iterations <= MOST_ITERATIONS:
            raise InputError(f"iterations must be from 1 to {MOST_ITERATIONS}, not {self.iterations}.")


class Results(NamedTuple):
    """A finished search: its queries, its hits, the number of targets that E-values are for, and their threshold."""

    queries: Index
    spool: Spool
    proteins: float
    threshold: float | None

    def by_query(self, by_protein: bool = False) -> Iterator[tuple[Query, Iterator[Hit]]]:
        """Each query with its hits, in the order of `Spool.entries`."""
        for number, protein in enumerate(self.queries):
            query = Query(*protein[:3])
            yield query, self._hits(number, query, by_protein)

    def _hits(self, number: int, query: Query, by_protein: bool) -> Iterator[Hit]:
        for entry in self.spool.entries(number, by_protein):
            yield Hit.of(query, entry, entry.details, self.proteins)


@contextmanager
def searched(queries: Path, targets: Sequence[Path], settings: Settings, indexer: Indexer) -> Iterator[Results]:
    """Run a search, whose results last as long as the block."""
    with indexer.opened([queries, *targets], longest_in_first=LONGEST_QUERY) as indexes, spooling() as last:
        parts = [indexes[path] for path in targets]
        size = settings.database_size or sum(part.proteins for part in parts)
        rounds = Rounds(indexes[queries], settings, size, indexer.threads, indexer.progress)
        rounds.run_up_to(settings.iterations, parts, last)
        yield Results(indexes[queries], last, size, settings.evalue)


@dataclass(frozen=True)
class Rounds:
    """The rounds of a search among `size` targets in all, which may be searched part by part."""

    queries: Index
    settings: Settings
    size: float
    threads: int | None
    progress: bool

    def run_up_to(self, number: int, targets: Sequence[Index], into: Spool) -> None:
        """Run all the rounds up to that one, and keep its results."""
        with spooling() as earlier:
            if number > 1:
                self.run_up_to(number - 1, targets, earlier)
            self.run(number, earlier, targets, into)

    def run(self, number: int, earlier: Spool, targets: Sequence[Index], into: Spool) -> None:
        """One round, counting from 1. The last keeps its hits' alignments, and the others keep new members."""
        is_last = number == self.settings.iterations
        cutoff = cutoff_for(self.settings.evalue if is_last else self.settings.inclusion, self.size)

        def matched(work: _Work) -> tuple[int, list[tuple[int, Protein, list[tuple[float, object]]]]]:
            found = []
            for query_number, query, members in work.queries:
                for target, copies in work.batch.matches(query, members, cutoff):
                    if is_last or target.sequence != query.sequence:
                        kept = _alignments(copies) if is_last else _members(target, copies)
                        found.append((query_number, target, kept))
            return work.residues, found

        residues = sum(part.residues for part in targets)
        with workers(self.threads) as pool, progress_bar(f"round {number}", residues, self.progress) as bar:
            for done, found in pool.map(matched, self._work(earlier, targets)):
                for query_number, target, kept in found:
                    into.add(query_number, Target(*target[:3]), min(log_p for log_p, _ in kept), kept)
                bar.update(done)

    def _work(self, earlier: Spool, targets: Sequence[Index]) -> Iterator["_Work"]:
        for part in targets:
            for chunk in part.chunks(_BATCH_RESIDUES):
                batch, first = Batch(list(chunk)), 0
                for queries in self.queries.chunks(_QUERY_RESIDUES):
                    listed = [(n, query, _best_members(earlier, n)) for n, query in enumerate(queries, first)]
                    yield _Work(batch, listed, len(chunk.residues) * len(queries.residues) // self.queries.residues)
                    first += len(queries)


class _Work(NamedTuple):
    batch: Batch
    queries: list[tuple[int, Protein, list[Member]]]
    residues: int  # its share of the targets', for the progress bar


def _alignments(copies: Sequence[Copy]) -> list[tuple[float, object]]:
    return [(copy.log_p, copy.pairs.astype(np.int32)) for copy in copies]


def _members(target: Protein, copies: Sequence[Copy]) -> list[tuple[float, object]]:
    """Only the aligned part of the best copy joins, so that a hit's other domains bring in no relatives of theirs."""
    best = min(copies, key=lambda copy: copy.log_p)
    rows = rows_of(best.start, best.end)
    sequence = target.sequence[STRIDE * rows.start : STRIDE * rows.stop]
    return [(best.log_p, (sequence, np.array(target.codes[rows])))]


def _best_members(earlier: Spool, query: int) -> list[Member]:
    members = []
    for entry in islice(earlier.entries(query), _MOST_MEMBERS):
        sequence, codes = entry.details
        members.append(Member(Protein(entry.target.id, "", sequence, codes, stickiness(codes)), entry.target.sequence))
    return members
