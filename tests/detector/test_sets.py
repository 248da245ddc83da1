"""What `train` takes: alignments, profiles, and sets of families."""

import io

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLE, INPUTS, invoked, mutated, random_protein, write_fasta

from proteinreg.detector import Model, scan, train, train_each
from proteinreg.detector.given import given_families
from proteinreg.errors import InputError
from proteinreg.sequences import hmmer

RNG = np.random.default_rng(0)
DOMAINS = {"first": random_protein(RNG, 40), "../second": random_protein(RNG, 50), "First": random_protein(RNG, 45)}
FAMILIES = {name: [mutated(RNG, domain, 0.2) for _ in range(4)] for name, domain in DOMAINS.items()}


def library_text():
    text = io.BytesIO()
    for name, members in FAMILIES.items():
        profile = hmmer.build_profile(members)
        profile.name = name
        profile.write(text)
    return text.getvalue().decode()


def stockholm_text():
    rows = {name: "".join(f"m{i} {row}\n" for i, row in enumerate(members)) for name, members in FAMILIES.items()}
    return "".join(f"# STOCKHOLM 1.0\n#=GF ID   {name}\n{text}//\n" for name, text in rows.items())


def only_family(path):
    (family,) = given_families(path, skip_invalid=False, assume_protein=False)
    return family


@pytest.mark.parametrize("text", [library_text, stockholm_text])
def test_a_file_of_families_becomes_a_set_that_scan_takes(tmp_path, text):
    (tmp_path / "families").write_text(text())
    invoked("train", tmp_path / "families", "-o", tmp_path / "set")
    assert sorted(path.stem for path in (tmp_path / "set").iterdir()) == ["First-2", "_._second", "first"]
    targets = write_fasta(tmp_path / "targets.fa", enumerate(DOMAINS.values()))
    table = pd.read_csv(io.StringIO(invoked("scan", tmp_path / "set", "--targets", targets, "-E", 1e-6)), sep="\t")
    assert dict(zip(table.model, table.target, strict=True)) == {"first": 0, "_._second": 1, "First-2": 2}
    assert invoked("info", tmp_path / "set").count("Model:") == 3
    with pytest.raises(InputError, match="must be a folder"):
        invoked("train", tmp_path / "families", "-o", targets)


def test_a_folder_is_a_set_too(tmp_path):
    (tmp_path / "families").mkdir()
    with pytest.raises(InputError, match="has no files"):
        list(train_each(tmp_path / "families"))
    for name, members in zip("ab", FAMILIES.values(), strict=False):
        write_fasta(tmp_path / "families" / f"{name}.fa", enumerate(members))
    hits = scan(list(train_each(tmp_path / "families")), tmp_path / "families" / "b.fa", evalue=1e-6)
    assert [hit.model for hit in hits] == ["b"] * 4


def test_a3m_gives_the_profile_of_the_alignment_that_it_stands_for(tmp_path):
    rows = ["MKVLE..HWTAGC", "MKILEaaHW-AGC", "-RVLDa.HFTSGC", "MKV-E..HWTAG-"]
    full = only_family(write_fasta(tmp_path / "full", enumerate(row.upper().replace(".", "-") for row in rows)))
    short = only_family(write_fasta(tmp_path / "short", enumerate(row.replace(".", "") for row in rows)))
    np.testing.assert_allclose(full.profile.match_emissions, short.profile.match_emissions)
    assert only_family(write_fasta(tmp_path / "ragged", enumerate(["MKV-LEHW", "MKVLEHWTAGC"]))).profile is None


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace("COMPO", "what"), "damaged"),
        (lambda text: "".join(line for line in text.splitlines(True) if not line.startswith("STATS")), "no statistics"),
    ],
)
def test_a_damaged_profile_is_refused(tmp_path, damage, words):
    (tmp_path / "library.hmm").write_text(damage(library_text()))
    with pytest.raises(InputError, match=words):
        train(tmp_path / "library.hmm")


def test_the_makings_of_a_model_get_the_next_step(tmp_path, example_index):
    (tmp_path / "my.hmm").write_text(library_text())
    for path, words in {
        tmp_path / "my.hmm": "HMMER profile, not a model.*proteinreg train",
        EXAMPLE / "globins.fa": "holds sequences.*proteinreg train.*proteinreg search",
        example_index: "is an index.*--targets",
    }.items():
        with pytest.raises(InputError, match=words):
            Model.load(path)
    with pytest.raises(InputError, match=r"no \.model files"):
        scan(tmp_path, INPUTS / "clean.fa")
