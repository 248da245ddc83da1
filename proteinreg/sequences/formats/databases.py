"""Readers of the databases' text formats: GenBank and GenPept, EMBL, and UniProt. A genome gives its translations."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any

from proteinreg.errors import InputError
from proteinreg.sequences.formats.entries import Entry, Lines, biopython_errors, cut_short

# Biopython holds a whole record. Bases do not count, since they are never kept.
MOST_RECORD_CHARACTERS = 100_000_000
MOST_RECORD_LINES = 10_000_000
# A protein's first line gives its length in amino acids.
_PROTEIN_LENGTH = re.compile(r"\s(\d+) +(aa\s|AA\.)")


def uniprot(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream UniProt's entries, under their names. Only the lines that are needed are parsed."""
    from Bio import SwissProt

    for start, text in _records(lines, path, is_needed=lambda line: line.startswith(("ID", "DE", "SQ", "  "))):
        with biopython_errors(path, f"the UniProt record on line {start}"):
            record = SwissProt.read(text)
        _require_length(path, start, len(record.sequence), record.sequence_length)
        yield Entry(start, record.entry_name, record.description.partition(";")[0], record.sequence)


def genbank(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream GenPept's proteins, and the translations in GenBank's nucleotide records."""
    after_release_header = dropwhile(lambda line: not line[1].lstrip().startswith("LOCUS  "), lines)
    return _proteins(after_release_header, path, "genbank")


def embl(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream EMBL's proteins, and the translations in its nucleotide records."""
    return _proteins(lines, path, "embl")


def _proteins(lines: Lines, path: Path, kind: str) -> Iterator[Entry]:
    from Bio import SeqIO

    found = False
    for start, text in _records(lines, path, is_needed=_WithoutBases()):
        length = _PROTEIN_LENGTH.search(text.readline())
        text.seek(0)
        with biopython_errors(path, f"the record on line {start}"):
            record = SeqIO.read(text, kind)
        if length:
            residues = str(record.seq) if record.seq.defined else ""
            if residues:
                _require_length(path, start, len(residues), int(length[1]))
            entries = [Entry(start, record.id, record.description, residues)]
        else:
            entries = _translations(record, start)
        found = found or bool(entries)
        yield from entries
    if not found:
        raise InputError(f"{path}: these are nucleotides, with no translated CDS. Give the proteins as FASTA.")


def _translations(record: Any, line: int) -> list[Entry]:
    entries: list[Entry] = []
    for feature in record.features:
        notes = {key: values[0] for key, values in feature.qualifiers.items()}
        if feature.type == "CDS" and "translation" in notes:
            name = notes.get("protein_id") or notes.get("locus_tag") or f"{record.id}_{len(entries) + 1}"
            entries.append(Entry(line, "_".join(name.split()), notes.get("product", ""), notes["translation"]))
    return entries


class _WithoutBases:
    """Passes every line but those of a nucleotide record's sequence, which may be a whole chromosome."""

    def __init__(self) -> None:
        self._is_protein = self._in_sequence = False

    def __call__(self, line: str) -> bool:
        if line.startswith(("LOCUS ", "ID  ")):
            self._is_protein, self._in_sequence = bool(_PROTEIN_LENGTH.search(line)), False
        elif line.startswith(("ORIGIN", "SQ  ")):
            self._in_sequence = True
            return True
        return self._is_protein or not self._in_sequence


def _records(lines: Lines, path: Path, is_needed: Callable[[str], bool]) -> Iterator[tuple[int, io.StringIO]]:
    """Stream each record's first line number, and its needed lines up to its '//'."""
    start, text, size, count = 0, io.StringIO(), 0, 0
    for number, line in lines:
        if line.startswith("//"):
            if start:
                yield start, io.StringIO(text.getvalue() + "//\n")
            start, text, size, count = 0, io.StringIO(), 0, 0
        elif line.strip(" \t\n\x1a"):
            if start and line.startswith(("LOCUS  ", "ID   ")):
                break
            start = start or number
            if is_needed(line):
                size += text.write(line)
                count += 1
            if size > MOST_RECORD_CHARACTERS or count > MOST_RECORD_LINES:
                raise InputError(
                    f"{path}: the record on line {start} is larger than the limit of {MOST_RECORD_CHARACTERS:,} "
                    f"characters or {MOST_RECORD_LINES:,} lines. Give the proteins as FASTA."
                )
    if start:
        raise cut_short(path, f"the record on line {start} does not end with '//'")


def _require_length(path: Path, line: int, found: int, stated: int) -> None:
    if found < stated:
        raise cut_short(path, f"the record on line {line} has {found} of its {stated} residues")
