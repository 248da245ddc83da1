"""The page of a search or a scan: a sortable table of each query's best hits, with their alignments."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from Bio.Align import substitution_matrices
from jinja2 import Environment, PackageLoader

from proteinreg.hits.family_hit import FamilyHit
from proteinreg.hits.hit import Hit, Query
from proteinreg.hits.results import Results

MOST_QUERIES, MOST_HITS_A_QUERY = 100, 100
_COLUMNS_A_LINE, _MOST_COLUMNS = 90, 1800
_BLOSUM62 = substitution_matrices.load("BLOSUM62")


def write_page(results: Results[Hit], stream: TextIO) -> None:
    """Write the best hits of the first queries."""
    environment = Environment(loader=PackageLoader("proteinreg.hits"), autoescape=True)
    environment.filters["number"] = lambda value, form: "–" if value is None else format(value, form)
    sections = [_section(*each) for each in islice(results.by_query(), MOST_QUERIES)]
    facts = {"targets": results.targets, "proteins": results.database_size, "threshold": results.threshold}
    facts |= {"kind": results.kind, "left_out": results.query_count - len(sections)}
    stream.write(environment.get_template("hits.html").render(sections=sections, drawn=drawn, **facts))


def _section(query: Query, hits: Iterator[Hit]) -> dict[str, Any]:
    rows = [
        (hit, hit.member, {"Profile": hit.profile_evalue, "Network": hit.network_evalue})
        if isinstance(hit, FamilyHit)
        else (hit, hit, {})
        for hit in islice(hits, MOST_HITS_A_QUERY)
    ]
    note = query.note or f"{query.description} ({len(query.sequence):,} residues)"
    return {"name": query.id, "note": note, "rows": rows, "count": len(rows) + sum(1 for _ in hits)}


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
    return "+" if {ours, theirs} <= set(_BLOSUM62.alphabet) and _BLOSUM62[ours][theirs] > 0 else " "
