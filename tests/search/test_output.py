"""Each format of hits, read back by another program's parser."""

import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from subprocess import PIPE
from urllib.parse import unquote

import pandas as pd
import pytest
from Bio import SearchIO
from gffutils.feature import feature_from_line
from pyhmmer import easel
from support import EXAMPLE, FIXTURES, invoked, write_fasta

from proteinreg.errors import InputError
from proteinreg.hits.columns import SEARCH_COLUMNS
from proteinreg.hits.formats import FORMATS
from proteinreg.hits.hit import Query
from proteinreg.search import index, search
from proteinreg.search.spool import spooling
from proteinreg.sequences.fasta import Record, read_fasta

GLOBINS = [record.sequence for record in read_fasta(EXAMPLE / "globins.fa")]
TARGETS = [
    ('sp|P1|A_B a tab\there; 100% = "quoted", <script>', GLOBINS[0]),
    ("#2", GLOBINS[1][:70] + "GSGSGW" + GLOBINS[1][70:]),
    ("twice é", GLOBINS[2] + GLOBINS[3]),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("output")
    index(write_fasta(folder / "targets.fa", TARGETS), folder / "targets")
    index(FIXTURES / "myoglobin.fa", folder / "query")
    return folder


@pytest.fixture(scope="module")
def hits(folder):
    found = list(search(folder / "query", folder / "targets"))
    assert len(found) == 4
    return found


def written(folder, *options):
    return invoked("search", folder / "query", "--targets", folder / "targets", *options)


def places(hits):
    return sorted((hit.target, hit.start, hit.end, hit.query_start, hit.query_end) for hit in hits)


def parsed_places(result):
    return sorted((unquote(p.hit_id), p.hit_start + 1, p.hit_end, p.query_start + 1, p.query_end) for p in result.hsps)


def test_the_table_opens_in_pandas(folder, hits):
    table = pd.read_csv(io.StringIO(written(folder)), sep="\t")
    assert places(table.itertuples()) == places(hits)
    assert table.evalue.tolist() == pytest.approx([hit.evalue for hit in hits], rel=0.01)
    assert table.identity.tolist() == pytest.approx([hit.identity for hit in hits], abs=0.001)
    assert written(folder, "-E", "1e-300").count("\n") == 1


def test_blasts_table(folder, hits):
    result = SearchIO.read(io.StringIO(written(folder, "--format", "blast")), "blast-tab")
    assert parsed_places(result) == places(hits)
    (insertion,) = result["%232"]
    assert (insertion.gapopen_num, insertion.aln_span - insertion.query_span) == (1, 6)
    assert insertion.mismatch_num == insertion.query_span - round(insertion.ident_pct * insertion.aln_span / 100)


def test_hmmers_tables(folder, hits):
    domains = SearchIO.read(io.StringIO(written(folder, "--format", "domtblout")), "phmmer3-domtab")
    assert parsed_places(domains) == places(hits)
    assert [part.domain_index for part in domains["twice"]] == [1, 2]
    proteins = SearchIO.read(io.StringIO(written(folder, "--format", "tblout")), "hmmer3-tab")
    assert [(hit.id, hit.evalue) for hit in proteins] == [(hit.id, hit.evalue) for hit in domains]
    assert (proteins["twice"].domain_reported_num, proteins["twice"].description) == (2, "é")


def test_gff3(folder, hits):
    features = [feature_from_line(line) for line in written(folder, "--format", "gff3").splitlines()[1:]]
    found = [(unquote(f.seqid), f.start, f.end, *map(int, f["Target"][0].split()[1:])) for f in features]
    assert sorted(found) == places(hits)
    assert ['a tab here; 100% = "quoted", <script>'] in [feature.attributes.get("Note") for feature in features]


def test_a3m(folder, hits):
    with easel.MSAFile(io.BytesIO(written(folder, "--format", "a3m").encode()), "a2m") as file:
        query, *rows = file.read().alignment
    for row, hit in zip(rows, hits, strict=True):
        assert "".join(filter(str.isalpha, row)).upper() == hit.sequence
        assert sum(a == b and a.isupper() for a, b in zip(query, row, strict=True)) == hit.identical


def test_the_page_shows_alignments_and_keeps_headers_as_text(folder, hits, tmp_path):
    written(folder, "--html", tmp_path / "hits.html")
    page = (tmp_path / "hits.html").read_text()
    assert ", <script>" not in page
    assert ", \\u003cscript" in page
    assert all(hit.target_alignment[:90] in page for hit in hits)


def test_no_output_replaces_an_input(folder):
    for output in (next(folder.glob("targets/*/codes.bin")), folder / "query"):
        with pytest.raises(InputError, match="Choose another name"):
            written(folder, "-o", output)


def test_the_querys_description_is_a_column(folder):
    table = pd.read_csv(io.StringIO(invoked("search", folder / "targets", "--targets", folder / "query")), sep="\t")
    assert set(table.query_description[table["query"] == "twice"]) == {"é"}


def test_self_hits_can_be_left_out_but_a_namesake_and_a_twin_stay(folder, tmp_path):
    others = write_fasta(tmp_path / "others.fa", [("#2 namesake", GLOBINS[4]), ("twin", TARGETS[1][1])])
    arguments = ["search", folder / "targets", "--query-id", "#2", "--targets", folder / "targets", "--targets", others]
    every, kept = (invoked(*arguments, *flag).splitlines() for flag in ([], ["--no-self-hits"]))
    (left_out,) = set(every) - set(kept)
    assert left_out.startswith('"#2"\t"#2"\t') and "namesake" not in left_out
    assert kept == [line for line in every if line != left_out]
    assert all(any(word in line for line in kept) for word in ("namesake", "twin"))


@pytest.mark.parametrize("source", ["targets", "targets.fa"])
def test_queries_are_picked_by_id(folder, source):
    every = list(search(folder / "targets", folder / "targets"))
    picked = search(folder / source, folder / "targets", query_ids=["twice", "#2"])
    assert [(hit.query, hit.target) for hit in picked] == [(h.query, h.target) for h in every if h.query[0] != "s"]
    with pytest.raises(InputError, match="no protein with the id P1"):
        list(search(folder / source, folder / "targets", query_ids=["twice", "P1"]))


def test_a_saved_spool_is_read_without_asking_for_a_lock(hits, tmp_path):
    """A lock that another holds is refused, as every lock is on some clusters."""
    path = tmp_path / "odd ?name#%20.hits"
    with spooling() as spool:
        spool.add(0, Record("target", "", "MKV", 0), hits)
        spool.save(path)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with spooling([path]) as spool:
            assert list(spool.hits(0)) == hits


@pytest.mark.parametrize(
    ("ours", "theirs", "in_table", "in_blast", "mismatches"),
    [
        ("MKXXXXXXXXVL", "MRXXXXXXXXIL", "0.500", "50.000", 2),
        ("MKXVL", "MKAVX", "1.000", "100.000", 0),
        ("MK-VL", "MKAVL", "0.800", "80.000", 0),
        ("XX", "XX", "0.000", "0.000", 0),
        pytest.param("A" * 2100, "A" * 2099 + "C", "0.999", "99.952", 1, id="one in 2100"),
        pytest.param("A" * 300_000, "A" * 299_999 + "C", "0.999", "99.999", 1, id="one in 300000"),
    ],
)
def test_identity_ignores_x_and_is_whole_only_if_exact(hits, ours, theirs, in_table, in_blast, mismatches):
    query, hit = Query("query", "", ""), replace(hits[0], query_alignment=ours, target_alignment=theirs)
    assert {column.name: column.cell(hit) for column in SEARCH_COLUMNS}["identity"] == in_table
    assert f"identity={in_table}" in next(FORMATS["gff3"].lines(query, [hit]))
    assert next(FORMATS["blast"].lines(query, [hit])).split()[2:5] == [in_blast, str(len(ours)), str(mismatches)]


def test_hmmers_tables_keep_twins_and_namesakes_apart(folder, tmp_path):
    others = write_fasta(tmp_path / "others.fa", [TARGETS[2], ("twice é", GLOBINS[3] + GLOBINS[2])])
    proteins, domains = (
        [line.split() for line in written(folder, "--targets", others, "--format", form).splitlines()]
        for form in ("tblout", "domtblout")
    )
    assert [row[16] for row in proteins if row[0] == "twice"] == ["2"] * 3
    assert [row[9] for row in domains if row[0] == "twice"] == ["1", "2"] * 3


def test_a3m_gives_each_query_a_file_and_refuses_several_for_one(folder, tmp_path):
    queries = write_fasta(tmp_path / "queries.fa", zip(["../a|b", "q", "Q"], GLOBINS, strict=False))
    arguments = ["search", queries, "--format", "a3m", "--targets"]
    invoked(*arguments, folder / "targets", "-o", f"{tmp_path}/alignments/")
    found = {path.name: [record.sequence for record in read_fasta(path)] for path in tmp_path.glob("alignments/*")}
    assert [found.pop(name)[0] for name in ("_._a_b.a3m", "q.a3m", "Q-2.a3m")] == GLOBINS[:3] and not found
    for output in ("-", tmp_path / "one.a3m"):
        with pytest.raises(InputError, match="give a folder"):
            invoked(*arguments, tmp_path / "these are never opened", "-o", output)
    with pytest.raises(InputError, match="names a folder"):
        written(folder, "-o", f"{tmp_path}/table/")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alignments", "queries.fa"]


def test_the_page_is_written_even_if_the_tables_reader_has_left(folder, hits, tmp_path):
    command = [sys.executable, "-m", "proteinreg", "search", folder / "query", "--targets", folder / "targets"]
    with subprocess.Popen([*command, "--html", tmp_path / "page"], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert hits[0].target_alignment[:90] in (tmp_path / "page").read_text()
