"""Running NCBI BLAST+ and reading its tables."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from proteinreg.errors import ProteinregError
from proteinreg.sequences.alphabet import standardized

_COLUMNS = "stitle sstart send evalue bitscore sseq"
# The limit on hits changes the search itself, so it is set out of reach.
_MOST_HITS = 100_000


class Alignment(NamedTuple):
    """One of psiblast's hits. `start` and `end` count from 1 in the subject, and `segment` is its residues there."""

    subject: str
    start: int
    end: int
    evalue: float
    bits: float
    segment: str


def aliased_fasta(sequences: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Format FASTA records under short ids of our own. BLAST alters many real ids, so those go in the title."""
    for number, (name, sequence) in enumerate(sequences):
        yield f">s{number} {quote(name, safe='')}\n{standardized(sequence)}\n"


def real_id(title: str) -> str:
    """Recover the id that `aliased_fasta` put in a title."""
    return unquote(title.split()[-1])


def make_database(sequences: Iterable[tuple[str, str]], folder: Path) -> None:
    """Write a BLAST database of (id, sequence) pairs into `folder`, which must exist."""
    # Version 5 needs file locks, which clusters often lack.
    options = ["-dbtype", "prot", "-blastdb_version", "4", "-title", "db", "-out", "db"]
    _run(["makeblastdb", *options], aliased_fasta(sequences), folder)


def psiblast(query: str, folder: Path, *, rounds: int, evalue: float, inclusion: float) -> list[Alignment]:
    """Search the database in `folder`, and give the best-scoring alignment with each subject in the last round.

    Args:
        query: A protein.
        folder: Where `make_database` wrote.
        rounds: The most rounds to run.
        evalue: Hits up to this E-value are returned.
        inclusion: Hits up to this E-value join the next round's profile.

    Raises:
        ProteinregError: psiblast is missing, fails, or prints something other than hits.
    """
    options = {
        "-db": "db",
        "-num_iterations": rounds,
        "-evalue": evalue,
        "-inclusion_ethresh": inclusion,
        "-max_target_seqs": _MOST_HITS,
        "-outfmt": f"7 {_COLUMNS}",
    }
    command = ["psiblast", *(str(word) for option in options.items() for word in option)]
    return parse_table(_run(command, aliased_fasta([("query", query)]), folder))


def parse_table(text: str) -> list[Alignment]:
    """Find the best row for each subject in the last round of psiblast's format 7."""
    best: dict[str, Alignment] = {}
    for line in text.splitlines():
        if line.startswith("# Iteration:"):
            best = {}
        elif line.strip() and not line.startswith("#") and line.strip() != "Search has CONVERGED!":
            try:
                title, start, end, evalue, bits, segment = line.split("\t")
                row = Alignment(
                    real_id(title), int(start), int(end), float(evalue), float(bits), segment.replace("-", "")
                )
            except (ValueError, IndexError):
                raise ProteinregError(f"psiblast printed a line that is not a hit: {line[:200]!r}") from None
            if title not in best or row.bits > best[title].bits:
                best[title] = row
    return list(best.values())


def require(program: str) -> None:
    """Raise a ProteinregError that says how to install BLAST+, unless `program` is on the path."""
    if shutil.which(program) is None:
        raise ProteinregError(
            f"{program} is not installed. Install BLAST+ (apt install ncbi-blast+, or run Snakemake with --sdm conda). "
            "Extension also works without it: set extension.engine to jackhmmer."
        )


def _run(command: list[str], stdin: Iterable[str], folder: Path) -> str:
    """Run in the database's folder with FASTA on stdin, because BLAST splits paths at spaces."""
    require(command[0])
    # BLAST+ reports each call to NCBI, which stalls a node without a network.
    environment = {"BLAST_USAGE_REPORT": "false", **os.environ}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=errors, text=True
        )
        assert process.stdin is not None
        try:
            # A program that dies early closes the pipe; its own message says why.
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.writelines(stdin)
        finally:
            status = process.wait()
        if status:
            errors.seek(0)
            raise ProteinregError(f"{command[0]} failed with status {status}: {errors.read().strip()[-2000:]}")
        output.seek(0)
        return output.read()
