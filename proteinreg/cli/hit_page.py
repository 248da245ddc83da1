"""The page of a search or a scan: a sortable table of each query's best hits, with their alignments."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from proteinreg.benchmark.report.pages import render
from proteinreg.search.align.substitution import BLOSUM62
from proteinreg.search.hits import Hit
from proteinreg.sequences.alphabet import encode

MOST_QUERIES, MOST_HITS_A_QUERY = 100, 100
_COLUMNS_A_LINE, _MOST_COLUMNS = 90, 1800


class Row(NamedTuple):
    """A hit, the alignment to show for it, and the E-values of its kinds of evidence, if it has several."""

    hit: Hit
    alignment: Hit
    evidence: Mapping[str, float | None] = {}


@dataclass
class Section:
    """One query's hits. All are counted, and the best are kept."""

    name: str
    note: str
    count: int = 0
    biased: int = 0
    _best: list[tuple[float, int, Row]] = field(default_factory=list)

    def add(self, row: Row) -> None:
        """Hits may come in any order."""
        self.count += 1
        self.biased += row.hit.biased
        heapq.heappush(self._best, (row.hit.score, -self.count, row))
        if len(self._best) > MOST_HITS_A_QUERY:
            heapq.heappop(self._best)

    @property
    def rows(self) -> list[Row]:
        """The best first."""
        return [row for _, _, row in sorted(self._best, reverse=True)]


class HitPage:
    """Collects hits, in memory that does not grow with their number. `kind` is `query` or `family`."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._sections: list[Section] = []
        self._left_out = 0

    def section(self, name: str, note: str) -> Section:
        """Begin the next query's section."""
        section = Section(name, note)
        if len(self._sections) < MOST_QUERIES:
            self._sections.append(section)
        else:
            self._left_out += 1
        return section

    def text(self, targets: str, proteins: float, threshold: float | None) -> str:
        """The page, for targets of that name and number."""
        facts = {"targets": targets, "proteins": proteins, "threshold": threshold, "left_out": self._left_out}
        return render("hits.html", kind=self._kind, sections=self._sections, drawn=drawn, **facts)


def drawn(hit: Hit) -> str:
    """The alignment as BLAST prints it. Between its rows are the identical residues, and + for similar ones."""
    text = "\n\n".join(_blocks(hit))
    left_out = len(hit.query_alignment) - _MOST_COLUMNS
    return f"{text}\n\nand {left_out:,} more columns" if left_out > 0 else text


def _blocks(hit: Hit) -> Iterator[str]:
    rows, places = (hit.query_alignment, hit.target_alignment), [hit.query_start, hit.start]
    for at in range(0, min(len(rows[0]), _MOST_COLUMNS), _COLUMNS_A_LINE):
        stretches, lines = [row[at : at + _COLUMNS_A_LINE] for row in rows], []
        for side, (name, stretch) in enumerate(zip((hit.query, hit.target), stretches, strict=True)):
            following = places[side] + len(stretch) - stretch.count("-")
            label = name if len(name) <= 20 else f"…{name[-19:]}"
            lines.append(f"{label:<20} {places[side]:>7} {stretch} {following - 1}")
            places[side] = following
        yield f"{lines[0]}\n{'':<29}{''.join(map(_mark, *stretches))}\n{lines[1]}"


def _mark(ours: str, theirs: str) -> str:
    if ours == theirs:
        return ours
    return "+" if "-" not in (ours, theirs) and BLOSUM62[tuple(encode(ours + theirs))] > 0 else " "
