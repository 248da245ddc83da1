"""Multiple alignments, parsed by Biopython: Stockholm, Clustal, MSF, NEXUS and PHYLIP.

Biopython holds a whole alignment, trusts that it is complete, and merges rows that share a name. So each alignment is
first copied within the limits, and checked for its end.
"""

import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from proteinreg.errors import InputError
from proteinreg.sequences.formats.entries import Entry, Lines, biopython_errors, cut_short

CLUSTAL_HEADER = re.compile(r"CLUSTAL|(?:MUSCLE|Kalign|PROBCONS|MSAPROBS|Biopython)\s.*(?:\(|alignment)")
MOST_ROWS, MOST_COLUMNS, MOST_LINES, MOST_CHARACTERS = 500_000, 200_000, 10_000_000, 500_000_000
# Biopython's parsers of MSF, NEXUS and PHYLIP are much slower.
SMALL_FORMAT_LINES, SMALL_FORMAT_CHARACTERS = 100_000, 10_000_000
_CONSERVATION_MARKS = "*:. \t\n\xa0\x1a"
_KEPT_IN_MEMORY = 1 << 24
_USE_FASTA = "Give it as aligned FASTA, which is read a row at a time."


def stockholm(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream the rows of each alignment, without the annotations."""
    count = 0
    for start, first in lines:
        if not first.lstrip().startswith("# STOCKHOLM"):
            if first.startswith("#") or not first.strip(" \t\n\x1a"):
                continue
            raise InputError(f"{path}: line {start} follows the '//' that ends an alignment, but begins no other.")
        count += 1
        with tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8") as copy:
            rows = _Rows(copy, path, start, "# STOCKHOLM 1.0")
            last = title = ""
            for number, last in lines:
                if last.startswith(("//", "# STOCKHOLM")):
                    break
                if last.startswith("#=GF ID"):
                    title = last.removeprefix("#=GF ID").strip()
                rows.add(number, last)
            if not last.startswith("//"):
                raise cut_short(path, f"the alignment on line {start} does not end with '//'")
            yield from (row._replace(title=title) for row in rows.parse("stockholm", count))


def clustal(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream the rows of each alignment, without the marks of conservation."""
    start, count = next(lines)[0], 0
    while start:
        count += 1
        with tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8") as copy:
            rows, start = _Rows(copy, path, start, "CLUSTAL"), 0
            for number, line in lines:
                if CLUSTAL_HEADER.match(line):
                    start = number
                    break
                rows.add(number, line)
            yield from rows.parse("clustal", count)


class _Rows:
    """A copy of an alignment whose lines are a name and a stretch of residues, in blocks parted by blank lines.

    In the copy, each row is named by its number.
    """

    def __init__(self, copy: IO[str], path: Path, start: int, header: str) -> None:
        self._copy, self._path, self._start = copy, path, start
        self._numbers: dict[tuple[str, int], int] = {}
        self._first_lines: list[int] = []
        self._in_block: Counter[str] = Counter()
        self._lines = self._characters = self._columns = 0
        copy.write(f"{header}\n\n")

    def add(self, number: int, line: str) -> None:
        is_annotation = line.startswith("#")
        ends_block = not line.strip(_CONSERVATION_MARKS)
        if not is_annotation and not ends_block:
            self._add_row(number, line.split())
        elif ends_block and self._in_block:
            self._in_block.clear()
            self._copy.write("\n")
        self._lines += 1
        if self._lines > MOST_LINES:
            raise self._over_limit(f"{MOST_LINES:,} lines")

    def _add_row(self, number: int, words: list[str]) -> None:
        name, *stretches = words or [""]
        if len(stretches) > 1 and stretches[-1].isdigit():
            stretches.pop()
        if not stretches:
            raise cut_short(self._path, f"line {number} has a name but no residues")
        if len(stretches) > 1:
            raise InputError(
                f"{self._path}: line {number} has spaces in its name or among its residues, so the two cannot be told "
                "apart. Replace the spaces in names, or give the alignment as FASTA."
            )
        # A name that comes twice in one block is two sequences.
        self._in_block[name] += 1
        row = self._numbers.setdefault((name, self._in_block[name]), len(self._numbers))
        if row == len(self._first_lines):
            self._first_lines.append(number)
        if row == 0:
            self._columns += len(stretches[0])
        self._characters += len(name) + len(stretches[0])
        if row == MOST_ROWS:
            raise self._over_limit(f"{MOST_ROWS:,} rows")
        if self._columns > MOST_COLUMNS:
            raise self._over_limit(f"{MOST_COLUMNS:,} columns")
        if self._characters > MOST_CHARACTERS:
            raise self._over_limit(f"{MOST_CHARACTERS:,} characters")
        self._copy.write(f"{row:<7}{stretches[0]}\n")

    def _over_limit(self, limit: str) -> InputError:
        return InputError(f"{self._path}: the alignment is larger than the limit of {limit}. {_USE_FASTA}")

    def parse(self, kind: str, count: int) -> Iterator[Entry]:
        from Bio import AlignIO

        if not self._numbers:
            raise cut_short(self._path, f"the alignment on line {self._start} has no rows")
        self._copy.seek(0)
        with biopython_errors(self._path, f"the {kind.title()} alignment on line {self._start}"):
            alignment = AlignIO.read(self._copy, kind)
        for (name, _), line, record in zip(self._numbers, self._first_lines, alignment, strict=True):
            yield Entry(line, name, "", str(record.seq), count)


def msf(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream the rows of GCG's format."""
    from Bio import Align, AlignIO

    start, text = _whole(lines, path, "MSF")
    # The parsers need this first line, and spaces around "MSF:". Aligners often leave them out.
    text = "!!AA_MULTIPLE_ALIGNMENT\n" + re.sub(r"MSF:\s*", " MSF: ", text, count=1) + "\n"
    with biopython_errors(path, "the MSF alignment"):
        try:
            records = AlignIO.read(io.StringIO(text), "msf")
        except ValueError:
            # That parser needs blocks of 50 columns. The other takes any width, but gaps only as dots.
            header, end, body = text.partition("\n//")
            body = re.sub(r"^( *\S+ )(.*)", lambda row: row[1] + row[2].replace("-", "."), body, flags=re.MULTILINE)
            records = Align.read(io.StringIO(header + end + body), "msf").sequences
    for record in records:
        yield Entry(start, record.id, "", str(record.seq), 1)


def nexus(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream the rows of a NEXUS file's matrix."""
    from Bio.Nexus.Nexus import Nexus

    start, text = _whole(lines, path, "NEXUS")
    if not re.search(r"\bend(block)?\s*;", text.lower().rpartition("matrix")[2]):
        raise cut_short(path, "its last block does not end with 'end;'")
    with biopython_errors(path, "the NEXUS alignment"):
        data = Nexus(io.StringIO(text))
    if not data.matrix:
        raise InputError(f"{path}: this NEXUS file has no matrix of sequences. Give the alignment, not its tree.")
    for name, label in zip(data.unaltered_taxlabels, data.taxlabels, strict=True):
        row = str(data.matrix[label]).replace(data.gap, "-")
        yield _named(start, name, _missing_as_unknown(row, data.missing))


def phylip(lines: Lines, path: Path) -> Iterator[Entry]:
    """Stream PHYLIP's rows. The file does not say which dialect it is in, so each is tried against its header."""
    from Bio import AlignIO

    start, text = _whole(lines, path, "PHYLIP")
    header, _, body = text.partition("\n")
    columns = int(header.split()[1])
    readings = []
    for dialect in ("phylip-relaxed", "phylip", "phylip-sequential"):
        with suppress(InputError), biopython_errors(path, dialect):
            alignment = AlignIO.read(io.StringIO(f"{header}\n{body.strip()}\n"), dialect)
            if alignment.get_alignment_length() == columns:
                readings.append([(record.id, str(record.seq)) for record in alignment])
    if not readings:
        raise InputError(
            f"{path}: the PHYLIP alignment is cut short or damaged: it does not have the rows and columns that line "
            f"{start} states. If it is whole, give it as FASTA."
        )
    if len({tuple(row for _, row in reading) for reading in readings}) > 1:
        raise InputError(f"{path}: this PHYLIP alignment may be interleaved or sequential. Give it as FASTA.")
    for name, row in readings[0]:
        yield _named(start, name, _missing_as_unknown(row, "?"))


def _whole(lines: Lines, path: Path, kind: str) -> tuple[int, str]:
    """The first line's number, and all the text without trailing spaces."""
    start, first = next(lines)
    kept, size = [first.rstrip()], 0
    for _, line in lines:
        kept.append(line.rstrip())
        size += len(line)
        if size > SMALL_FORMAT_CHARACTERS or len(kept) > SMALL_FORMAT_LINES:
            raise InputError(
                f"{path}: larger than the limit for {kind} of {SMALL_FORMAT_CHARACTERS:,} characters or "
                f"{SMALL_FORMAT_LINES:,} lines. {_USE_FASTA}"
            )
    return start, "\n".join(kept) + "\n"


def _named(line: int, label: str, row: str) -> Entry:
    """As in FASTA, the id is the label's first word."""
    name, _, description = label.partition(" ")
    return Entry(line, name, description, row, 1)


def _missing_as_unknown(row: str, missing: str) -> str:
    """Missing data pads a row's ends. Inside it, each mark stands for a residue."""
    return row.strip(f"{missing}-").replace(missing, "X")
