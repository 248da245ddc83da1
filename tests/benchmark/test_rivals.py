from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given
from hypothesis import strategies as st
from support import motif_task, needs

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.config.methods import KINDS
from proteinreg.benchmark.methods import codes, kernels, profile_search, svm
from proteinreg.benchmark.runs import Run
from proteinreg.sequences.alignment import score_matrix
from proteinreg.sequences.alphabet import AMINO_ACIDS

TASK = motif_task(per_class=12)
SEQUENCES = st.lists(st.text("ACDX", min_size=1, max_size=14), min_size=2, max_size=5)
SVMS = list(KINDS["svm"].rivals)


def run_of(method, **settings):
    plan = load_config({}).plan(method)
    return Run(TASK, method, plan.kind, False, 0, plan.defaults | settings)


def brute_force(sequences, k, mismatches):
    features = []
    for sequence in sequences:
        counts = Counter()
        for word in (sequence[i : i + k] for i in range(len(sequence) - k + 1)):
            if "X" not in word:
                changed = {word[:i] + letter + word[i + 1 :] for i in range(k) for letter in AMINO_ACIDS}
                counts.update(changed if mismatches else [word])
        features.append(counts)
    products = np.array([[sum(a[word] * b[word] for word in a) for b in features] for a in features], float)
    norms = np.sqrt(products.diagonal()).clip(min=1)
    return products / np.outer(norms, norms)


@given(sequences=SEQUENCES, k=st.integers(1, 5))
def test_string_kernels_equal_brute_force(sequences, k):
    np.testing.assert_allclose(kernels.spectrum(sequences, 2, k), brute_force(sequences, k, False)[:, :2])
    np.testing.assert_allclose(kernels.mismatch(sequences, 2, k), brute_force(sequences, k, True)[:, :2])


def test_kernels_on_kmer_features_equal_those_of_the_explicit_features():
    sequences = TASK.train_sequences
    features = np.array([[sequence.count(letter) for letter in AMINO_ACIDS] for sequence in sequences], float)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    linear = kernels.composition(sequences, len(sequences), 1)
    np.testing.assert_allclose(kernels.polynomial(linear, 3), ((1 + features @ features.T) / 2) ** 3)
    np.testing.assert_allclose(kernels.gaussian(linear, 2), np.exp(-2 * ((features[:, None] - features) ** 2).sum(2)))


def test_smith_waterman_scores_equal_biopythons():
    aligner = PairwiseAligner(mode="local", open_gap_score=-12, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    sequences = [*TASK.train_sequences[:4], TASK.train_sequences[0][:18] + "WW" + TASK.train_sequences[0][18:]]
    assert score_matrix(sequences, sequences).tolist() == [[aligner.score(a, b) for b in sequences] for a in sequences]


@pytest.mark.parametrize("method", SVMS)
def test_a_kernel_is_positive_semidefinite_and_its_svm_finds_the_motif(method):
    gram = svm.kernel_matrix(run_of(method))[:24]
    np.testing.assert_allclose(gram, gram.T, atol=1e-12)
    assert np.linalg.eigvalsh(gram).min() > -1e-9
    (outcome,) = svm.execute([run_of(method)], Path(), "cpu")
    assert TASK.metrics(outcome.scores)["auroc"] > 0.95
    assert 2 <= len(outcome.details["support_vectors"]) <= 24


def test_a_hard_margin_is_at_most_half_the_distance_between_the_classes():
    run = run_of("svm_spectrum", C=1e6)
    closest = np.sqrt(2 - 2 * svm.kernel_matrix(run)[:12, 12:24].max())
    assert 0 < svm.execute([run], Path(), "cpu")[0].details["margin"] <= closest / 2


@pytest.mark.parametrize(
    "method", ["phmmer", "hmmsearch", "jackhmmer", pytest.param("psiblast", marks=needs("psiblast"))]
)
def test_profile_search_finds_the_motif(method):
    (outcome,) = profile_search.execute([run_of(method)], Path(), "cpu")
    assert TASK.metrics(outcome.scores)["auroc"] == 1


def test_sequences_without_a_hit_tie_at_the_bottom():
    (outcome,) = profile_search.execute([run_of("hmmsearch", filters="default")], Path(), "cpu")
    assert outcome.details["without_hit"] == (outcome.scores == outcome.scores.min()).sum() == 12


def test_the_codes_need_no_tuning_and_find_a_motif(tmp_path):
    plan, task = load_config({"methods": ["esm2_codes"]}).plan("esm2_codes"), motif_task()
    (outcome,) = codes.execute([Run(task, plan.method, plan.kind, False, 0, plan.defaults)], tmp_path, "cpu")
    assert not plan.needs_tuning
    assert task.metrics(outcome.scores)["auroc"] > 0.9
