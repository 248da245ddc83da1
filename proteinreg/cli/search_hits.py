"""Writing a search's hits: as a table or in another program's format, and as a page."""

import logging
from collections.abc import Iterable, Iterator
from typing import TextIO

from proteinreg.cli.hit_formats import Format, format_named, one_line
from proteinreg.cli.hit_page import HitPage, Row, Section
from proteinreg.io.delimited import tsv_line
from proteinreg.search.hits import Hit, Query
from proteinreg.search.searching import Results

log = logging.getLogger(__name__)

_COLUMNS = [
    *("query", "target", "score", "evalue", "start", "end", "length", "query_start", "query_end", "query_length"),
    *("identity", "query_coverage", "target_coverage", "copy", "copies", "bias", "biased", "description"),
]


def write_search(results: Results, form: str, table: TextIO, html: TextIO | None, targets: str) -> None:
    """Write a finished search.

    Args:
        results: The search.
        form: `tsv`, or one of `hit_formats.FORMATS`.
        table, html: Where the hits go, and the page if it is wanted.
        targets: Their name, for the page.
    """
    chosen = Format(tsv_line(_COLUMNS), _rows) if form == "tsv" else format_named(form, results.queries.proteins)
    page, count = HitPage("query"), 0
    table.write(chosen.header)
    for query, hits in results.by_query(chosen.by_protein):
        section = page.section(query.id, f"{query.description} ({len(query.sequence):,} residues)")
        table.writelines(chosen.lines(query, _noted(hits, section)))
        count += section.count
    table.flush()
    if html:
        html.write(page.text(targets, results.proteins, results.threshold))
        html.flush()
    log.info("Hits: %s.", f"{count:,}")


def _noted(hits: Iterable[Hit], section: Section) -> Iterator[Hit]:
    for hit in hits:
        section.add(Row(hit, hit))
        yield hit


def _rows(query: Query, hits: Iterable[Hit]) -> Iterator[str]:
    for hit in hits:
        places = hit.start, hit.end, hit.length, hit.query_start, hit.query_end, hit.query_length
        shares = (f"{share:.3f}" for share in (hit.identity, hit.query_coverage, hit.target_coverage))
        last = hit.copy, hit.copies, f"{hit.bias:.1f}", str(hit.biased).lower(), one_line(hit.description)
        yield tsv_line([query.id, hit.target, f"{hit.score:.3f}", f"{hit.evalue:.3g}", *places, *shares, *last])
