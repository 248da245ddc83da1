"""The command and the preset `annotate`, with the real ESM-2."""

import hashlib
import io
import os
import subprocess
import sys
from subprocess import PIPE

import pandas as pd
import pytest
from gffutils.feature import feature_from_line
from support import EXAMPLE, invoked, proteinreg, write_fasta

from proteinreg.annotation import annotate, library
from proteinreg.benchmark.config.loading import load_config
from proteinreg.errors import InputError, ProteinregError
from proteinreg.scop.scope import PinnedFile
from proteinreg.search import index
from proteinreg.sequences.fasta import read_fasta

RECORDS = list(read_fasta(EXAMPLE / "proteins.fa"))
CODES = {"Ferritins": "a.25.1.1", "Thioredoxins": "c.47.1.1", "Azurins": "b.6.1.1"}
FERRITIN, THIOREDOXIN, AZURIN = (next(r.sequence for r in RECORDS if r.description == name) for name in CODES)
MEMBERS = [record for name in CODES for record in [r for r in RECORDS if r.description == name][1:3]]
PROTEINS = [
    ("fusion =of; two", FERRITIN + THIOREDOXIN),
    ("none", next(r.sequence for r in RECORDS if r.description == "Cystatins")),
    ("twice", AZURIN + AZURIN),
]
ARCHITECTURES = ["a.25.1 + c.47.1", "", "b.6.1 + b.6.1"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotate")
    members = [(f"{r.id} {CODES[r.description]} (A:) {r.description}", r.sequence) for r in MEMBERS]
    index(write_fasta(folder / "library.fa", members), folder / "library")
    index(write_fasta(folder / "proteins.fa", PROTEINS), folder / "proteins")
    return folder


def written(folder, *options):
    return invoked("annotate", folder / "proteins", "--library", folder / "library", *options)


def table_of(text):
    return pd.read_csv(io.StringIO(text), sep="\t", keep_default_na=False)


def test_the_tables_hold_every_domain_every_protein_and_the_counts(folder, tmp_path):
    domains = table_of(written(folder, "--per-protein", tmp_path / "proteins", "--counts", tmp_path / "counts"))
    assert list(domains)[:5] == ["protein", "label", "evalue", "start", "end"]
    assert list(domains.name) == ["Ferritin-like", "Thioredoxin-like", "Cupredoxins", "Cupredoxins"]
    assert domains.end[0] <= len(FERRITIN) + 10
    assert domains.start[1] >= len(FERRITIN) - 10
    assert list(table_of((tmp_path / "proteins").read_text()).architecture) == ARCHITECTURES
    assert table_of((tmp_path / "counts").read_text()).values.tolist()[0] == ["b.6.1", "Cupredoxins", 2, 1]


def test_gff3_holds_the_tables_domains(folder):
    features = map(feature_from_line, written(folder, "--format", "gff3").splitlines()[1:])
    expected = table_of(written(folder))[["protein", "label", "start", "end"]].values.tolist()
    assert [[feature.seqid, *feature["Name"], feature.start, feature.end] for feature in features] == expected


def test_the_threshold_is_obeyed(folder):
    assert written(folder, "-E", "1e-300").count("\n") == 1
    with pytest.raises(InputError, match="threshold"):
        written(folder, "-E", "0")


def test_newer_names_replace_the_bundled_ones(folder, tmp_path):
    (tmp_path / "dir.des").write_text("# SCOPe\n49503\tsf\tb.6.1\t-\t=Blue, 100%\n")
    names = table_of(written(folder, "--names", tmp_path / "dir.des")).name
    assert list(names[1:3]) == ["Thioredoxin-like", "'=Blue, 100%"]


def test_a_table_labels_a_library_and_must_match_it(folder, tmp_path):
    rows = [f"{record.id},{record.description}\n" for record in MEMBERS]
    (tmp_path / "labels.csv").write_text("".join(["id,label\n", *rows]))
    assert table_of(written(folder, "--labels", tmp_path / "labels.csv")).label[0] == "Ferritins"
    (tmp_path / "labels.csv").write_text("".join(["id,label\n", *rows[1:]]))
    with pytest.raises(InputError, match=f"no row for {MEMBERS[0].id}"):
        written(folder, "--labels", tmp_path / "labels.csv")
    (tmp_path / "labels.csv").write_text("".join(["id,label\n", *(f"{record.id},NA\n" for record in MEMBERS)]))
    with pytest.raises(InputError, match="no row has a label"):
        written(folder, "--labels", tmp_path / "labels.csv")
    with pytest.raises(InputError, match="needs the library"):
        annotate(folder / "proteins", labels=tmp_path / "labels.csv")


def test_without_labels_a_domain_is_named_for_the_nearest_protein(folder, example_index):
    fusion, *_ = annotate(folder / "proteins", example_index)
    assert [domain.name for domain in fusion.domains] == ["Ferritins", "Thioredoxins"]
    assert all(domain.label == domain.nearest and domain.identity > 0.95 for domain in fusion.domains)


def test_no_output_replaces_an_input_and_a_failure_leaves_no_file(folder, tmp_path):
    with pytest.raises(InputError, match="Choose another name"):
        written(folder, "--counts", folder / "library" / "index.json")
    with pytest.raises(InputError, match="no such file"):
        invoked("annotate", tmp_path / "missing.fa", "--library", folder / "library", "--html", tmp_path / "page")
    assert not list(tmp_path.iterdir())


def test_the_other_outputs_are_whole_even_if_the_tables_reader_has_left(folder, tmp_path):
    command = [sys.executable, "-m", "proteinreg", "annotate", folder / "proteins", "--library", folder / "library"]
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen([*command, "--per-protein", tmp_path / "rows"], stdout=PIPE, env=unbuffered) as process:
        process.stdout.close()
        assert process.wait() == 0
    assert list(table_of((tmp_path / "rows").read_text()).architecture) == ARCHITECTURES


@pytest.fixture
def served_library(server, monkeypatch, tmp_path):
    """The default library's two files, small and on loopback. The last domain has no family, as in the real files."""
    sequences = "".join(f">{r.id}\n{r.sequence}\n" for r in MEMBERS) + f">unlabelled\n{PROTEINS[1][1]}\n"
    families = "".join(f"{r.id} {CODES[r.description]}\n" for r in MEMBERS)
    server.files |= {"/domains.fa": sequences.encode(), "/families.txt": families.encode()}
    files = [PinnedFile(server.url + name, 0, hashlib.sha256(data).hexdigest()) for name, data in server.files.items()]
    monkeypatch.setattr(library, "SCOPE_FILES", files)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return server


def test_the_default_library_is_built_once(folder, served_library, caplog):
    caplog.set_level("INFO")
    for _ in range(2):
        assert [annotation.architecture for annotation in annotate(folder / "proteins")] == ARCHITECTURES
    assert len(served_library.ranges) == 2
    assert caplog.text.count("The first use") == 1


def test_a_wrong_download_is_refused_and_the_next_run_carries_on(folder, served_library):
    right, served_library.files["/families.txt"] = served_library.files["/families.txt"], b"<html>Sign in</html>"
    with pytest.raises(ProteinregError, match="not the expected file"):
        list(annotate(folder / "proteins"))
    served_library.files["/families.txt"] = right
    assert next(annotate(folder / "proteins")).architecture == ARCHITECTURES[0]
    assert len(served_library.ranges) == 3


def test_a_fault_in_the_proteins_shows_before_any_download(served_library, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        list(annotate(tmp_path / "missing.fa"))
    assert not served_library.ranges


def test_the_preset_gives_the_commands_domains_and_a_table_by_proteome(folder, tmp_path):
    write_fasta(tmp_path / "first.fa", PROTEINS)
    write_fasta(tmp_path / "second.fa", PROTEINS[2:])  # One of its two parts is empty.
    (tmp_path / "proteomes.tsv").write_text("name\tproteome\nE. coli\tfirst.fa\nother\tsecond.fa\n")
    command = ["run", "--preset", "annotate", "--config", f"annotate={{library: {folder / 'library'}, parts: 2}}"]
    result = proteinreg(*command, "--cores", 1, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    results = tmp_path / "results" / "annotate"
    assert (results / "proteomes" / "E. coli" / "domains.tsv").read_text() == written(folder)
    counts = table_of((results / "superfamilies.tsv").read_text()).set_index("label")
    assert counts[["E. coli", "other"]].T.to_dict("list") == {"b.6.1": [2, 2], "a.25.1": [1, 0], "c.47.1": [1, 0]}
    assert "Nothing to be done" in proteinreg(*command, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("rows", "message"),
    [("../up\ta.fa\n", "cannot name"), ("x\ta.fa\nX\ta.fa\n", "earlier row"), ("x\t\n", "empty"), ("", "no rows")],
)
def test_a_wrong_sheet_is_refused(rows, message, tmp_path):
    write_fasta(tmp_path / "a.fa", PROTEINS)
    (tmp_path / "sheet").write_text(f"name\tproteome\n{rows}")
    with pytest.raises(InputError, match=message):
        load_config({"annotate": {"sheet": str(tmp_path / "sheet")}}).sources()
