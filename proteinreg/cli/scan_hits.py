"""Writing a scan's hits: as a table or in another program's format, as FASTA, and as a page."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from proteinreg.cli.contents import model_in_words
from proteinreg.cli.hit_formats import format_named, one_line
from proteinreg.cli.hit_page import HitPage, Row, Section
from proteinreg.detector.hits import Hit, as_query
from proteinreg.detector.scanning import Scan
from proteinreg.errors import some_of
from proteinreg.io.delimited import tsv_line
from proteinreg.io.files import writing

log = logging.getLogger(__name__)

_COLUMNS = [
    *("model", "target", "score", "evalue", "start", "end", "length", "evidence", "description"),
    *("protein_evalue", "profile_evalue", "network_evalue", "copy", "copies"),
    *("family_start", "family_end", "family_length", "bias", "biased"),
    *("member", "identity", "member_start", "member_end", "aligned_start", "aligned_end"),
    *("member_alignment", "target_alignment"),
]


def write_hits(
    scan: Scan, table: Path | None, fasta: Path | None = None, page: Path | None = None, form: str = "tsv"
) -> None:
    """Run a scan and write its hits. No file is touched unless all can be written.

    Args:
        scan: What to run.
        table: The file of hits, or None for standard output.
        fasta: A file for the hits' sequences.
        page: An HTML file for each model's best hits.
        form: `tsv`, or one of `hit_formats.FORMATS`.
    """
    with ExitStack() as opened:
        # All are opened before the scan, so that a bad path fails at once.
        rows = opened.enter_context(writing(table or Path("-")))
        sequences, html = (opened.enter_context(writing(path)) if path else None for path in (fasta, page))
        spool, shown, counts = opened.enter_context(scan.finished()), HitPage("family"), []
        other = None if form == "tsv" else format_named(form, len(scan.search.models))
        rows.write(other.header if other else tsv_line(_COLUMNS))
        for number, model in enumerate(scan.search.models):
            section = shown.section(model.name, model_in_words(model))
            hits = _noted(scan.hits_of(number, spool, bool(other and other.by_protein)), section, sequences)
            rows.writelines(other.lines(as_query(model), (hit.family for hit in hits)) if other else map(_row, hits))
            counts.append(
                f"{model.name}: {section.count:,}" + (f" ({section.biased:,} biased)" if section.biased else "")
            )
        if html:
            html.write(shown.text(", ".join(path.name for path in scan.targets), scan.size, scan.evalue))
        for stream in filter(None, (rows, sequences, html)):
            stream.flush()
    log.info("Hits of %s.", some_of(counts, 20))


def _noted(hits: Iterable[Hit], section: Section, sequences: TextIO | None) -> Iterator[Hit]:
    for hit in hits:
        section.add(Row(hit.family, hit.member, {"Profile": hit.profile_evalue, "Network": hit.network_evalue}))
        if sequences:
            sequences.write(_record(hit))
        yield hit


def _row(hit: Hit) -> str:
    family, member = hit.family, hit.member
    evalues = hit.protein_evalue, hit.profile_evalue, hit.network_evalue
    cells = [one_line(hit.model), hit.target, f"{hit.score:.3f}", f"{hit.evalue:.3g}", hit.start, hit.end]
    cells += [len(hit.protein), hit.evidence, one_line(hit.description)]
    cells += ["NA" if evalue is None else f"{evalue:.3g}" for evalue in evalues]
    cells += [family.copy, family.copies, family.query_start, family.query_end, family.query_length]
    cells += [f"{family.bias:.1f}", str(family.biased).lower()]
    cells += [member.query, f"{member.identity:.3f}", member.query_start, member.query_end, member.start, member.end]
    return tsv_line([*cells, member.query_alignment, member.target_alignment])


def _record(hit: Hit) -> str:
    lines = "\n".join(hit.sequence[at : at + 60] for at in range(0, len(hit.sequence), 60))
    about = f"model={one_line(hit.model)} evalue={hit.evalue:.3g} {one_line(hit.description)}"
    return f">{hit.target}/{hit.start}-{hit.end} {about.rstrip()}\n{lines}\n"
