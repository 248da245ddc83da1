"""The presets `search` and `scope40`."""

import pandas as pd
from support import EXAMPLE, assert_clear_error, invoked, proteinreg, write_fasta

from proteinreg.benchmark.config.sources import sensitivity_sources
from proteinreg.benchmark.sensitivity.files import Files
from proteinreg.benchmark.sensitivity.proteomes import part_of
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


def test_scope40_refuses_a_tool_that_no_problem_would_use(tmp_path):
    config = "sensitivity={problems: [malidup], tools: [phmmer, mmseqs2]}"
    result = proteinreg("run", "--preset", "scope40", "--dry-run", "--config", config, cwd=tmp_path)
    assert_clear_error(result, 2, "mmseqs2 would not be run")


def test_scope40_writes_its_tables_and_embeds_each_sequence_once(tmp_path):
    files = Files(*(tmp_path / source.path for source in sensitivity_sources()))
    for path in files:
        path.parent.mkdir(parents=True)
        path.touch()
    group, (first, second) = next(f"1.{n}" for n in range(9) if part_of(f"1.{n}") == "test"), RECORDS[:2]
    write_fasta(files.yeast, [(record.id, record.sequence) for record in (first, second)])
    files.ecod.write_text("".join(f"{record.id}\t0\t1-90\t\tname\t{group}.1\n" for record in (first, second)))
    files.malidup.write_text(f"a header\nd1,{first.sequence},{first.sequence}\n")
    config = "sensitivity={problems: [yeast, malidup], tools: [proteinreg]}"
    result = proteinreg("run", "--preset", "scope40", "--cores", 1, "--config", config, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    summary, kinds, pairs = (
        pd.read_csv(tmp_path / f"results/scope40/{name}.tsv", sep="\t")
        for name in ("summary", "kinds", "aligned_pairs")
    )
    assert summary[["problem", "queries", "targets"]].to_numpy().tolist() == [["yeast", 4, 2]]
    assert kinds["queries"].sum() == 4
    assert pairs.loc[0, "precision"] == 1
    assert len(list(tmp_path.glob("cache/rows/*/*"))) == 4
