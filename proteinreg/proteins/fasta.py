"""A streaming FASTA reader that validates what it reads.

Biopython's and pyhmmer's readers refuse a byte-order mark and accept DNA, stray characters and empty records
in silence, so neither can stand guard over users' files.
"""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from proteinreg.errors import InputError
from proteinreg.text import read_lines

log = logging.getLogger(__name__)

_STRAY = re.compile(r"[^A-Za-z*.\-\s]")
_GAPS = str.maketrans("", "", ".-")
_RECORDS_SAMPLED_FOR_DNA = 100


class Record(NamedTuple):
    id: str
    description: str
    sequence: str
    line: int


def read_fasta(path: Path) -> Iterator[Record]:
    """Yield records in upper case, without gaps or a final stop. An inner stop becomes X."""
    records = _parse(read_lines(path), path)
    sample = list(islice(records, _RECORDS_SAMPLED_FOR_DNA))
    if not sample:
        raise InputError(f"{path}: no sequences.")
    residues = "".join(record.sequence for record in sample)
    if len(residues) >= 30 and sum(map(residues.count, "ACGTUN")) > 0.9 * len(residues):
        raise InputError(f"{path}: these look like nucleotides. Translate them to protein first.")
    yield from chain(sample, records)


def with_unique_ids(records: Iterable[Record], path: Path) -> list[Record]:
    seen: dict[str, Record] = {}
    for record in records:
        if record.id in seen:
            raise InputError(f"{path}: the id {record.id} is on both line {seen[record.id].line} and {record.line}.")
        seen[record.id] = record
    return list(seen.values())


def _parse(lines: Iterable[str], path: Path) -> Iterator[Record]:
    gaps_noted = False
    for number, header, body in _blocks(lines, path):
        if not header:
            raise InputError(f"{path}: line {number} has a '>' but no id.")
        name, *description = header.split(maxsplit=1)
        text = "".join(body)
        if stray := _STRAY.search(text):
            line = number + 1 + text.count("\n", 0, stray.start())
            raise InputError(f"{path}: line {line}, record {name}: {stray.group()!r} is not an amino acid.")
        sequence = "".join(text.split()).upper()
        if "-" in sequence or "." in sequence:
            sequence = sequence.translate(_GAPS)
            if not gaps_noted:
                log.info("%s: alignment gaps were removed.", path)
                gaps_noted = True
        if sequence := sequence.rstrip("*").replace("*", "X"):
            yield Record(name, "".join(description), sequence, number)
        else:
            log.warning("%s: line %d: record %s is empty and was skipped.", path, number, name)


def _blocks(lines: Iterable[str], path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Each record's line number, header and further lines."""
    block: tuple[int, str, list[str]] | None = None
    for number, line in enumerate(lines, 1):
        first = line.lstrip()[:1]
        if first == ">":
            if block:
                yield block
            block = (number, line.strip()[1:].strip(), [])
        elif block:
            block[2].append("\n" if first in (";", "#") else line)
        elif first == "<":
            raise InputError(f"{path}: this is a web page, not FASTA.")
        elif first not in ("", ";", "#"):
            raise InputError(f"{path}: this is not FASTA: line {number} comes before any '>' header.")
    if block:
        yield block
