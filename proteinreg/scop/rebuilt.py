"""Rebuilding SCOP 1.67: its own classification, joined by domain id to the sequences of other ASTRAL releases."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from proteinreg.scop.astral import scop_order
from proteinreg.scop.tasks import Domain
from proteinreg.sequences.fasta import Record

CLASSIFICATION, NAMES = "dir.cla.scop.txt_1.67", "dir.des.scop.txt_1.67"

_HEADER = re.compile(r"(?P<family>[a-z](\.\d+){3})\s+\((?P<region>[^)]*)\)")
_RANGE = re.compile(r"(-?\d+)[A-Z]?-(-?\d+)")
# A sequence from atom records lacks its disordered residues, and numbering skips some, so lengths agree only roughly.
_LENGTH_TOLERANCE = 0.15


class Classified(NamedTuple):
    """A domain in SCOP's classification. Its `region` is like A:, A:4-130,A:241-273, or 2-79 if there is no chain."""

    region: str
    family: str


def read_member(archive: Path, name: str) -> str:
    """Read the text of one of SCOP's files from a zip archive."""
    with zipfile.ZipFile(archive) as zipped:
        return zipped.read(name).decode("latin-1")


def parse_classification(text: str) -> dict[str, Classified]:
    """Parse SCOP's `dir.cla` file into its entries, by domain id."""
    rows = (line.split("\t") for line in text.splitlines() if line and not line.startswith("#"))
    # A region with a comma may be quoted.
    return {row[0]: Classified(row[2].strip('"'), row[3]) for row in rows}


def join(classification: Mapping[str, Classified], records: Iterable[Record]) -> tuple[list[Domain], Counter[str]]:
    """Give each classified domain the sequence of the first record that is the same stretch of the same chain.

    The second result counts the records that were left out, for each reason.
    """
    domains: dict[str, Domain] = {}
    left_out: Counter[str] = Counter()
    redefined = set()
    for record in records:
        name = _classified_id(record.id, classification)
        if name is None:
            left_out["not in SCOP 1.67"] += 1
        elif name in domains:
            left_out["found already"] += 1
        elif name in redefined:
            left_out["redefined in another release"] += 1
        elif reason := _disagreement(name, classification[name], record):
            redefined.add(name)
            left_out[reason] += 1
        else:
            domains[name] = Domain(name, classification[name].family, record.sequence)
    return sorted(domains.values(), key=lambda domain: (scop_order(domain.family), domain.id)), left_out


def _classified_id(astral_id: str, classification: Mapping[str, Classified]) -> str | None:
    # ASTRAL writes g for d where it joins the chains of a domain.
    name = "d" + astral_id[1:]
    if name in classification:
        return name
    # Later releases call a nameless chain A, so that d1abc__ became d1abca_.
    chainless = f"{name[:5]}_{name[6:]}"
    return chainless if name[5:6] == "a" and chainless in classification else None


def _disagreement(name: str, entry: Classified, record: Record) -> str | None:
    """Say why a record is not SCOP 1.67's domain of that id, if it is not. Later releases may renumber its family."""
    if header := _HEADER.match(record.description):
        region = header["region"]
        if name[5] == "_":
            region = region.replace("A:", "") or "-"
        if region != entry.region:
            return "another region"
        return "another class" if header["family"][0] != entry.family[0] else None
    # A bare id gives no region, but the region gives a length.
    ranges = _RANGE.findall(entry.region)
    if len(ranges) == len(entry.region.split(",")):
        length = sum(int(end) - int(start) + 1 for start, end in ranges)
        if abs(len(record.sequence) - length) > _LENGTH_TOLERANCE * length:
            return "another length"
    return None
