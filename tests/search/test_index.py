"""`proteinreg index`, and the files that it writes."""

import json
import shutil

import numpy as np
import pytest
from support import EXAMPLE, FIXTURES, INPUTS, invoked, write_fasta

from proteinreg.embedding import encoder
from proteinreg.embedding.code_format import LAYERS, code_identity
from proteinreg.embedding.esm2 import Esm2
from proteinreg.embedding.index import IndexWriter, appending
from proteinreg.errors import InputError
from proteinreg.search import index, indexing, search
from proteinreg.search.indexing import finished_index
from proteinreg.search.statistics import null
from proteinreg.sequences.fasta import read_fasta

RECORDS = [(f"{r.id} {r.description}", r.sequence) for r in read_fasta(EXAMPLE / "proteins.fa")][:24]


def content(folder, count=None):
    return [(*protein[:3], protein.codes.tobytes(), protein.stickiness) for protein in finished_index(folder)][:count]


def test_it_holds_each_record_in_25_bytes_a_residue(example_index):
    records = list(read_fasta(EXAMPLE / "proteins.fa"))
    assert [protein[:3] for protein in finished_index(example_index)] == [record[:3] for record in records]
    size = sum(path.stat().st_size for path in example_index.iterdir())
    assert size < 25 * sum(len(record.sequence) for record in records)
    assert f"{len(records)}" in invoked("info", example_index)


def test_further_sequences_are_added_once_and_codes_depend_on_no_neighbour(example_index, tmp_path):
    first, both = write_fasta(tmp_path / "first.fa", RECORDS[:3]), write_fasta(tmp_path / "both.fa", RECORDS[:8])
    for file in (first, both, both):
        invoked("index", file, "-o", tmp_path / "index", "--threads", 1)
    assert content(tmp_path / "index") == content(example_index, 8)


def test_an_interrupted_index_is_refused_until_it_is_resumed(example_index, tmp_path, monkeypatch):
    file, add = write_fasta(tmp_path / "some.fa", RECORDS), IndexWriter.add

    def add_and_die(self, proteins):
        add(self, proteins)
        with (self.folder / "codes.bin").open("ab") as stream:
            stream.write(b"half a write")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(indexing, "_BATCHES_A_WRITE", 1)
        patch.setattr(IndexWriter, "add", add_and_die)
        index(file, tmp_path / "index")
    with pytest.raises(InputError, match=r"only part of .*some\.fa"):
        list(search(example_index, tmp_path / "index"))
    index(file, tmp_path / "index")
    assert content(tmp_path / "index") == content(example_index, len(RECORDS))


@pytest.mark.parametrize("name", ["stray-character.fa", "dna.fa", "error-page.fa", "cut-short.fa.gz", "empty.fa"])
def test_a_refused_file_leaves_nothing(name, tmp_path):
    with pytest.raises(InputError, match=name):
        index([INPUTS / "clean.fa", INPUTS / name], tmp_path / "index")
    assert not list(tmp_path.iterdir())


def test_other_files_and_other_writers_are_left_alone(tmp_path):
    file = write_fasta(tmp_path / "some.fa", RECORDS[:1])
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("mine")
    for output, words in (
        (file, "also a file to read"),
        (tmp_path, "would change"),
        (tmp_path / "notes", "not an index"),
    ):
        with pytest.raises(InputError, match=words):
            index(file, output)
    with appending(tmp_path / "index", code_identity()), pytest.raises(InputError, match="another process"):
        index(file, tmp_path / "index")


@pytest.mark.parametrize("name", ["proteins.bin", "headers.bin", "residues.bin", "codes.bin"])
def test_damage_is_named(example_index, tmp_path, name):
    copy = shutil.copytree(example_index, tmp_path / "copy")
    whole = (copy / name).read_bytes()
    for damaged in (whole[:-1], bytes([whole[0] ^ 1]) + whole[1:]):
        (copy / name).write_bytes(damaged)
        with pytest.raises(InputError, match=f"{name} is damaged"):
            finished_index(copy)


@pytest.mark.parametrize(("change", "words"), [({"encoder": "abc"}, "encoder abc"), ({"version": 2}, "upgrade")])
def test_another_encoder_or_a_newer_format_is_refused(example_index, tmp_path, change, words):
    manifest = shutil.copytree(example_index, tmp_path / "copy") / "index.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(InputError, match=words):
        list(search(example_index, tmp_path / "copy"))


def test_another_esm2_is_refused(tiny_esm2, tmp_path):
    with pytest.raises(InputError, match="not the ESM-2 that the codes are made with"):
        index(INPUTS / "clean.fa", tmp_path / "index", esm2=tiny_esm2)


def test_an_index_of_format_1_still_opens_and_agrees_with_the_encoder(tmp_path):
    """If this fails, indexes that users have stored are being misread."""
    index(FIXTURES / "myoglobin.fa", tmp_path / "index")
    (stored,), (fresh,) = finished_index(FIXTURES / "index1"), finished_index(tmp_path / "index")
    assert stored[:3] == fresh[:3]
    assert np.unpackbits(stored.codes ^ fresh.codes).mean() < 0.03
    assert null.stickiness(stored.codes) == stored.stickiness


def test_padded_batches_in_floats_give_the_same_codes(example_index, device, monkeypatch):
    """That is how a GPU encodes, so a CPU is made to do the same."""
    if device.type == "cpu":
        monkeypatch.setattr(encoder, "_network", lambda folder, device: Esm2(folder, max(LAYERS), device))
    proteins = list(finished_index(example_index))[::30]
    for protein, codes in zip(proteins, encoder.Encoder(device).codes([p.sequence for p in proteins]), strict=True):
        assert np.unpackbits(protein.codes ^ codes).mean() < 0.01
