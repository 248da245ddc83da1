import gzip
import shutil

import pytest
from support import CHECKOUT, INPUTS, assert_clear_error, proteinreg

from proteinreg.benchmark.config.loading import load_config
from proteinreg.errors import InputError
from proteinreg.io.files import read_table


def test_a_table_of_families_and_proteomes(tmp_path):
    shutil.copy(CHECKOUT / "data/example/globins.fa", tmp_path / "my globins.fa")
    (tmp_path / "plain.faa.gz").write_bytes(gzip.compress((INPUTS / "clean.fa").read_bytes()))
    rows = [
        "Family;Sequences;Proteome",
        "globins;my globins.fa;plain.faa.gz",
        f"globins;my globins.fa;{INPUTS}/bom-crlf.fa",
    ]
    (tmp_path / "families.tsv").write_text("\r\n".join(rows), encoding="utf-16")
    assert proteinreg("init", "--preset", "families", cwd=tmp_path).returncode == 0
    assert_clear_error(proteinreg("init", cwd=tmp_path), 2, "config.yaml already exists")
    result = proteinreg("run", "--cores", 1, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    first, second = (read_table(tmp_path / f"results/families/hits/{name}.tsv") for name in ("plain", "bom-crlf"))
    assert first.equals(second)
    assert set(first[first.evalue < 1e-10].target) == {"P02185", "P69905"}
    assert "P02185" in (tmp_path / "results/families/hits/plain.html").read_text()


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("", "no rows"),
        ("a\tclean.fa\tgone.fa", "line 2: gone.fa is no file"),
        ("../a\tclean.fa\tclean.fa", "cannot name a file"),
        ("a\tclean.fa", "proteome is empty"),
        ("a\tclean.fa\tclean.fa\na\tclean.fasta\tclean.fa", "line 3: an earlier row gives other files"),
        ("a\tclean.fa\tclean.fa\na\tclean.fa\tclean.fasta", "would both be named clean"),
    ],
)
def test_a_bad_table_is_refused_by_its_line(tmp_path, rows, words):
    for name in ("clean.fa", "clean.fasta"):
        shutil.copy(INPUTS / "clean.fa", tmp_path / name)
    (tmp_path / "table").write_text(f"family\tsequences\tproteome\n{rows}")
    with pytest.raises(InputError, match=words):
        load_config({"preset": "families", "families": {"table": str(tmp_path / "table")}}).sources()
