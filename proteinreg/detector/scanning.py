"""Scanning a file of proteins, in memory that does not grow with the file."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from proteinreg.detector.hits import Hit, Spool, spooling
from proteinreg.detector.model import Model
from proteinreg.detector.searching import Search
from proteinreg.embedding.costs import duration, scan_seconds
from proteinreg.embedding.store import Embeddings
from proteinreg.errors import InputError
from proteinreg.io.text import STDIN
from proteinreg.proteins.fasta import Record, read_fasta
from proteinreg.runtime.devices import resolve_device
from proteinreg.runtime.workers import progress_bar, workers

log = logging.getLogger(__name__)

_SMALLEST_FLOAT = math.ulp(0)
File = str | PathLike[str]
_EMBEDDED_WHEN_FAST = 0.25
_BATCH_RESIDUES = {"esm2": 2_000, "onehot": 100_000}


def scan(
    models: Model | File | Sequence[Model | File],
    targets: File,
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
) -> Iterator[Hit]:
    """Find each model's family in a file of proteins, as `proteinreg scan` does.

    Args:
        models: A model, a model's file, or a list of them.
        targets: A sequence file.
        evalue: Report hits up to this E-value. With None, report every protein's best hit.
        database_size: Give E-values as if for this many proteins.
        fast: Run ESM-2 only on likely proteins, which misses some hits.
        network_only: Leave out the HMMER profiles.
        esm2: Where the models' ESM-2 is now: a Hugging Face name or a folder.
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
    search = prepared_search(models, esm2=esm2, cache=cache, device=device, fast=fast, network_only=network_only)
    job = Scan(search, Path(targets), evalue, database_size, threads, skip_invalid, assume_protein, progress)
    return job.hits()


def prepared_search(
    models: Model | File | Sequence[Model | File], *, esm2: str | None, cache: File | None, device: str, **modes: bool
) -> Search:
    """Load the models of `scan`. Those whose files share a name are named by their paths."""
    given = [models] if isinstance(models, Model | str | PathLike) else list(models)
    loaded = [model if isinstance(model, Model) else Model.load(model) for model in given]
    names = [model.name for model in loaded]
    for i, origin in enumerate(given):
        if names.count(names[i]) > 1 and not isinstance(origin, Model):
            loaded[i] = replace(loaded[i], name=str(origin))
    if not loaded or len({model.name for model in loaded}) < len(loaded):
        raise InputError("give one model or more, and each only once.")
    return Search(loaded, Embeddings(resolve_device(device), Path(cache) if cache else None), esm2, **modes)


@dataclass
class Scan:
    """One scan of one file. The fields are the arguments of `scan`."""

    search: Search
    targets: Path
    evalue: float | None
    database_size: float | None
    threads: int | None
    skip_invalid: bool
    assume_protein: bool
    progress: bool
    proteins: int = 0  # scanned so far

    def __post_init__(self) -> None:
        for name, value in (("the E-value threshold", self.evalue), ("the database size", self.database_size)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a number above 0, not {value}.")

    def hits(self) -> Iterator[Hit]:
        """Run the scan, and give the hits model by model, the best first."""
        with spooling() as spool:
            self._fill(spool)
            for hit in spool.hits([model.name for model in self.search.models], self.database_size or self.proteins):
                if self.evalue is None or hit.evalue <= self.evalue:
                    yield hit

    def _fill(self, spool: Spool) -> None:
        read = partial(read_fasta, self.targets, skip_invalid=self.skip_invalid, assume_protein=self.assume_protein)
        kind, repeats = "esm2" if self.search.layers else "onehot", 0
        with workers(self.threads) as pool:
            # Reading a file twice costs little, and a fault near its end then shows before hours of work.
            rereadable = self.targets != STDIN and self.targets.is_file()
            size, residues = self._survey(read(quiet=True), pool.count) if rereadable else (0, None)

            def searched(batch: list[Record]) -> list[tuple[Record, list]]:
                cutoff = self._cutoff(self.database_size or max(size, self.proteins, 1))
                return list(zip(batch, self.search.matches([r.sequence for r in batch], cutoff), strict=True))

            with progress_bar("scanning", residues, self.progress) as bar:
                for results in pool.map(searched, _batches(read(), _BATCH_RESIDUES[kind])):
                    for record, by_model in results:
                        spool.add(record, by_model)
                        if not repeats and (line := spool.earlier_line(record)) is not None:
                            repeats += 1
                            log.warning(
                                "warning: %s: the id %s is on both line %d and line %d. Records that share an id are "
                                "all scored.",
                                *(self.targets, record.id, line, record.line),
                            )
                    self.proteins += len(results)
                    bar.update(sum(len(record.sequence) for record, _ in results))

    def _cutoff(self, size: float) -> float:
        """A log p-value past which no hit can be reported, however many more proteins come."""
        if self.evalue is None or self.evalue >= size:
            return math.inf
        rounding = 1e-9
        return math.log(max(-math.log1p(-self.evalue / size), _SMALLEST_FLOAT)) + rounding

    def _survey(self, records: Iterable[Record], cores: int) -> tuple[int, int]:
        proteins = residues = unembedded = 0
        for record in records:
            proteins, residues = proteins + 1, residues + len(record.sequence)
            for layer in self.search.layers.values():
                if not self.search.embeddings.holds(record.sequence, layer):
                    unembedded += len(record.sequence)
        features = [model.features for model in self.search.models]
        seconds = scan_seconds(residues, unembedded, features, self.search.embeddings.device.type == "cuda")
        if self.search.fast and self.search.layers:
            seconds *= _EMBEDDED_WHEN_FAST
        seconds /= cores
        log.info("Scanning %s proteins, %s residues: about %s.", f"{proteins:,}", f"{residues:,}", duration(seconds))
        return proteins, residues


def _batches(records: Iterable[Record], residues: int) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        if (size := size + len(record.sequence)) >= residues:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
