"""The presets `search` and `scope40`."""

import numpy as np
import pytest
from support import EXAMPLE, invoked, needs, proteinreg, write_fasta

from proteinreg.benchmark.sensitivity.measures import mean_sensitivities, summary
from proteinreg.benchmark.sensitivity.problems import FALSE, FAMILY, FOLD, IGNORED, SUPERFAMILY, domains_problem
from proteinreg.benchmark.sensitivity.tools import hits_of
from proteinreg.io.files import write_table
from proteinreg.scop.tasks import Domain
from proteinreg.search import index
from proteinreg.sequences.fasta import read_fasta

RECORDS = list(read_fasta(EXAMPLE / "proteins.fa"))[:12]


def test_a_search_in_parts_gives_the_commands_hits(tmp_path):
    write_fasta(tmp_path / "my targets.fa", [(f"{r.id} {r.description}", r.sequence) for r in RECORDS])
    index(write_fasta(tmp_path / "queries.fa", [(r.id, r.sequence) for r in RECORDS[::4]]), tmp_path / "queries")
    config = "search={queries: queries, targets: my targets.fa, parts: 2, iterations: 2, evalue: 3}"
    result = proteinreg("run", "--preset", "search", "--cores", 1, "--config", config, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    options = ["--targets", tmp_path / "my targets.fa", "--iterations", 2, "-E", 3]
    expected = invoked("search", tmp_path / "queries", *options)
    assert expected.count("\n") > 12
    assert (tmp_path / "results/search/hits.tsv").read_text() == expected
    assert "Nothing to be done" in proteinreg("run", "--preset", "search", "--config", config, cwd=tmp_path).stderr


def test_scope40_plans_every_tool_and_says_what_it_downloads(tmp_path):
    result = proteinreg("run", "--preset", "scope40", "--dry-run", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "scope40-test.fasta" in result.stderr
    assert "hits/proteins.mmseqs2.tsv" in result.stdout


def test_a_relative_counts_only_before_the_first_false_hit():
    relations = np.array(
        [[IGNORED, FAMILY, FAMILY, FALSE, SUPERFAMILY, FOLD], [FAMILY, FALSE, FALSE, FOLD, FOLD, FOLD]]
    )
    scores = np.array([[9, 8, 1, 5, 5, 6], [2, -np.inf, -np.inf, 1, -np.inf, -np.inf]])
    assert mean_sensitivities(scores, relations) == pytest.approx({"family": 0.75, "superfamily": 0, "fold": 2 / 3})


@pytest.mark.parametrize("tool", ["proteinreg-iterated", "phmmer", pytest.param("mmseqs2", marks=needs("mmseqs"))])
def test_each_kind_of_tool_finds_the_families(tool, tmp_path):
    families = list(dict.fromkeys(record.description for record in RECORDS))
    domains = [Domain(r.id, f"a.{families.index(r.description)}.1.1", r.sequence) for r in RECORDS]
    queries, targets, relations = (tmp_path / name for name in ("queries.fa", "targets.fa", "relations.npy"))
    domains_problem(domains, every_query=True).reduced(5, None).save(queries, targets, relations)
    write_table(tmp_path / "hits.tsv", hits_of(tool, queries, targets, threads=1))
    (row,) = summary([("scope40-test", tool)], [tmp_path / "hits.tsv"], [relations]).itertuples()
    assert (row.queries, row.targets) == (5, 12)
    assert row.family > 0.7
