"""Downloading an input file."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from proteinreg.config.sources import Source
from proteinreg.io.download import download
from proteinreg.proteins import scop
from proteinreg.proteins.fasta import read_fasta
from proteinreg.proteins.presplit import is_presplit, read_presplit

# How a file without a known checksum is checked, by what it is for.
_CHECKS: dict[str, Callable[[Path], object]] = {
    "scop": lambda path: read_presplit(path) if is_presplit(path) else scop.read_astral(path),
    "database": lambda path: deque(read_fasta(path), maxlen=0),
    "sequences": lambda path: deque(read_fasta(path, skip_invalid=True, assume_protein=True, quiet=True), 0),
    "task_list": scop.read_task_list,
    "names": scop.read_names,
}


def fetch(source: Source, role: str, output: Path) -> None:
    def check(path: Path) -> None:
        _CHECKS[role.split()[0]](path)

    assert source.url
    download(source.url, output, check=check, checksum=source.checksum, advice=source.advice)
