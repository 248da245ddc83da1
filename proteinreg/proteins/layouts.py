"""Cutting a sequence file into records: FASTA (with A2M and A3M), Stockholm, Clustal, UniProt text and GenPept.

Biopython reads these too, but gives no line numbers for an error message, and is stricter than real files.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from proteinreg.errors import InputError

Lines = Iterable[tuple[int, str]]
Block = tuple[int, str, list[str]]  # a record's line number, its header, and its lines of residues

LONGEST_SEQUENCE = 1_000_000
_MOST_ALIGNED_CHARACTERS = 500_000_000
# What HH-suite adds to an A3M file, in the form of sequences.
_ANNOTATIONS = frozenset(["ss_pred", "ss_conf", "ss_dssp", "sa_dssp"])
_OTHER_FILES = {"<": "a web page", "@": "FASTQ, which holds nucleotides", "HMMER": "a profile", "{": "JSON"}


def blocks(text: Iterable[str], path: Path) -> Iterator[Block]:
    lines = enumerate(text, 1)
    for number, line in lines:
        first, rest = line.strip(), chain([(number, line)], lines)
        if first.startswith(">"):
            return _fasta(rest, path)
        if first.startswith(("# STOCKHOLM", "CLUSTAL", "MUSCLE (")):
            return _interleaved(lines, path)
        if first.startswith(("ID   ", "LOCUS  ")):
            return _flat(rest, path)
        if first and not first.startswith((";", "#")):
            for start, kind in _OTHER_FILES.items():
                if first.startswith(start):
                    raise InputError(f"{path}: this is {kind}, not FASTA.")
            raise InputError(f"{path}: this is not FASTA: line {number} comes before any '>' header.")
    return iter(())


def too_long(path: Path, number: int) -> InputError:
    return InputError(f"{path}: the record on line {number} is longer than the limit of {LONGEST_SEQUENCE:,} residues.")


def _fasta(lines: Lines, path: Path) -> Iterator[Block]:
    start, header, size = 0, "", 0
    body: list[str] = []
    for number, line in lines:
        first = line[0] if line[0].isalpha() else line.lstrip(" \t\0\xa0")[:1]
        if first == ">":
            if start and header.partition(" ")[0] not in _ANNOTATIONS:
                yield start, header, body
            start, header, body, size = number, line.partition(">")[2].strip(), [], 0
        else:
            body.append("\n" if first in (";", "#") else line)
            if (size := size + len(line)) > 2 * LONGEST_SEQUENCE:
                raise too_long(path, start)
    if header.partition(" ")[0] not in _ANNOTATIONS:
        yield start, header, body


def _interleaved(lines: Lines, path: Path) -> Iterator[Block]:
    """Alignments whose rows are a name and a stretch of residues. Blank lines part the stretches."""
    rows: dict[tuple[str, int], tuple[int, list[str]]] = {}
    in_stretch: dict[str, int] = {}
    size = 0
    for number, line in chain(lines, [(0, "//")]):
        if line.startswith("//"):
            yield from ((start, name, body) for (name, _), (start, body) in rows.items())
            rows, in_stretch, size = {}, {}, 0
        elif not line.strip(" \t\n*:."):
            in_stretch = {}
        elif not line.startswith("#"):
            name, *stretches = line.split()
            # A name that comes twice in one stretch is two sequences.
            in_stretch[name] = in_stretch.get(name, 0) + 1
            rows.setdefault((name, in_stretch[name]), (number, []))[1].extend(s for s in stretches if not s.isdigit())
            if (size := size + len(line)) > _MOST_ALIGNED_CHARACTERS:
                raise InputError(f"{path}: the alignment is larger than the limit of 500 MB.")


def _flat(lines: Lines, path: Path) -> Iterator[Block]:
    start, name, description = 0, "", ""
    body: list[str] | None = None
    for number, line in lines:
        key, _, value = line.strip().partition(" ")
        if key == "//":
            yield start, f"{name} {description}", body or []
            start, description, body = 0, "", None
        elif body is not None:
            body.append(re.sub(r"[\d\s]", "", line))
            if len(body) > LONGEST_SEQUENCE // 10:
                raise too_long(path, start)
        elif key in ("ID", "LOCUS", "VERSION") and value and not line[0].isspace():
            start, name = start or number, value.split()[0]
        elif key in ("DE", "DEFINITION"):
            description = description or value.strip()
        elif key in ("SQ", "ORIGIN") and not line[0].isspace():
            body = []
    if start:
        raise InputError(f"{path}: the file is cut short: the record on line {start} does not end with '//'.")
