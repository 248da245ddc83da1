"""Turning an entry's text into its residues, with none lost, added or shifted."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from proteinreg.sequences.formats.entries import Entry

# Editors, web pages and MMseqs2 leave these invisible characters behind.
_INVISIBLE = "\0\x1a\xad\u200b\ufeff"
_STRAY = re.compile(rf"[^A-Za-z*.~\-\s{_INVISIBLE}]")
_BLANKS = re.compile(rf"[\s{_INVISIBLE}]+")
_GAPS = re.compile(r"[.~\-]+")
_POSITIONS = re.compile(r"^[ \t]*\d+[ \t]|[ \t]\d+[ \t]*$", re.MULTILINE)
# BioMart, pandas and others write these where a sequence is missing.
_PLACEHOLDER = re.compile(
    r"None|nan|NaN|null|N/A|(?i:(no )?(sequence|protein|translation) (not |un)?(available|found))"
)
# This matches words after a capital, as in "Homo sapiens", but not residues that are grouped in tens.
_SENTENCE = re.compile(r"^[ \t]*(?![A-Za-z]{10} )[A-Z][a-z]+( [A-Za-z][a-z]*)+\.?[ \t]*$", re.MULTILINE)
_WORDS_ABOVE_RESIDUES = re.compile(r"[A-Za-z]*[a-z]( [A-Za-z]+)+[ \t]*\n[A-Z*\s]*[A-Z][A-Z*\s]*")
# Four stops in a row come once in 200,000 random codons.
_ONLY_IN_ALIGNMENTS = re.compile(r"[~\-]|\.{4}")


class Residues(NamedTuple):
    """An entry's sequence, and what was done to get it."""

    sequence: str
    had_gaps: bool = False
    had_dots_as_stops: bool = False


class NotResidues(ValueError):
    """An entry holds something else. The message names the line, the record and the cause."""


class JoinedLines(NotResidues):
    """A header begins in the middle of a line, so the entry hides another."""


def is_placeholder(entry: Entry) -> bool:
    """Say whether the entry's text only says that there is no sequence."""
    return len(entry.text) < 100 and bool(_PLACEHOLDER.fullmatch(entry.text.strip()))


def residues_of(entry: Entry, *, aligned: bool) -> Residues:
    """Give the entry's residues in upper case, without gaps or a final stop. An inner stop becomes X.

    Args:
        entry: The entry.
        aligned: Whether its file is an alignment. If not, a dot is a stop, as gffread writes it, unless the entry
            itself looks like a row of one.

    Raises:
        NotResidues: The text holds words or a stray character.
    """
    letters = entry.text.replace("\n", "")
    if letters.isascii() and letters.isalpha():
        return Residues(letters.upper())
    text = _POSITIONS.sub("", entry.text)
    _require_residues(entry, text)
    letters = _BLANKS.sub("", text)
    has_insertions = not letters.isupper() and not letters.islower()
    if aligned or has_insertions or _ONLY_IN_ALIGNMENTS.search(letters):
        letters, gaps = _GAPS.subn("", letters)
        return Residues(letters.rstrip("*").replace("*", "X").upper(), had_gaps=gaps > 0)
    letters = letters.rstrip("*.")
    return Residues(letters.replace("*", "X").replace(".", "X").upper(), had_dots_as_stops="." in letters)


def row_of(entry: Entry) -> str:
    """Give the entry as a row of an alignment, with its own case, dashes and dots. An inner stop becomes X."""
    letters = _BLANKS.sub("", _POSITIONS.sub("", entry.text)).replace("~", "-")
    body = letters.rstrip("*-.")
    return body.replace("*", "X") + letters[len(body) :].replace("*", "-")


def _require_residues(entry: Entry, text: str) -> None:
    def place(offset: int) -> str:
        line = entry.line + text.count("\n", 0, offset) + ("\n" in text)
        return f"line {line}, record {entry.id}"

    if ">" in text:
        raise JoinedLines(f"{place(text.index('>'))}: a line break is missing before '>'. Were files joined by cat?")
    if stray := _STRAY.search(text):
        raise NotResidues(f"{place(stray.start())}: {stray.group()!r} is not an amino acid.")
    if " " in text and (words := _SENTENCE.search(text) or _WORDS_ABOVE_RESIDUES.fullmatch(text)):
        first_line = words.group().strip().partition("\n")[0]
        raise NotResidues(f"{place(words.start())}: {first_line[:60]!r} is words, not residues.")


def form_an_alignment(entries: Sequence[Entry]) -> bool:
    """Say whether rows of FASTA are aligned: one has a dash, or all are as long, with dots in different places."""
    if any("-" in entry.text for entry in entries):
        return True
    shapes = {re.sub("[A-Za-z]", "x", _BLANKS.sub("", entry.text)).replace("*", ".") for entry in entries}
    return len(shapes) > 1 and len(set(map(len, shapes))) == 1
