"""The tools that the search's benchmark compares. Each gives the E-values of the pairs that it reports."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from proteinreg.errors import ProteinregError
from proteinreg.io.scratch import scratch_folder
from proteinreg.runtime.workers import workers
from proteinreg.search import search
from proteinreg.sequences import hmmer
from proteinreg.sequences.fasta import Record, read_fasta

Pairs = Iterator[tuple[str, str, float]]
# Far past nearly every query's first false hit.
_EVALUE = 30.0
_ROUNDS, _JACKHMMER_INCLUSION = 3, 1e-3


def hits_of(tool: str, queries: Path, targets: Path, threads: int) -> pd.DataFrame:
    """Each reported pair's lowest E-value. The files are indexes for proteinreg, and FASTA for the others."""
    hits = pd.DataFrame(_TOOLS[tool](queries, targets, threads), columns=["query", "target", "evalue"])
    return hits.groupby(["query", "target"], as_index=False).min()


def _proteinreg(queries: Path, targets: Path, threads: int, rounds: int) -> Pairs:
    for hit in search(queries, targets, evalue=_EVALUE, iterations=rounds, threads=threads):
        yield hit.query, hit.target, hit.evalue


def _hmmer(queries: Path, targets: Path, threads: int, rounds: int) -> Pairs:
    """phmmer is jackhmmer's first round."""
    records = list(read_fasta(targets))
    block = hmmer.digitized(record.sequence for record in records)

    def found(query: Record) -> list[tuple[str, str, float]]:
        hits = hmmer.jackhmmer(query.sequence, block, rounds=rounds, inclusion=_JACKHMMER_INCLUSION)
        return [(query.id, records[int(hit.name)].id, hit.evalue) for hit in hits]

    with workers(threads) as pool:
        for pairs in pool.map(found, read_fasta(queries)):
            yield from pairs


def _mmseqs2(queries: Path, targets: Path, threads: int) -> Pairs:
    """With the settings of Foldseek's paper."""
    if not shutil.which("mmseqs"):
        raise ProteinregError("mmseqs is not on the path. Install MMseqs2, or take it out of sensitivity.tools.")
    options = ["-s", 7.5, "-e", 10_000, "--max-seqs", 2000, "--threads", threads, "-v", 1]
    with scratch_folder() as folder:
        command = ["mmseqs", "easy-search", queries, targets, folder / "hits", folder / "work", *options]
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if result.returncode:
            raise ProteinregError(f"mmseqs failed: {(result.stdout + result.stderr)[-500:]}")
        for line in (folder / "hits").read_text().splitlines():
            query, target, *_, evalue, _ = line.split("\t")
            yield query, target, float(evalue)


_TOOLS: dict[str, Callable[[Path, Path, int], Pairs]] = {
    "proteinreg": partial(_proteinreg, rounds=1),
    "proteinreg-iterated": partial(_proteinreg, rounds=_ROUNDS),
    "phmmer": partial(_hmmer, rounds=1),
    "jackhmmer": partial(_hmmer, rounds=_ROUNDS),
    "mmseqs2": _mmseqs2,
}
