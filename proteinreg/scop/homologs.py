"""Searching a sequence database for a query's homologs, with PSI-BLAST or jackhmmer."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pyhmmer import easel

from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import digest, read_document, write_document
from proteinreg.scop.tasks import Domain
from proteinreg.sequences import blast, hmmer
from proteinreg.sequences.fasta import read_fasta

_FORMAT = ("proteinreg search database", 1)
_HITS_KEPT = 500
_QUERY_COVERAGE = 0.5
# jackhmmer keeps a database in memory up to this size, which holds Swiss-Prot. It reads a larger one from disk.
_MOST_RESIDUES_LOADED = 300_000_000


def build_database(source: Path, folder: Path, engine: str, sha256: str) -> None:
    """Prepare a file of proteins for `HomologSearch`.

    Args:
        source: The proteins, as for `read_fasta`.
        folder: Where to write the database.
        engine: psiblast or jackhmmer.
        sha256: The checksum of `source`, which keys the cache of searches.
    """
    residues = 0

    def sequences() -> Iterator[tuple[str, str]]:
        nonlocal residues
        for record in read_fasta(source):
            residues += len(record.sequence)
            yield record.id, record.sequence

    folder.mkdir(parents=True, exist_ok=True)
    if engine == "psiblast":
        blast.make_database(sequences(), folder)
    else:
        with (folder / "db.fa").open("w") as stream:
            stream.writelines(blast.aliased_fasta(sequences()))
    about = {"engine": engine, "file": source.name, "sha256": sha256, "residues": residues}
    write_document(folder / "about.json", *_FORMAT, about)


class HomologSearch:
    """A search of one database, which runs each query only once across tasks, threads and runs.

    Args:
        folder: The folder that `build_database` wrote.
        cache: Where results are kept.
        rounds: The most rounds of a search.
        evalue: Hits up to this E-value are included, and returned.
    """

    def __init__(self, folder: Path, cache: ArrayCache, *, rounds: int, evalue: float) -> None:
        self.about = read_document(folder / "about.json", *_FORMAT)
        self._folder, self._cache, self._rounds, self._evalue = folder, cache, rounds, evalue
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._loading = threading.Lock()
        self._loaded: Any = None

    def __call__(self, query: str) -> list[Domain]:
        """Give the aligned segments of the hits that span half the query, thinned evenly to 500 if there are more."""
        key = digest(query, self.about["engine"], self.about["sha256"], self._rounds, self._evalue)
        with self._locks[key]:
            if (entry := self._cache.get(key)) is None:
                found = self._psiblast(query) if self.about["engine"] == "psiblast" else self._jackhmmer(query)
                hits = [hit for hit in found if len(hit.sequence) >= _QUERY_COVERAGE * len(query)]
                kept = np.linspace(0, len(hits) - 1, min(len(hits), _HITS_KEPT)).astype(int)
                entry = {"hits": np.array(json.dumps([hits[i] for i in kept]).encode())}
                self._cache.put(key, entry)
        return [Domain(*hit) for hit in json.loads(entry["hits"].item())]

    def _psiblast(self, query: str) -> list[Domain]:
        rows = blast.psiblast(query, self._folder, rounds=self._rounds, evalue=self._evalue, inclusion=self._evalue)
        return [Domain(f"{row.subject}/{row.start}-{row.end}", "", row.segment) for row in rows]

    def _jackhmmer(self, query: str) -> list[Domain]:
        with self._targets() as targets:
            hits = hmmer.jackhmmer(query, targets, rounds=self._rounds, inclusion=self._evalue)
        domains = []
        for hit in hits.included:
            alignment = hit.best_domain.alignment
            name = f"{blast.real_id(hit.description or '')}/{alignment.target_from}-{alignment.target_to}"
            domains.append(Domain(name, "", alignment.target_sequence.replace("-", "").upper()))
        return domains

    @contextmanager
    def _targets(self) -> Iterator[Any]:
        """Give the database from memory, where all threads share it, or as an open file if it is too large."""
        with easel.SequenceFile(self._folder / "db.fa", "fasta", digital=True, alphabet=hmmer.AMINO) as file:
            if self.about["residues"] > _MOST_RESIDUES_LOADED:
                yield file
                return
            with self._loading:
                if self._loaded is None:
                    self._loaded = file.read_block()
        yield self._loaded
