"""Real proteins on which a search easily goes wrong. They are from Swiss-Prot, and most are of E. coli."""

from functools import cache

import numpy as np
import pytest
from support import EXAMPLE, FIXTURES, mutated, random_protein, write_fasta

from proteinreg.search import index, search
from proteinreg.search.align.ends import is_clearly_related, related_stretch
from proteinreg.search.batch import Encoded
from proteinreg.search.indexing import finished_index
from proteinreg.search.statistics.features import mean_row
from proteinreg.search.statistics.score import Fitted
from proteinreg.sequences.fasta import read_fasta

PROTEOME, FEW = 4352, 152
EXAMPLES = {record.id: record for record in read_fasta(EXAMPLE / "proteins.fa")}
(MYOGLOBIN,) = (record.sequence for record in read_fasta(FIXTURES / "myoglobin.fa"))


@pytest.fixture(scope="module")
def among(tmp_path_factory):
    """Search one of the files against itself."""

    @cache
    def indexed(name):
        index(FIXTURES / "hits" / f"{name}.fa", folder := tmp_path_factory.mktemp(name) / "index")
        return folder

    return lambda name, size, **options: list(search(indexed(name), indexed(name), database_size=size, **options))


@pytest.mark.parametrize("iterations", [1, 3])
def test_unrelated_membrane_proteins_do_not_hit_one_another(among, iterations):
    """The headers name the unrelated pairs, by Pfam's clans. Where those are silent, they are model-labelled."""
    # These are the worst of a proteome's millions of pairs, so honest E-values let a few of them reach 1.
    hits = among("false-hits", PROTEOME, iterations=iterations, evalue=0.1, self_hits=False)
    assert [(hit.query, hit.target) for hit in hits if f"unrelated={hit.query}" in hit.description] == []
    assert ("P37340", "P0AF16") in {(hit.query, hit.target) for hit in hits}, "two flippases are homologs"


def test_a_reversed_protein_looks_more_like_nonsense_than_the_real_one_and_does_not_hit_it(tmp_path):
    proteins = [record for record in read_fasta(FIXTURES / "hits" / "false-hits.fa") if record.description != "decoy"]
    both = [(f"{protein.id}{step:+}", protein.sequence[::step]) for protein in proteins[::3] for step in (1, -1)]
    index(write_fasta(tmp_path / "both.fa", both), folder := tmp_path / "both.index")
    scores = np.array(
        [
            mean_row(Encoded.of(protein).codes) @ Fitted.shipped(protein.format).probe[:-1]
            for protein in finished_index(folder)
        ]
    )
    assert (scores[1::2] > scores[::2]).all()
    hits = search(folder, folder, database_size=PROTEOME, evalue=0.05)
    assert [hit for hit in hits if hit.query[-2:] != hit.target[-2:]] == []


def test_an_alignment_stops_before_an_unrelated_domain(among):
    hits = among("long-ends", PROTEOME, self_hits=False)
    of_mdh = next(hit for hit in hits if (hit.query, hit.target) == ("P61889", "P76373"))
    assert of_mdh.query_start < 10 and of_mdh.query_end < 160, "only the Rossmann fold is shared"
    assert all(hit.query_end < 240 for hit in hits if hit.query == "P0AEJ4"), "envZ's kinase has no homolog here"
    hit, _ = among("shared-domain", FEW, self_hits=False)
    assert (hit.start, hit.end, hit.query_end) == pytest.approx((1, 98, 98), abs=6)


def test_a_hit_that_rests_on_a_tag_ends_with_it(among):
    hits = among("tags", FEW, self_hits=False)
    assert max(max(hit.end, hit.query_end) for hit in hits) <= 50
    assert all(hit.bias > 5 for hit in hits)


def test_what_phmmer_finds_is_kept_and_has_an_evalue_of_the_sequences_alone(among):
    """phmmer is sure of yjfN only by adding up ydgH's three repeats, which are not independent evidence."""
    hits = among("lost-hits", PROTEOME, self_hits=False)
    limits = {"P31443-P76134": 0.01, "P04128-P75917": 0.01, "P0A7Q6-Q2EEQ2": 0.01, "P0AF82-P76177": 1}
    assert len(hits) == 2 * len(limits)
    for hit in hits:
        assert max(hit.evalue, hit.sequence_evalue) <= limits["-".join(sorted([hit.query, hit.target]))]


def test_an_exact_peptide_finds_its_source(example_index):
    found = {
        (hit.query, hit.target, hit.start, hit.end) for hit in search(FIXTURES / "hits" / "peptides.fa", example_index)
    }
    for peptide in read_fasta(FIXTURES / "hits" / "peptides.fa"):
        source, start, end = peptide.id.split("_")
        assert (peptide.id, source, int(start), int(end)) in found


def test_runs_of_x_are_no_evidence(among):
    assert among("x-runs", FEW, self_hits=False) == []
    (hit,) = among("x-self", FEW)
    assert (hit.identity, hit.query_coverage, "-" in hit.query_alignment + hit.target_alignment) == (1, 1, False)


def test_two_shared_domains_in_another_order_are_two_rows_and_so_are_a_querys_repeats(tmp_path):
    rng, other = (
        np.random.default_rng(0),
        next(r.sequence for r in EXAMPLES.values() if r.description == "Thioredoxins"),
    )
    query = write_fasta(tmp_path / "query.fa", [("query", MYOGLOBIN + other + mutated(rng, other, 0.2))])
    target = write_fasta(tmp_path / "target.fa", [("target", other + random_protein(rng, 30) + MYOGLOBIN)])
    found = sorted((hit.query_start, hit.query_end, hit.start) for hit in search(query, target, evalue=1e-6))
    first, second = len(MYOGLOBIN), len(MYOGLOBIN) + len(other)
    expected = [(1, first, len(other) + 31), (first + 1, second, 1), (second + 1, second + len(other), 1)]
    np.testing.assert_allclose(found, expected, atol=10)


def test_an_iterated_hit_names_its_member_and_is_no_surer_than_that(example_index):
    hits = list(search(example_index, example_index, iterations=2, query_ids=list(EXAMPLES)[::6], evalue=3))
    first = {
        (hit.query, hit.target): hit
        for hit in reversed(list(search(example_index, example_index, query_ids=list(EXAMPLES)[::6])))
    }
    later = [hit for hit in hits if hit.round == 2]
    assert len(later) > 3
    assert all(hit.evalue >= first[hit.query, hit.found_by].evalue for hit in later)
    assert all(hit.found_by == hit.query for hit in hits if hit.round == 1)


def test_a_doubtful_nearest_member_does_not_hold_back_what_a_sure_one_finds_as_well(example_index):
    """All four proteins are cystatins. The target is a little nearer to J3RYX9 than to the surer Q8WNR9."""
    hits = {hit.target: hit for hit in search(example_index, example_index, iterations=2, query_ids="Q28986")}
    assert hits["P22085"].found_by == "Q8WNR9"
    assert hits["P22085"].evalue < 5e-5


@pytest.mark.parametrize(
    ("stretches", "gap", "expected"),
    [
        pytest.param([(-0.5, 80), (1, 30), (-0.5, 80)], 0, (0, 190), id="a weak domain is not cut to its best motif"),
        pytest.param([(-3.5, 300), (-0.5, 120)], 0, (300, 420), id="a poor alignment keeps only its best part"),
        pytest.param([(4, 120), (-1, 100), (4, 90)], 0, (0, 120), id="an unrelated domain parts two related ones"),
        pytest.param([(1, 120), (1, 90)], 150, (0, 120), id="so does an inserted domain"),
        pytest.param([(1, 120), (1, 90)], 20, (0, 210), id="a loop does not"),
    ],
)
def test_the_related_stretch(stretches, gap, expected):
    evidence = np.concatenate([np.full(length, level, float) for level, length in stretches])
    skipped = gap * (np.arange(len(evidence)) == 120)
    assert related_stretch(evidence, skipped) == expected
    assert is_clearly_related(evidence) == (evidence.max() > 0)
