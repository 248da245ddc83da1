"""Embedding sequence files into an index."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.costs import duration, encoding_seconds
from proteinreg.embedding.index import Index, IndexWriter, Protein, appending, require_room_for_index
from proteinreg.errors import InputError, some_of
from proteinreg.io.files import digest, require_distinct
from proteinreg.io.scratch import scratch_folder
from proteinreg.io.text import STDIN
from proteinreg.runtime.devices import resolve_device
from proteinreg.runtime.workers import progress_bar, workers
from proteinreg.search.spool import temporary_database
from proteinreg.search.statistics.null import stickiness
from proteinreg.sequences.fasta import Record, batches, read_fasta

if TYPE_CHECKING:
    from proteinreg.embedding.store import Embeddings

log = logging.getLogger(__name__)

File = str | PathLike[str]
# A kill loses no more than about this much work: some seconds of it, on any device.
_BATCHES_A_WRITE = 8


def index(
    proteins: File | Sequence[File],
    output: File,
    *,
    esm2: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    skip_invalid: bool = False,
    assume_protein: bool = False,
    progress: bool = False,
) -> None:
    """Embed proteins into an index, as `proteinreg index` does.

    If the index exists, the proteins that it lacks are added. So the same call resumes after a kill.

    Args:
        proteins: A sequence file, or a list of them.
        output: The index, which is a folder.
        esm2: A copy of ESM-2 35M: a Hugging Face name or a folder.
        device: Where ESM-2 runs: auto, cpu, cuda or cuda:N.
        threads: By default, all cores.
        skip_invalid: Leave out records with stray characters.
        assume_protein: Read sequences that look like nucleotides.
        progress: Show a progress bar on standard error.

    Raises:
        InputError: A file or an argument is wrong, or `output` is something other than an index of this encoder.
        ProteinregError: ESM-2 could not be downloaded.

    Example:
        >>> index("data/example/proteins.fa", "proteins.index")
    """
    files, folder = as_paths(proteins), Path(output)
    require_distinct([folder], [*files, Path(esm2) if esm2 else None])
    Indexer(esm2, device, threads, skip_invalid, assume_protein, progress).add(files, folder)
    made = Index(folder, code_identity())
    log.info("Proteins in %s: %s, with %s residues.", folder, f"{made.proteins:,}", f"{made.residues:,}")


def as_paths(files: File | Sequence[File]) -> list[Path]:
    """One file or several, as a list. Raises InputError if there is none, or if one is given twice."""
    paths = [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise InputError("give one file or more, and each only once.")
    return paths


def finished_index(folder: Path) -> Index:
    """An index to search. Raises InputError as `Index` does, and if its indexing was cut short."""
    found = Index(folder, code_identity())
    if found.unfinished:
        raise InputError(
            f"{folder} holds only part of {some_of(found.unfinished)}. Run `proteinreg index` again to finish it."
        )
    return found


def require_lengths(proteins: Iterable[Record | Protein], path: Path, longest: int) -> None:
    """Raise an InputError if a query is too long."""
    for protein in proteins:
        if len(protein.sequence) > longest:
            raise InputError(f"{path}: {protein.id} is longer than the limit of {longest:,} residues for a query.")


def with_codes(records: Sequence[Record | Protein], store: "Embeddings", esm2: str | None) -> list[Protein]:
    """The records as an index would hold them."""
    codes = store.codes([record.sequence for record in records], esm2)
    return [Protein(*record[:3], rows, stickiness(rows)) for record, rows in zip(records, codes, strict=True)]


class Input(NamedTuple):
    """A file's records, and how many residues they have, if that is known."""

    path: Path
    records: Iterator[Record]
    residues: int | None


@dataclass(frozen=True)
class Indexer:
    """How sequence files are read and embedded. Most fields are the options of `index`.

    Attributes:
        cache: A folder that keeps each protein's codes, for files that have many proteins in common.
    """

    esm2: str | None = None
    device: str = "auto"
    threads: int | None = None
    skip_invalid: bool = False
    assume_protein: bool = False
    progress: bool = False
    cache: Path | None = None

    @contextmanager
    def opened(self, paths: Sequence[Path], longest_in_first: int) -> Iterator[dict[Path, Index]]:
        """Each path as an index. Sequence files are embedded into scratch ones, once all have been checked.

        Raises:
            InputError: As for `index`, or the first path has a protein longer than `longest_in_first`.
        """
        indexes = {path: finished_index(path) for path in paths if path.is_dir()}
        require_lengths(indexes.get(paths[0], ()), paths[0], longest_in_first)
        files = [path for path in dict.fromkeys(paths) if path not in indexes]
        for path in files:
            if self._residues_in(path) and path == paths[0]:
                require_lengths(self.read(path, quiet=True), path, longest_in_first)
        with ExitStack() as scratch:
            for path in files:
                folder = scratch.enter_context(scratch_folder())
                self.add([path], folder)
                indexes[path] = finished_index(folder)
                if path == paths[0]:  # A pipe could not be checked before.
                    require_lengths(indexes[path], path, longest_in_first)
            yield indexes

    def add(self, files: Sequence[Path], folder: Path) -> None:
        """Add the files' proteins that the index lacks."""
        require_room_for_index(folder)
        inputs = [Input(path, self.read(path, quiet=False), self._residues_in(path)) for path in files]
        self.add_inputs(inputs, folder)

    def add_inputs(self, inputs: Sequence[Input], folder: Path) -> None:
        """The same, for records that have been checked."""
        with appending(folder, code_identity()) as writer, temporary_database() as database:
            held = _Held(database, writer)
            for path, records, residues in inputs:
                if (first := next(records, None)) is None:
                    continue
                with writer.adding_input(str(path), digest(first.id, first.sequence)):
                    self._embed(path, chain([first], records), residues, held, writer)

    def read(self, path: Path, quiet: bool) -> Iterator[Record]:
        """A file's records."""
        return read_fasta(path, skip_invalid=self.skip_invalid, assume_protein=self.assume_protein, quiet=quiet)

    def _residues_in(self, path: Path) -> int | None:
        """Reading a file twice costs little, and a fault near its end then shows before hours of work."""
        if path == STDIN or (path.exists() and not path.is_file() and not path.is_dir()):
            return None
        return sum(len(record.sequence) for record in self.read(path, quiet=True))

    def _embed(self, path: Path, records: Iterable[Record], size: int | None, held: "_Held", to: IndexWriter) -> None:
        from proteinreg.embedding.encoder import BATCH_RESIDUES
        from proteinreg.embedding.store import Embeddings

        store = Embeddings(resolve_device(self.device), self.cache)
        embedded = partial(with_codes, store=store, esm2=self.esm2)
        with workers(self.threads) as pool, progress_bar("embedding", size, self.progress) as bar:
            seconds = encoding_seconds(size or 0, store.device.type == "cuda") / pool.count
            if seconds > 10:
                log.info("Embedding %s, %s residues: about %s.", path, f"{size:,}", duration(seconds))
            new = held.lacking(records, path, bar.update)
            results = pool.map(embedded, batches(new, BATCH_RESIDUES[store.device.type]))
            while proteins := [protein for batch in islice(results, _BATCHES_A_WRITE) for protein in batch]:
                to.add(proteins)
                bar.update(sum(len(protein.sequence) for protein in proteins))


class _Held:
    """The proteins of an index, on disk so that memory stays flat. A record may be there more than once."""

    def __init__(self, database: sqlite3.Connection, index: Index) -> None:
        self._database = database
        database.execute("CREATE TABLE held (key TEXT PRIMARY KEY, copies INT, met INT) WITHOUT ROWID")
        database.executemany(
            "INSERT INTO held VALUES (?, 1, 0) ON CONFLICT (key) DO UPDATE SET copies = copies + 1",
            ((digest(protein.id, protein.sequence),) for protein in index),
        )

    def lacking(self, records: Iterable[Record], path: Path, on_skip: Callable[[int], object]) -> Iterator[Record]:
        """The records that the index did not hold, with the same id and sequence, when it was opened."""
        skipped = 0
        for record in records:
            key = digest(record.id, record.sequence)
            if self._database.execute("UPDATE held SET met = met + 1 WHERE key = ? AND met < copies", (key,)).rowcount:
                skipped += 1
                on_skip(len(record.sequence))
            else:
                yield record
        if skipped:
            log.info("%s: %s proteins were in the index already.", path, f"{skipped:,}")
