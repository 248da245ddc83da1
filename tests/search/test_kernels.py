"""The compiled kernels, against plain code and Biopython."""

import os
import subprocess
import sys

import numpy as np
import pytest
from Bio import Align
from hypothesis import given
from hypothesis import strategies as st
from support import mutated, random_protein

from proteinreg.search.align.residue_alignment import align_band, letter_scores
from proteinreg.search.align.row_alignment import align_rows
from proteinreg.search.align.substitution import BLOSUM62, significance
from proteinreg.search.align.sweep import GAIN, GAP_EXTEND, GAP_OPEN, CodeTargets
from proteinreg.search.align.ungapped import LetterTargets, best_segment
from proteinreg.sequences.alphabet import encode


def random_codes(rng, rows):
    return rng.integers(256, size=(rows, 64), dtype=np.uint8)


def related(rng, query):
    """Some of the query's rows, with a third of their bits flipped, among others."""
    kept = query[rng.random(len(query)) < 0.8]
    noisy = kept ^ np.packbits(rng.random((len(kept), 512)) < 0.33, axis=1)
    return np.insert(noisy, rng.integers(len(kept) + 1, size=4), random_codes(rng, 4), axis=0)


def plain_score(query, target):
    scores = GAIN - np.unpackbits(query[:, None] ^ target, axis=2).sum(2).astype(int)
    cells, across, down = np.zeros((3, len(query) + 1, len(target) + 1), int)
    for i, j in np.ndindex(scores.shape):
        across[i + 1, j + 1] = max(across[i + 1, j] - GAP_EXTEND, cells[i + 1, j] - GAP_OPEN)
        down[i + 1, j + 1] = max(down[i, j + 1] - GAP_EXTEND, cells[i, j + 1] - GAP_OPEN)
        cells[i + 1, j + 1] = max(0, cells[i, j] + scores[i, j], across[i + 1, j + 1], down[i + 1, j + 1])
    return cells.max()


@given(st.integers(1, 25), st.integers(1, 70))
def test_the_sweep_and_the_path_are_smith_waterman(rows, count):
    rng = np.random.default_rng([rows, count])
    query = random_codes(rng, rows)
    targets = [related(rng, query) if i % 3 else random_codes(rng, 1 + i % 7) for i in range(count)]
    expected = [plain_score(query, target) for target in targets]
    assert CodeTargets(targets).scores(query).tolist() == expected
    for target, score in zip(targets, expected, strict=True):
        found, path = align_rows(query.view(np.uint64), target.view(np.uint64))
        gaps = np.diff(path, axis=0) - 1
        gained = (GAIN - np.unpackbits(query[path[:, 0]] ^ target[path[:, 1]], axis=1).sum(1).astype(int)).sum()
        assert found == score == max(0, gained - (GAP_OPEN + GAP_EXTEND * (gaps[gaps > 0] - 1)).sum())


@pytest.mark.parametrize("place", [0, 750, 1010, 2960])
def test_a_long_target_loses_nothing_at_the_seams_of_its_pieces(place):
    rng = np.random.default_rng(0)
    query, target = random_codes(rng, 40), random_codes(rng, 3000)
    target[place : place + 40] = query
    assert CodeTargets([target]).scores(query).tolist() == [40 * GAIN]


def test_a_processor_without_vector_population_count_gives_the_same_scores(tmp_path):
    code = """
import numpy as np
from proteinreg.search.align.sweep import CodeTargets
codes = np.random.default_rng(0).integers(256, size=(70, 9, 64), dtype=np.uint8)
print(CodeTargets(list(codes)).scores(codes[0] ^ 3).tolist())
"""
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    codes = np.random.default_rng(0).integers(256, size=(70, 9, 64), dtype=np.uint8)
    expected = [int(plain_score(codes[0] ^ 3, target)) for target in codes]
    assert subprocess.check_output([sys.executable, "-c", code], env=plain, text=True) == f"{expected}\n"


@given(st.integers(1, 40))
def test_the_ungapped_sweep_finds_the_best_segment(length):
    rng = np.random.default_rng(length)
    query = encode(random_protein(rng, length))
    targets = [encode(random_protein(rng, 1 + i)) for i in range(66)]
    for target, found in zip(targets, LetterTargets(targets).scores(query), strict=True):
        scores, best = BLOSUM62[query][:, target].astype(int), 0
        for shift in range(-len(query), len(target)):
            sums = np.cumsum([0, *scores.diagonal(shift)])
            best = max(best, (sums - np.minimum.accumulate(sums)).max())
        assert found == best == max(0, best_segment(query, target)[0])


@given(st.integers(20, 90))
def test_a_band_that_holds_every_cell_gives_biopythons_score(length):
    rng = np.random.default_rng(length)
    query = random_protein(rng, length)
    target = mutated(rng, query[: length // 2] + "GGG" + query[length // 2 :], 0.3)
    band = np.tile([0, len(target)], (length, 1))
    score, _ = align_band(letter_scores(encode(query), encode(target), 0, band), 0, band, 12.0, 1.0)
    assert score == Align.PairwiseAligner(scoring="blastp", mode="local").score(query, target)


def test_a_score_counts_for_less_between_biased_stretches():
    usual, biased = encode(random_protein(np.random.default_rng(0), 100)), encode("EKEKQ" * 20)
    assert significance(150.0, biased, biased, 1e4) < 0.5 * significance(150.0, usual, usual, 1e4)
