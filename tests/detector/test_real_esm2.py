"""`train` and `scan` on the real ESM-2, which is downloaded if need be."""

import numpy as np
import pytest
import torch
from support import CHECKOUT, FIXTURES, write_fasta

from proteinreg.detector import background, scan
from proteinreg.detector.windows.calibration import allowing_for_fragments
from proteinreg.embedding.language_model import embed
from proteinreg.embedding.model_files import DEFAULT_MODEL, model_folder
from proteinreg.io.files import read_table
from proteinreg.sequences.fasta import read_fasta

EXAMPLE = CHECKOUT / "data" / "example"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("embeddings")


def test_the_download_is_the_pinned_commit():
    assert model_folder(DEFAULT_MODEL).name == "6fbf070e65b0b7291e7bbcd451118c216cff79d8"


def test_a_model_that_the_first_release_trained_still_gives_its_hits(cache):
    hits = scan(FIXTURES / "format1" / "globins-esm2.model", EXAMPLE / "proteins.fa", evalue=None, cache=cache)
    released = read_table(FIXTURES / "format1" / "example-hits.tsv").query("evidence == 'network' and length >= 100")
    expected = {(row.target, row.start, row.end): row.score for row in released.itertuples()}
    found = {(h.target, h.start, h.end): h.score for h in hits if h.evidence == "network" and h.length >= 100}
    assert len(found) > 0.95 * len(expected)
    assert found == pytest.approx({place: expected[place] for place in found}, abs=0.02)


def test_a_heads_evalue_is_ten_times_as_cautious_for_a_peptide_as_for_a_domain():
    peptide, domain = (allowing_for_fragments(np.array(-9.0), np.array(-8.0), length) for length in (70, 150))
    assert (peptide, domain) == pytest.approx((-8 + np.log(10), -8))


def test_a_head_gives_no_evidence_below_the_lengths_that_it_was_calibrated_on(tmp_path):
    (myoglobin,) = read_fasta(FIXTURES / "myoglobin.fa")
    pieces = write_fasta(tmp_path / "pieces.fa", [(length, myoglobin.sequence[:length]) for length in (8, 30, 59, 60)])
    hits = scan(FIXTURES / "format1" / "globins-esm2.model", pieces, network_only=True)
    assert [hit.target for hit in hits] == ["60"]


def test_a_long_protein_is_its_pieces_joined_in_the_middle_of_their_overlaps():
    def features(sequence):
        return embed(sequence, DEFAULT_MODEL, [2], torch.device("cpu"))[2]

    protein = "".join(background.background_proteins())[:2000]
    first, second, third = features(protein[:752]), features(protein[624:1376]), features(protein[1248:])
    np.testing.assert_array_equal(features(protein), np.concatenate([first[:688], second[64:688], third[64:]]))
    # Both pieces describe the residues around a seam alike, and a shift by one would show.
    before, after = first[678:698].astype(float), second[54:74].astype(float)
    assert np.linalg.norm(before - after) < 0.5 * np.linalg.norm(before[1:] - after[:-1])
