"""The benchmark of `annotate`, on cases whose measures can be counted by hand."""

from zipfile import ZipFile

import pandas as pd
import pytest
from made_up_hits import made_up_hit as hit
from support import EXAMPLE, proteinreg, write_fasta

from proteinreg.annotation.choosing import Rule
from proteinreg.benchmark.config.sources import sensitivity_sources
from proteinreg.benchmark.sensitivity.annotating import keep_hits, measures, read_hits
from proteinreg.benchmark.sensitivity.annotation_samples import Known, Samples, read_samples
from proteinreg.benchmark.sensitivity.files import Files
from proteinreg.scop.rebuilt import NAMES
from proteinreg.sequences.fasta import read_fasta

FAMILIES = {"self": "a.1.1.1", "automatic": "a.1.1.0", "cousin": "a.1.1.2", "fold": "a.1.2.1", "other": "b.1.1.1"}
GLOBINS = [record.sequence for record in read_fasta(EXAMPLE / "globins.fa")]
PARTS = "annotation", "annotation-development"


def test_the_measures_count_what_they_name():
    known = [Known("p", "a.1.1", frozenset(range(start, start + 100))) for start in (1, 101, 201, 301)]
    samples = Samples({}, FAMILIES, known, [], ["blank"], ["self"], ["back"])
    hits = {
        "p": [hit("self", 4, 97, 1e-9), hit("other", 101, 200, 1e-9)],
        "blank": [hit("other", 1, 100, 1e-9)],
        "self": [hit("self", 1, 100, 1e-90), hit("automatic", 1, 100, 1e-60), hit("fold", 1, 100, 1e-9)],
    }
    expected = {"found": 0.25, "agreement": 0.5, "end_error": 3, "blank_called": 1, "reversed_called": 0}
    expected |= {"family_out_right": 0, "family_out_wrong": 1, "superfamily_out_called": 1, "fold_out_called": 0}
    expected |= {"bacterial_fold_out_called": 0.25}
    measured = measures(samples, hits, Rule())
    assert {name: measured[name] for name in expected} == pytest.approx(expected)


def test_phmmers_kept_hits_place_their_residues_rightly(tmp_path):
    query, target = "GSGSGSGSGS" + GLOBINS[0][:60] + "PPGSGW" + GLOBINS[0][60:], GLOBINS[1]
    queries, library = write_fasta(tmp_path / "q.fa", [("q", query)]), write_fasta(tmp_path / "t.fa", [("t", target)])
    keep_hits("phmmer", queries, library, tmp_path / "hits", threads=1)
    (found,) = read_hits(tmp_path / "hits")["q"]
    assert found.query_alignment.replace("-", "") == query[found.query_start - 1 : found.query_end]
    assert found.identity > 0.2
    assert found.evalue < 1e-3


@pytest.fixture
def files(tmp_path):
    """The preset's downloads: two families of globins, and a protein that is a third globin in two segments."""
    files = Files(*(tmp_path / source.path for source in sensitivity_sources()))
    for path in files:
        path.parent.mkdir(parents=True)
        path.touch()
    write_fasta(files.library, [("d1", GLOBINS[0]), ("d2", GLOBINS[1])])
    files.families.write_text("d1 a.1.1.1\nd2 a.1.1.2\n")
    for proteome in (files.proteome, files.yeast):
        write_fasta(proteome, [("globin", GLOBINS[2])])
    files.annotations.write_text("".join(f"globin\t\t\tSUPERFAMILY\tSSF1\t\t{s}\t{s + 59}\t1E-9\n" for s in (1, 81)))
    with ZipFile(files.scop, "w") as archive:
        archive.writestr(NAMES, "1\tsf\ta.1.1\t-\tGlobin-like\n")
    return files


def test_a_superfamily_is_in_one_part_alone(files):
    empty, full = sorted((read_samples(part, files) for part in PARTS), key=lambda samples: len(samples.sequences))
    assert not empty.sequences
    assert full.sequences.keys() == {"d1", "d2", "globin"}
    assert [len(known.residues) for known in full.bacterial] == [120]


def test_the_preset_measures_both_tools(files, tmp_path):
    part = next(part for part in PARTS if read_samples(part, files).sequences)
    config = f"sensitivity={{problems: [{part}], tools: [proteinreg, phmmer]}}"
    result = proteinreg("run", "--preset", "scope40", "--cores", 1, "--config", config, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    table = pd.read_csv(tmp_path / "results/scope40/annotation.tsv", sep="\t").query(f"evalue == {Rule.evalue}")
    measured = table[["tool", "found", "family_out_right", "fold_out_called"]].to_numpy().tolist()
    assert measured == [["proteinreg", 1, 1, 0], ["phmmer", 1, 1, 0]]
