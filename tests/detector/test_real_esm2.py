"""`train` and `scan` on the real ESM-2, which is downloaded if need be."""

import numpy as np
import pytest
import torch
from support import CHECKOUT, FIXTURES, write_fasta

from proteinreg.detector import background, scan, train
from proteinreg.embedding.language_model import embed
from proteinreg.embedding.model_files import DEFAULT_MODEL, model_folder
from proteinreg.io.files import read_table

EXAMPLE = CHECKOUT / "data" / "example"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("embeddings")


@pytest.fixture
def small_background(tmp_path, monkeypatch):
    """A fifteenth of the residues, since embedding all of them takes minutes."""
    short = [protein for protein in background.background_proteins() if len(protein) < 220][:200]
    write_fasta(tmp_path / "background.fa.gz", enumerate(short))
    monkeypatch.setattr(background, "DATA", tmp_path)
    monkeypatch.setattr(background, "_FEWEST", 30)
    background.background_proteins.cache_clear()
    yield
    background.background_proteins.cache_clear()


def test_the_download_is_the_pinned_commit():
    assert model_folder(DEFAULT_MODEL).name == "6fbf070e65b0b7291e7bbcd451118c216cff79d8"


def test_a_model_that_the_first_release_trained_still_gives_its_hits(cache):
    hits = scan(FIXTURES / "format1" / "globins-esm2.model", EXAMPLE / "proteins.fa", evalue=None, cache=cache)
    released = read_table(FIXTURES / "format1" / "example-hits.tsv")
    expected = {(row.target, row.start, row.end, row.evidence): row.score for row in released.itertuples()}
    found = {(hit.target, hit.start, hit.end, hit.evidence): hit.score for hit in hits}
    assert found == pytest.approx(expected, abs=0.02)


def test_the_readmes_example_finds_the_plant_globins_first(cache, small_background):
    model = train(EXAMPLE / "globins.fa", cache=cache)
    hits = list(scan(model, EXAMPLE / "proteins.fa", cache=cache))
    assert [hit.description for hit in hits[:4]] == ["Leghaemoglobins"] * 4
    assert hits[2].evalue < 1e-4


def test_a_long_protein_is_its_pieces_joined_in_the_middle_of_their_overlaps():
    def features(sequence):
        return embed(sequence, DEFAULT_MODEL, [2], torch.device("cpu"))[2]

    protein = "".join(background.background_proteins())[:2000]
    first, second, third = features(protein[:752]), features(protein[624:1376]), features(protein[1248:])
    np.testing.assert_array_equal(features(protein), np.concatenate([first[:688], second[64:688], third[64:]]))
    # Both pieces describe the residues around a seam alike, and a shift by one would show.
    before, after = first[678:698].astype(float), second[54:74].astype(float)
    assert np.linalg.norm(before - after) < 0.5 * np.linalg.norm(before[1:] - after[:-1])
