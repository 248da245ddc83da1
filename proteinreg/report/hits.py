"""Writing a scan's hits: as a table, as FASTA, and as a page that shows which residues drove each."""

import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from proteinreg.detector.hits import Hit
from proteinreg.detector.scanning import Scan
from proteinreg.io.delimited import tsv_line
from proteinreg.io.files import writing
from proteinreg.report.pages import render
from proteinreg.runtime.workers import workers

log = logging.getLogger(__name__)

_COLUMNS = ["model", "target", "score", "evalue", "start", "end", "length", "evidence", "description"]
_SHOWN_HITS, _LONGEST_EXPLAINED = 50, 1_000


def write_hits(scan: Scan, table: Path | None, fasta: Path | None = None, page: Path | None = None) -> None:
    """Run a scan and write its hits. No file is touched unless all can be written.

    Args:
        scan: What to run.
        table: The TSV file, or None for standard output.
        fasta: A file for the hits' sequences.
        page: An HTML file for each model's best hits.
    """
    with ExitStack() as opened:
        # All are opened before the scan, so that a bad path fails at once.
        rows, sequences, html = (opened.enter_context(writing(path)) if path else None for path in (table, fasta, page))
        rows = rows or sys.stdout
        counts: Counter[str] = Counter()
        shown: dict[str, list[Hit]] = defaultdict(list)
        header = tsv_line(_COLUMNS)
        for hit in scan.hits():
            rows.write(header + _row(hit))
            header = ""
            if sequences:
                sequences.write(_record(hit))
            counts[hit.model] += 1
            if html and counts[hit.model] <= _SHOWN_HITS:
                shown[hit.model].append(hit)
        rows.write(header)
        if html:
            html.write(_page(scan, shown, counts))
        for stream in filter(None, (rows, sequences, html)):
            stream.flush()
    log.info("%s", "; ".join(f"{model.name}: {counts[model.name]:,} hits" for model in scan.search.models))


def _row(hit: Hit) -> str:
    numbers = f"{hit.score:.3f}", f"{hit.evalue:.3g}", hit.start, hit.end, len(hit.protein)
    return tsv_line([_one_line(hit.model), hit.target, *numbers, hit.evidence, _one_line(hit.description)])


def _record(hit: Hit) -> str:
    lines = "\n".join(hit.sequence[at : at + 60] for at in range(0, len(hit.sequence), 60))
    about = f"model={_one_line(hit.model)} evalue={hit.evalue:.3g} {_one_line(hit.description)}"
    return f">{hit.target}/{hit.start}-{hit.end} {about.rstrip()}\n{lines}\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _page(scan: Scan, shown: dict[str, list[Hit]], counts: Counter[str]) -> str:
    sections = []
    with workers(scan.threads) as pool:
        for model in scan.search.models:
            scorer = model.network.scorer

            def with_weights(hit: Hit, scorer: Any = scorer) -> tuple[Hit, Sequence[tuple[str, float]]]:
                end = min(hit.end, hit.start - 1 + _LONGEST_EXPLAINED)
                falls = scorer.contributions(hit.protein, hit.start - 1, end, scan.search.rows).clip(min=0)
                weights = np.pad(falls / max(falls.max(), 1e-9), (0, hit.end - end))
                return hit, list(zip(hit.sequence, weights.tolist(), strict=True))

            hits = list(pool.map(with_weights, shown[model.name]))
            sections.append({"name": model.name, "about": model.about, "count": counts[model.name], "hits": hits})
    return render("hits.html", scan=scan, sections=sections)
