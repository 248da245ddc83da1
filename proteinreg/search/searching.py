"""Searching indexes with single sequences, in memory that grows with neither the queries nor the targets."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from proteinreg.embedding.index import Index, Protein
from proteinreg.errors import InputError, require_positive
from proteinreg.hits.hit import Hit
from proteinreg.hits.results import Hits, Results
from proteinreg.io.scratch import temporary_database
from proteinreg.runtime.workers import progress_bar, workers
from proteinreg.search.batch import Batch
from proteinreg.search.indexing import File, Indexer, as_paths
from proteinreg.search.matching import matches
from proteinreg.search.members import Joined, Members
from proteinreg.search.pair import Part
from proteinreg.search.picking import are_several, picked_queries
from proteinreg.search.spool import Spool, spooling
from proteinreg.search.statistics.evalues import cutoff_for, evalue_of, score_of
from proteinreg.sequences.fasta import Record, batches

# Aligning two proteins takes memory in proportion to the product of their lengths. Titin has 35,000 residues.
LONGEST_QUERY = 40_000
MOST_ITERATIONS = 10
DEFAULT_INCLUSION = 1.0
_BATCH_RESIDUES, _QUERY_RESIDUES = 500_000, 2_000


def search(
    queries: File,
    targets: File | Sequence[File],
    *,
    evalue: float | None = 1.0,
    iterations: int = 1,
    inclusion: float = DEFAULT_INCLUSION,
    database_size: float | None = None,
    self_hits: bool = True,
    query_ids: str | Sequence[str] | None = None,
    esm2: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    skip_invalid: bool = False,
    assume_protein: bool = False,
    progress: bool = False,
) -> Hits[Hit]:
    """Find each query's homologs among the targets, as `proteinreg search` does.

    Args:
        queries: A sequence file or an index.
        targets: The same, or a list of them, which are searched as one.
        evalue: Report hits up to this E-value. With None, report each pair's best alignment.
        iterations: Rounds of searching. After each, the best hits join their query.
        inclusion: The E-value up to which a hit may join.
        database_size: Give E-values as if for this many targets.
        self_hits: If false, leave out the targets that have both the query's id and its sequence.
        query_ids: Search only with the queries that have these ids.
        esm2: 35M, 150M or 650M, or a copy of one by Hugging Face name or folder. By default it is that of the
            indexes, and 35M if there is none.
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
    settings = Settings(evalue, iterations, inclusion, database_size, self_hits)
    indexer = Indexer(esm2, device, threads, skip_invalid, assume_protein, progress)
    ids = [query_ids] if isinstance(query_ids, str) else query_ids
    run = _searched(Path(queries), ids, as_paths(targets), settings, indexer)
    return Hits(run, lambda: are_several(Path(queries), ids, indexer))


@dataclass(frozen=True)
class Settings:
    """The options of `search` that decide its hits."""

    evalue: float | None = 1.0
    iterations: int = 1
    inclusion: float = DEFAULT_INCLUSION
    database_size: float | None = None
    self_hits: bool = True

    def __post_init__(self) -> None:
        require_positive("the E-value threshold", self.evalue)
        require_positive("the inclusion threshold", self.inclusion)
        require_positive("the database size", self.database_size)
        if not 1 <= self.iterations <= MOST_ITERATIONS:
            raise InputError(f"iterations must be from 1 to {MOST_ITERATIONS}, not {self.iterations}.")


@contextmanager
def _searched(
    queries: Path, ids: Sequence[str] | None, targets: Sequence[Path], settings: Settings, indexer: Indexer
) -> Iterator[Results[Hit]]:
    indexer = indexer.agreed_with([*targets, queries])
    picked = None if ids is None else picked_queries(queries, ids, indexer, LONGEST_QUERY)
    opened = indexer.opened(targets, sys.maxsize) if picked else indexer.opened([queries, *targets], LONGEST_QUERY)
    with opened as indexes, spooling() as last:
        parts = [indexes[path] for path in targets]
        size = settings.database_size or sum(part.proteins for part in parts)
        rounds = Rounds(picked or indexes[queries], settings, size, indexer.threads, indexer.progress)
        rounds.run_up_to(settings.iterations, parts, last)
        names = ", ".join(path.name for path in targets)
        yield Results("query", rounds.queries, last.hits, names, size, settings.evalue)


@dataclass(frozen=True)
class Rounds:
    """The rounds of a search among `size` targets in all, which may be searched part by part."""

    queries: Index | Sequence[Protein]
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
        """Run one round, counting from 1. All but the last keep only the hits that may join their query."""
        is_last = number == self.settings.iterations
        cutoff = cutoff_for(self.settings.evalue if is_last else self.settings.inclusion, self.size)

        def searched(work: _Work) -> tuple[int, list[tuple[int, Record | Protein, list[Hit]]]]:
            found: list[tuple[int, Record | Protein, list[Hit]]] = []
            for query_number, query, members in work.queries:
                for target, parts in matches(query, members, work.batch, cutoff):
                    if not self.settings.self_hits and (target.id, target.sequence) == (query.id, query.sequence):
                        continue
                    hits = _hits(query, target, parts, self.size)
                    if is_last:  # No later round needs the target's codes.
                        found.append((query_number, Record(*target[:3], 0), hits))
                    elif target.sequence != query.sequence:
                        found.append((query_number, target, [max(hits, key=lambda hit: hit.score)]))
            return work.residues, found

        residues = sum(part.residues for part in targets)
        with (
            workers(self.threads) as pool,
            temporary_database() as database,
            progress_bar(f"round {number}", residues, self.progress) as bar,
        ):
            joined = Joined(database)
            joined.choose(self.queries, earlier, cutoff_for(self.settings.inclusion, self.size), pool)
            for done, found in pool.map(searched, self._work(joined, targets)):
                for in_target in found:
                    into.add(*in_target)
                bar.update(done)

    def _work(self, joined: Joined, targets: Sequence[Index]) -> Iterator["_Work"]:
        total = sum(len(query.sequence) for query in self.queries)
        for part in targets:
            for chunk in part.chunks(_BATCH_RESIDUES):
                batch, first = Batch(list(chunk)), 0
                for queries in batches(self.queries, _QUERY_RESIDUES):
                    listed = [(n, query, joined.members(n)) for n, query in enumerate(queries, first)]
                    residues = sum(len(query.sequence) for query in queries)
                    yield _Work(batch, listed, len(chunk.residues) * residues // total)
                    first += len(queries)


class _Work(NamedTuple):
    batch: Batch
    queries: list[tuple[int, Protein, Members | None]]
    residues: int  # its share of the targets', for the progress bar


def _hits(query: Protein, target: Protein, found: Sequence[Part], database_size: float) -> list[Hit]:
    best = min(part.log_p for part in found)
    return [
        Hit.from_pairs(
            query,
            target,
            part.pairs,
            score=score_of(part.log_p),
            evalue=evalue_of(part.log_p, database_size),
            copy=number,
            copies=len(found),
            protein_score=score_of(best),
            protein_evalue=evalue_of(best, database_size),
            sequence_evalue=evalue_of(part.letters_log_p, database_size) if part.letters_log_p < 0 else None,
            bias=score_of(-part.bias),
            round=part.round,
            found_by=part.found_by or query.id,
        )
        for number, part in enumerate(found, 1)
    ]
