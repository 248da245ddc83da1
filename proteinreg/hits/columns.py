"""The columns of our own tables of hits. New ones go at the end, because users' scripts count columns."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from proteinreg.io.delimited import tsv_line

# A column of this format is written by `share_text`.
SHARE = "share"


class Column(NamedTuple):
    """A column's heading, the format of its numbers, and the attribute that it shows if that has another name."""

    name: str
    format: str = ""
    attribute: str = ""

    def cell(self, row: object) -> str:
        """Return this column's text for one row."""
        value = attrgetter(self.attribute or self.name)(row)
        if value is None:
            return "NA"
        if isinstance(value, bool):
            return str(value).lower()
        if self.format == SHARE:
            return share_text(value)
        return one_line(format(value, self.format))


_IN_TARGET = [Column("target"), Column("score", ".3f"), Column("evalue", ".3g"), Column("start"), Column("end")]

SEARCH_COLUMNS = [
    Column("query"),
    *_IN_TARGET,
    Column("length"),
    Column("query_start"),
    Column("query_end"),
    Column("query_length"),
    Column("identity", SHARE),
    Column("query_coverage", SHARE),
    Column("target_coverage", SHARE),
    Column("copy"),
    Column("copies"),
    Column("bias", ".1f"),
    Column("biased"),
    Column("description"),
    Column("query_description"),
    Column("sequence_evalue", ".3g"),
    Column("round"),
    Column("member", attribute="found_by"),
]

SCAN_COLUMNS = [
    Column("model"),
    *_IN_TARGET,
    Column("length"),
    Column("evidence"),
    Column("description"),
    Column("protein_evalue", ".3g"),
    Column("profile_evalue", ".3g"),
    Column("network_evalue", ".3g"),
    Column("copy"),
    Column("copies"),
    Column("family_start", attribute="query_start"),
    Column("family_end", attribute="query_end"),
    Column("family_length", attribute="query_length"),
    Column("bias", ".1f"),
    Column("biased"),
    Column("member", attribute="member.query"),
    Column("identity", SHARE, attribute="member.identity"),
    Column("member_start", attribute="member.query_start"),
    Column("member_end", attribute="member.query_end"),
    Column("aligned_start", attribute="member.start"),
    Column("aligned_end", attribute="member.end"),
    Column("member_alignment", attribute="member.query_alignment"),
    Column("target_alignment", attribute="member.target_alignment"),
]


def table_lines(columns: Sequence[Column], rows: Iterable[object]) -> Iterator[str]:
    """Yield a tab-separated table's header, and then a line for each row."""
    yield tsv_line(column.name for column in columns)
    for row in rows:
        yield tsv_line(column.cell(row) for column in columns)


def share_text(share: float, whole: int = 1) -> str:
    """Write a share of `whole` with three decimals. Only an exact share of 1 is written as the whole."""
    return f"{whole if share == 1 else min(whole * share, whole - 0.001):.3f}"


def one_line(text: str) -> str:
    """Replace each run of white space by a single space."""
    return " ".join(text.split())
