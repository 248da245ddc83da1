"""`proteinreg train` and `proteinreg scan`, as users run them."""

import csv
import io
import os
import resource
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import FIXTURES, INPUTS, assert_clear_error, invoked, proteinreg, random_protein, write_fasta

from proteinreg.errors import InputError
from proteinreg.sequences.fasta import read_fasta

MODEL = FIXTURES / "format1" / "globins.model"
COMMAND = [sys.executable, "-m", "proteinreg", "scan", MODEL, "--all", "--targets"]


def rows(name, *arguments):
    text = invoked("scan", MODEL, "--all", "--targets", INPUTS / name, *arguments)
    assert text.split("\t")[:6] == ["model", "target", "score", "evalue", "start", "end"]
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    rng = np.random.default_rng(0)
    return write_fasta(tmp_path_factory.mktemp("many") / "many.fa", [(i, random_protein(rng, 60)) for i in range(4000)])


@pytest.mark.parametrize(
    "name",
    [
        "bom-crlf",
        "lower-case",
        "final-stop",
        "aligned",
        "blank-lines-and-spaces",
        "gzip-without-suffix",
        "latin-1-description",
    ],
)
def test_variants_score_as_the_clean_file(name):
    found, clean = ([(row["target"], row["score"]) for row in rows(f"{file}.fa")] for file in (name, "clean"))
    assert found == clean


@pytest.mark.parametrize(
    ("name", "count"),
    [("rare-letters", 2), ("repeated-id", 2), ("empty-record", 2), ("very-short", 3), ("low-complexity-first", 4)],
)
def test_odd_records_are_scored(name, count, caplog):
    assert np.isfinite([float(row["score"]) for row in rows(f"{name}.fa")]).sum() == count
    assert caplog.text.count("WARNING") == (name in ("repeated-id", "empty-record"))


def test_ids_come_back_exactly_and_stay_text_in_the_page(tmp_path):
    targets = tmp_path / "targets.fa"
    targets.write_text((INPUTS / "odd-ids.fa").read_text() + '>"<b>é <script>\tx\n' + "MVLSEGEWQLVLHVW\n")
    found = rows(targets, "--html", tmp_path / "hits.html", "--fasta", tmp_path / "hits.fa")
    proteins = {record.id: record.sequence for record in read_fasta(targets)}
    assert sorted(row["target"] for row in found) == sorted(proteins)
    assert [(record.id, record.sequence) for record in read_fasta(tmp_path / "hits.fa")] == [
        ("{target}/{start}-{end}".format(**row), proteins[row["target"]][int(row["start"]) - 1 : int(row["end"])])
        for row in found
    ]
    page = (tmp_path / "hits.html").read_text()
    assert "\\u003cb>\\u00e9" in page
    assert "<b>\\u00e9" not in page


@pytest.mark.parametrize("name", ["stray-character.fa", "dna.fa", "error-page.fa", "cut-short.fa.gz", "empty.fa"])
@pytest.mark.parametrize("command", [["train"], ["scan", MODEL, "--targets"]])
def test_a_refused_file_leaves_the_old_output_and_nothing_else(name, command, tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(InputError, match=name):
        invoked(*command, INPUTS / name, "-o", tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_flags_override_and_an_input_is_never_overwritten(tmp_path):
    assert rows("dna.fa", "--assume-protein")
    (tmp_path / "mixed.fa").write_text((INPUTS / "stray-character.fa").read_text() + ">good\nMKVLEEFHW\n")
    assert [row["target"] for row in rows(tmp_path / "mixed.fa", "--skip-invalid")] == ["good"]
    with pytest.raises(InputError, match="also a file to read"):
        rows(tmp_path / "mixed.fa", "-o", tmp_path / "mixed.fa")
    with pytest.raises(InputError, match="above 0"):
        rows("clean.fa", "-Z", "nan")


def test_standard_input_and_a_closed_pipe(many):
    with many.open() as stream:
        process = subprocess.Popen([*COMMAND, "-"], stdin=stream, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert process.stdout.readline().startswith(b"model\t")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_scan_keeps_the_old_file(many, tmp_path, stop):
    (tmp_path / "hits.tsv").write_text("old")
    process = subprocess.Popen(
        [*COMMAND, "-", "-o", tmp_path / "hits.tsv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(many.read_bytes())
    process.send_signal(stop)
    assert (process.wait(60), process.stderr.read()) == (128 + stop, b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_signal_inside_a_lock_ends_cleanly(many, tmp_path):
    script = """
import signal, threading
from proteinreg.cli import main
restore = threading.Condition._acquire_restore
def interrupted(self, state):
    if threading.current_thread() is threading.main_thread():
        signal.raise_signal(signal.SIGTERM)
    restore(self, state)
threading.Condition._acquire_restore = interrupted
main()
"""
    arguments = ["scan", MODEL, "--targets", many, "-o", tmp_path / "hits.tsv"]
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=False, timeout=120)
    assert (result.returncode, b"Traceback" in result.stderr, list(tmp_path.iterdir())) == (143, False, [])


@pytest.mark.parametrize(("count", "words"), [(400, "hits.tsv: File too large"), (4000, "Set TMPDIR")])
def test_a_full_disk_keeps_the_old_file(many, tmp_path, count, words):
    """Many hits fill the spool before the table."""
    (tmp_path / "hits.tsv").write_text("old")
    proteins = "".join(many.read_text().splitlines(keepends=True)[: 2 * count])
    small = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)), "input": proteins}
    assert_clear_error(
        proteinreg("scan", MODEL, "--all", "--targets", "-", "-o", tmp_path / "hits.tsv", **small), 1, words
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_missing_esm2_says_what_to_do(server, tmp_path):
    hub = os.environ | {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
    result = proteinreg("train", INPUTS / "clean.fa", "-o", tmp_path / "model", env=hub)
    assert_clear_error(result, 1, "Could not get the ESM-2 model", "--features onehot")
    assert not (tmp_path / "model").exists()


def test_help_loads_no_heavy_library():
    code = "import sys, proteinreg.cli; print({'torch', 'numpy', 'pydantic', 'snakemake'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_several_models_are_refused_for_one_alignment(tmp_path):
    (tmp_path / "other.model").write_bytes(MODEL.read_bytes())
    with pytest.raises(InputError, match="give a folder"):
        invoked("scan", MODEL, tmp_path / "other.model", "--targets", INPUTS / "clean.fa", "--format", "a3m")
