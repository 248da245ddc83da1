"""The page of `search`, `scan` and `annotate`: one file that works offline, and which page.js draws from its data."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from itertools import islice, product
from typing import Any, NamedTuple, TextIO

from Bio.Align import substitution_matrices

from proteinreg.hits.family_hit import FamilyHit
from proteinreg.hits.hit import Hit, Query
from proteinreg.hits.results import Results

# The queries share this many hits, each with its alignment, so that a proteome's page stays small enough to open.
_HITS_A_PAGE, _FEWEST_HITS_A_QUERY, _MOST_HITS_A_QUERY = 20_000, 3, 100
_MOST_COLUMNS, _LONGEST_DESCRIPTION = 1800, 300
_UNIPROT_FIELD = re.compile(r" ?\b(OS|OX|GN|PE|SV)=")


class Row(NamedTuple):
    """A hit or a domain, as the page shows it.

    Attributes:
        segments: Where it lies in the query.
        hits: The hits that place it in the target, of which there are several if a domain is interrupted.
        alignments: The hits whose alignments are shown.
        extras: Further columns, by their headings. A heading that ends in "E-value" is shown as one.
    """

    id: str
    description: str
    evalue: float
    identity: float
    segments: Sequence[tuple[int, int]]
    hits: Sequence[Hit]
    alignments: Sequence[Hit]
    extras: Mapping[str, float | str | None]


class Page:
    """Writes each query's rows as they come, so that memory does not grow with the queries."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._separator = stream, ""

    def add(self, query: Query, rows: Iterable[Row], left_out: int = 0) -> None:
        """Add a query with its rows, and the number of its further hits that are not shown."""
        shown = [_row_data(row) for row in rows]
        count = left_out + sum(not row["itself"] for row in shown)
        data = {"id": query.id, **_header_data(query.description), "length": len(query.sequence), "note": query.note}
        self._stream.write(self._separator + _as_json(data | {"count": count, "rows": shown}))
        self._separator = ",\n"


@contextmanager
def writing_page(stream: TextIO, kind: str, title: str, size: float | None, threshold: float | None) -> Iterator[Page]:
    """Yield a page to add queries to.

    Args:
        stream: Where it is written.
        kind: What a query is: `query` in a search, `family` in a scan, or `protein` when its domains are the rows.
        title: Its heading.
        size, threshold: The number of targets that E-values are for, and the highest E-value reported, where known.
    """
    markup, script = (files("proteinreg.hits").joinpath(name).read_text("utf-8") for name in ("page.html", "page.js"))
    blosum62 = substitution_matrices.load("BLOSUM62")
    similar = ["".join(pair) for pair in product(blosum62.alphabet, repeat=2) if blosum62[pair] > 0]
    facts = {"kind": kind, "title": title, "size": size, "threshold": threshold, "similar": similar}
    stream.write(f'{markup}<script id="data" type="application/json">{{"facts":{_as_json(facts)},"queries":[\n')
    yield Page(stream)
    stream.write(f']}}</script>\n<script type="module">\n{script}</script>\n</html>\n')


def write_page(results: Results, stream: TextIO) -> None:
    """Write the page of a search or a scan, with every query and its best hits."""
    most = min(max(_HITS_A_PAGE // max(results.query_count, 1), _FEWEST_HITS_A_QUERY), _MOST_HITS_A_QUERY)
    title = f"Hits in {results.targets}"
    with writing_page(stream, results.kind, title, results.database_size, results.threshold) as page:
        for query, hits in results.by_query():
            best = [_row_of(hit) for hit in islice(hits, most)]
            page.add(query, best, left_out=sum(1 for _ in hits))


def _row_of(hit: Hit) -> Row:
    aligned, extras = hit, {}
    if isinstance(hit, FamilyHit):
        aligned, extras = hit.member, {"Profile E-value": hit.profile_evalue, "Network E-value": hit.network_evalue}
    segments = [(hit.query_start, hit.query_end)]
    return Row(hit.target, hit.description, hit.evalue, aligned.identity, segments, [hit], [aligned], extras)


def _row_data(row: Row) -> dict[str, Any]:
    first = row.hits[0]
    return {
        "id": row.id,
        **_header_data(row.description),
        "itself": row.id == first.query and first.query_alignment == first.target_alignment,
        "evalue": row.evalue,
        "identity": round(row.identity, 6),
        "segments": row.segments,
        "targetSegments": [(hit.start, hit.end) for hit in row.hits],
        "length": first.length,
        "extras": row.extras,
        "alignments": [_alignment_data(hit) for hit in row.alignments],
    }


def _alignment_data(hit: Hit) -> dict[str, Any]:
    return {
        "names": (hit.query, hit.target),
        "starts": (hit.query_start, hit.start),
        "rows": (hit.query_alignment[:_MOST_COLUMNS], hit.target_alignment[:_MOST_COLUMNS]),
        "more": max(0, len(hit.query_alignment) - _MOST_COLUMNS),
    }


def _header_data(description: str) -> dict[str, str]:
    """Part UniProt's fields from the description, and keep the gene and the organism."""
    text, *parts = _UNIPROT_FIELD.split(description) if "OS=" in description else [description]
    fields = dict(zip(parts[::2], parts[1::2], strict=True))
    return {"description": text[:_LONGEST_DESCRIPTION], "gene": fields.get("GN", ""), "organism": fields.get("OS", "")}


def _as_json(data: object) -> str:
    """Escape every `<`, since only that character could let a user's text end the script element."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
