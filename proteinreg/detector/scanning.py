"""Scanning files of proteins or indexes, in memory that does not grow with them."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from proteinreg.detector.model import Model
from proteinreg.detector.scanner import Found, Scanner
from proteinreg.embedding.code_format import agreed_esm2, format_of
from proteinreg.embedding.costs import cheaper_in_words, duration, scan_seconds
from proteinreg.embedding.forecast import embedding_seconds
from proteinreg.embedding.index import MANIFEST, Index, Protein
from proteinreg.embedding.store import Embeddings
from proteinreg.errors import InputError, require_positive
from proteinreg.hits.family_hit import FamilyHit
from proteinreg.hits.results import Hits, Results
from proteinreg.io.text import STDIN
from proteinreg.runtime.devices import resolve_device
from proteinreg.runtime.workers import progress_bar, workers
from proteinreg.search.indexing import File, Indexer, as_paths, finished_index
from proteinreg.search.spool import Spool, spooling
from proteinreg.search.statistics.evalues import cutoff_for
from proteinreg.sequences.fasta import Record, batches

log = logging.getLogger(__name__)

SUFFIX = ".model"
_EMBEDDED_WHEN_FAST, _WORTH_ADVICE_SECONDS = 0.25, 300
_RESIDUES_TO_EMBED, _RESIDUES_TO_SCORE = 6_000, 300_000


def scan(
    models: Model | File | Sequence[Model | File],
    targets: File | Sequence[File],
    *,
    evalue: float | None = 1.0,
    database_size: float | None = None,
    fast: bool = False,
    network_only: bool = False,
    esm2: str | None = None,
    cache: File | None = None,
    device: str = "auto",
    threads: int | None = None,
    skip_invalid: bool = False,
    assume_protein: bool = False,
    progress: bool = False,
) -> Hits[FamilyHit]:
    """Find each model's family in a file of proteins, as `proteinreg scan` does.

    Args:
        models: A model, a model's file, a folder of such files, or a list of them.
        targets: A sequence file or an index, or a list of them, which are scanned as one.
        evalue: Report copies up to this E-value, and the best copy of each protein that is within it as a whole.
            With None, report every protein.
        database_size: Give E-values as if for this many proteins.
        fast: Run ESM-2 only on likely proteins, which misses some hits.
        network_only: Leave out the HMMER profiles.
        esm2: Where the models' ESM-2 is now: a Hugging Face name or a folder. A model knows which one it needs.
        cache: A folder in which to keep embeddings for the next scan.
        device: Where ESM-2 runs: auto, cpu, cuda or cuda:N.
        threads: By default, all cores.
        skip_invalid: Leave out records with stray characters.
        assume_protein: Read sequences that look like nucleotides.
        progress: Show a progress bar on standard error.

    Returns:
        The hits, model by model and the best first. The scan runs when the first is asked for.

    Raises:
        InputError: A file or an argument is wrong.
        ProteinregError: ESM-2 could not be downloaded, or the disk is full.

    Example:
        >>> for hit in scan("globins.model", "data/example/proteins.fa", evalue=0.01):
        ...     print(hit.target, hit.start, hit.end)
    """
    scanner = _scanner(models, esm2=esm2, cache=cache, device=device, fast=fast, network_only=network_only)
    reader = Indexer(esm2, device, threads, skip_invalid, assume_protein, progress)
    job = _Scan(scanner, reader, as_paths(targets), evalue, database_size)
    return Hits(job.finished(), lambda: len(scanner.models) > 1)


def _scanner(
    models: Model | File | Sequence[Model | File], *, esm2: str | None, cache: File | None, device: str, **modes: bool
) -> Scanner:
    """Load the models of `scan`. Those whose files share a name are named by their paths."""
    listed = [models] if isinstance(models, Model | str | PathLike) else list(models)
    given = [each for entry in listed for each in ([entry] if isinstance(entry, Model) else model_files(Path(entry)))]
    loaded = [model if isinstance(model, Model) else Model.load(model) for model in given]
    uses = Counter(model.name for model in loaded)
    for i, origin in enumerate(given):
        if uses[loaded[i].name] > 1 and not isinstance(origin, Model):
            loaded[i] = replace(loaded[i], name=str(origin))
    if not loaded or len({model.name for model in loaded}) < len(loaded):
        raise InputError("give one model or more, and each only once.")
    return Scanner(loaded, Embeddings(resolve_device(device), Path(cache) if cache else None), esm2, **modes)


def model_files(path: Path) -> list[Path]:
    """List the path itself or, for a folder, the models in it. Raises InputError if a folder has none."""
    if not path.is_dir() or (path / MANIFEST).exists():
        return [path]
    if not (files := sorted(file for file in path.glob(f"*{SUFFIX}") if not file.name.startswith("."))):
        raise InputError(f"{path} has no {SUFFIX} files. `proteinreg train FAMILIES -o FOLDER` makes a set of them.")
    return files


@dataclass
class _Scan:
    """Streams the targets from `reader` through `scanner`. The other fields are the arguments of `scan`."""

    scanner: Scanner
    reader: Indexer
    targets: Sequence[Path]
    evalue: float | None
    database_size: float | None
    proteins: int = 0  # scanned so far

    def __post_init__(self) -> None:
        require_positive("the E-value threshold", self.evalue)
        require_positive("the database size", self.database_size)

    @property
    def size(self) -> float:
        """The number of proteins that E-values are for."""
        return self.database_size or self.proteins

    @contextmanager
    def finished(self) -> Iterator[Results[FamilyHit]]:
        """Run the scan. Its results last as long as the block."""
        indexes = {path: finished_index(path) for path in self.targets if path.is_dir()}
        if self.scanner.formats:
            indexed = {str(path): index.format for path, index in indexes.items()}
            agreed_esm2(self.scanner.esm2_for_codes, indexed | self.scanner.formats)
        with spooling() as spool, workers(self.reader.threads) as pool:
            known, residues = self._survey(indexes, pool.count)

            def scanned(batch: Sequence[Record | Protein]) -> tuple[Sequence[Record | Protein], list[Found]]:
                # However many more proteins come, no hit past this can be reported.
                cutoff = cutoff_for(self.evalue, self.database_size or max(known, self.proteins, 1))
                return batch, self.scanner.found(batch, cutoff)

            with progress_bar("scanning", residues, self.reader.progress) as bar:
                for batch, found in pool.map(scanned, self._batches(indexes)):
                    for in_protein in found:
                        spool.add(*in_protein)
                    self.proteins += len(batch)
                    bar.update(sum(len(protein.sequence) for protein in batch))
            queries = [model.as_query for model in self.scanner.models]
            names = ", ".join(path.name for path in self.targets)
            yield Results("family", queries, partial(self._reported, spool), names, self.size, self.evalue)

    def _reported(self, spool: Spool, model: int, by_protein: bool) -> Iterator[FamilyHit]:
        for hit, target in spool.hits_with_targets(model, by_protein):
            deciding = hit.protein_evalue if hit.is_best else hit.evalue
            if self.evalue is None or self.size * deciding <= self.evalue:
                yield replace(hit.with_evalues_times(self.size), protein=target.sequence)

    def _batches(self, indexes: dict[Path, Index]) -> Iterator[Sequence[Record | Protein]]:
        for path in self.targets:
            embeds = self.scanner.layers or (self.scanner.formats and path not in indexes)
            residues = _RESIDUES_TO_EMBED if embeds else _RESIDUES_TO_SCORE
            if path in indexes:
                yield from map(list, indexes[path].chunks(residues))
            else:
                yield from batches(self.reader.read(path, quiet=False), residues)

    def _survey(self, indexes: dict[Path, Index], cores: int) -> tuple[int, int | None]:
        """Count the proteins and residues, and forecast the time. A fault near a file's end then shows at once."""
        if any(path == STDIN or not (path in indexes or path.is_file()) for path in self.targets):
            return 0, None
        scanner, store, code_format = self.scanner, self.scanner.embeddings, format_of(self.scanner.esm2_for_codes)
        proteins, residues = sum(i.proteins for i in indexes.values()), sum(i.residues for i in indexes.values())
        without_rows, without_codes = residues * len(scanner.layers), 0
        for path in (path for path in self.targets if path not in indexes):
            for _, _, sequence, _ in self.reader.read(path, quiet=True):
                proteins, residues = proteins + 1, residues + len(sequence)
                without_rows += sum(
                    len(sequence) for layer in scanner.layers.values() if not store.holds(sequence, layer)
                )
                if scanner.formats and not store.holds_codes(sequence, code_format):
                    without_codes += len(sequence)
        kinds = [model.network.kind for model in scanner.models]
        on_gpu = store.device.type == "cuda"
        seconds = scan_seconds(residues, without_rows, kinds, on_gpu) / cores
        seconds += embedding_seconds(without_codes, code_format, store.device, cores)
        if scanner.fast and (without_rows or without_codes):
            seconds *= _EMBEDDED_WHEN_FAST
        is_long = without_codes and seconds > _WORTH_ADVICE_SECONDS
        advice = cheaper_in_words(seconds, code_format) if is_long else ""
        if is_long and not store.keeps:
            advice += f" To be able to resume, first run `proteinreg index --esm2 {code_format.size}`, or give --cache."
        message = "Scanning %s proteins, %s residues: about %s.%s"
        log.info(message, f"{proteins:,}", f"{residues:,}", duration(seconds), advice)
        return proteins, residues
