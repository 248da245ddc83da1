"""Clusters' file systems often refuse locks. A preloaded library imitates one."""

import subprocess
import sys

import pytest
import warm_python
from support import CHECKOUT, EXAMPLE, FIXTURES, needs, proteinreg, write_fasta

from proteinreg.io.files import read_table
from proteinreg.sequences import blast
from proteinreg.sequences.fasta import read_fasta

pytestmark = [needs("gcc"), pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")]
RECORDS = [(record.id, record.sequence) for record in read_fasta(EXAMPLE / "proteins.fa")][:4]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "no_locks.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", path, FIXTURES / "no_locks.c", "-ldl"], check=True)
    return path


@pytest.fixture
def without_locks(library, tmp_path, monkeypatch):
    """Programs that the test starts get no locks."""
    monkeypatch.setenv("LD_PRELOAD", str(library))
    for call in ("flock", "lockf"):
        (tmp_path / "lock.py").write_text(f"import fcntl; fcntl.{call}(open('file', 'w'), fcntl.LOCK_EX)")
        assert "Errno 38" in warm_python.run("lock.py", cwd=tmp_path).stderr


def test_the_preset_search_finishes(without_locks, tmp_path):
    write_fasta(tmp_path / "targets.fa", RECORDS)
    config = f"search={{queries: '{FIXTURES / 'index2'}', targets: targets.fa, parts: 1, format: a3m, evalue: 100}}"
    result = proteinreg("run", "--preset", "search", "--cores", 1, "--config", config, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    alignments = [path.read_text() for path in (tmp_path / "results/search/hits.a3m").glob("*.a3m")]
    assert len(alignments) == 2
    assert any(f">{RECORDS[0][0]}" in alignment for alignment in alignments)


def test_the_preset_demo_finishes(without_locks, tmp_path):
    task = (CHECKOUT / "data/demo/tasks.txt").read_text().split()[-1]
    config = f"data={{only: [{task}]}}", "methods=[svm_spectrum]"
    result = proteinreg("run", "--preset", "demo", "--cores", 1, "--config", *config, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert read_table(tmp_path / "results/demo/scores.tsv").task.tolist() == [task]


@needs("makeblastdb")
def test_blast_makes_and_searches_a_database(without_locks, tmp_path):
    blast.make_database(RECORDS, tmp_path)
    hits = blast.psiblast(RECORDS[0][1], tmp_path, rounds=1, evalue=1e-3, inclusion=1e-3)
    assert hits[0].subject == RECORDS[0][0]
