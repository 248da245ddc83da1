"""A streaming sequence reader that validates what it reads.

Biopython's and pyhmmer's readers refuse a byte-order mark and accept DNA, stray characters and empty records
in silence, so neither can stand guard over users' files.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from proteinreg.errors import InputError
from proteinreg.io.text import read_lines
from proteinreg.proteins.layouts import LONGEST_SEQUENCE, Block, blocks, too_long

log = logging.getLogger(__name__)

# Beside white space: what editors, web pages and MMseqs2 leave behind unseen.
_INVISIBLE = "\0\x1a\xad\u200b\ufeff"
_STRAY = re.compile(rf"[^A-Za-z*.~\-\s{_INVISIBLE}]")
_GAP = re.compile(r"[.~\-]")
_NOT_A_RESIDUE = re.compile(rf"[.~\-\s{_INVISIBLE}]+")
_POSITIONS = re.compile(r"^[ \t]*\d+[ \t]|[ \t]\d+[ \t]*$", re.MULTILINE)
_SAMPLED_RECORDS, _SAMPLED_RESIDUES = 100, 1_000_000
_MOST_WARNINGS = 10


class Record(NamedTuple):
    id: str
    description: str
    sequence: str
    line: int


def read_fasta(
    path: Path, *, skip_invalid: bool = False, assume_protein: bool = False, quiet: bool = False
) -> Iterator[Record]:
    """Yield records in upper case, without gaps or a final stop. An inner stop becomes X."""
    counts: Counter[str] = Counter()

    def note(kind: str, message: str) -> None:
        counts[kind] += 1
        if not quiet and counts[kind] <= (1 if kind == "gaps" else _MOST_WARNINGS):
            log.log(logging.INFO if kind == "gaps" else logging.WARNING, "%s: %s", path, message)

    records = _records(blocks(read_lines(path), path), path, skip_invalid, note)
    sample, size = [], 0
    for record in records:
        sample.append(record)
        if len(sample) == _SAMPLED_RECORDS or (size := size + len(record.sequence)) > _SAMPLED_RESIDUES:
            break
    if not sample:
        raise InputError(f"{path}: no sequences.")
    if not assume_protein and _are_nucleotides([record.sequence for record in sample]):
        raise InputError(
            f"{path}: these look like nucleotides. Translate them to protein first. If they are proteins, "
            "train and scan take --assume-protein."
        )
    yield from sample
    yield from records
    if not quiet and counts["skipped"] > _MOST_WARNINGS:
        log.warning("%s: %d records were skipped in all.", path, counts["skipped"])


def with_unique_ids(records: Iterable[Record], path: Path) -> list[Record]:
    seen: dict[str, Record] = {}
    for record in records:
        if record.id in seen:
            raise InputError(
                f"{path}: the id {record.id} is on both line {seen[record.id].line} and line {record.line}."
            )
        seen[record.id] = record
    return list(seen.values())


def _are_nucleotides(sequences: list[str]) -> bool:
    """By most records, so that one long repeat of glycine and alanine does not outweigh the others."""
    like = [sum(map(sequence.count, "ACGTUN")) > 0.9 * len(sequence) for sequence in sequences]
    return sum(map(len, sequences)) >= 30 and sum(like) > len(like) / 2


def _records(found: Iterable[Block], path: Path, skip: bool, note: Callable[[str, str], None]) -> Iterator[Record]:
    for number, header, body in found:
        name, *description = header.split(maxsplit=1) or [""]
        text = "".join(body)
        sequence, problem = text.replace("\n", ""), "" if name else f"line {number} has a '>' but no id."
        if not (sequence.isascii() and sequence.isalpha()):
            text = _POSITIONS.sub("", text)
            if stray := _STRAY.search(text):
                line = number + body[0].endswith("\n") + text.count("\n", 0, stray.start())
                problem = f"line {line}, record {name}: {stray.group()!r} is not an amino acid."
            elif _GAP.search(text):
                note("gaps", "alignment gaps were removed.")
            sequence = _NOT_A_RESIDUE.sub("", text).rstrip("*").replace("*", "X")
        if problem and not skip:
            raise InputError(f"{path}: {problem} To leave out such records, train and scan take --skip-invalid.")
        if len(sequence) > LONGEST_SEQUENCE:
            raise too_long(path, number)
        if problem:
            note("skipped", f"{problem} The record was skipped.")
        elif not sequence:
            note("skipped", f"line {number}: record {name} is empty and was skipped.")
        else:
            yield Record(name, "".join(description), sequence.upper(), number)
