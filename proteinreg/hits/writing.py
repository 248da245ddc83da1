"""Running a search or a scan, and writing its hits to the files that the user asked for."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from proteinreg.errors import some_of
from proteinreg.hits.columns import SCAN_COLUMNS, SEARCH_COLUMNS, table_lines
from proteinreg.hits.formats import format_named
from proteinreg.hits.hit import Hit
from proteinreg.hits.page import write_page
from proteinreg.hits.results import Hits, Results
from proteinreg.io.files import writing

log = logging.getLogger(__name__)


def write_hits(
    hits: Hits[Hit], table: Path | None, *, form: str = "tsv", page: Path | None = None, fasta: Path | None = None
) -> None:
    """Run a search or a scan, and write its hits. No file is touched unless all can be written.

    Args:
        hits: What `search` or `scan` returned.
        table: The file of hits, or None for standard output.
        form: `tsv`, or one of `formats.FORMATS`.
        page: An HTML file for each query's best hits.
        fasta: A file for the hits' sequences.
    """
    with ExitStack() as opened:
        # The files are opened before the search, so that a bad path fails at once.
        rows = opened.enter_context(writing(table or Path("-")))
        html, sequences = (opened.enter_context(writing(path)) if path else None for path in (page, fasta))
        results = opened.enter_context(hits.run)
        if html:
            write_page(results, html)
        if sequences:
            sequences.writelines(_lines(results, "fasta"))
        rows.writelines(_lines(results, form))
        for stream in filter(None, (rows, sequences, html)):
            stream.flush()
        summary = _summary(results)
    log.info("%s", summary)


def _lines(results: Results[Hit], form: str) -> Iterator[str]:
    if form == "tsv":
        columns = SCAN_COLUMNS if results.kind == "family" else SEARCH_COLUMNS
        yield from table_lines(columns, (hit for _, hits in results.by_query() for hit in hits))
        return
    chosen = format_named(form, results.query_count)
    yield chosen.header
    for query, hits in results.by_query(chosen.by_protein):
        yield from chosen.lines(query, hits)


def _summary(results: Results[Hit]) -> str:
    counts = ((query.id, sum(1 for _ in hits)) for query, hits in results.by_query())
    if results.kind == "query":
        return f"Hits: {sum(count for _, count in counts):,}."
    return f"Hits of {some_of([f'{name}: {count:,}' for name, count in counts], 20)}."
