import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from proteinreg.benchmark.evaluation.attacks import attacked_margins, vanished
from proteinreg.benchmark.evaluation.two_sample import discrepancy_terms
from proteinreg.regularizers.examples import DenseExamples, ForwardPass

KEYS = torch.arange(20)[None]


def linear_problem(seed, outputs):
    generator = torch.Generator().manual_seed(seed)
    x, weight = (torch.randn(shape, generator=generator, dtype=torch.float64) for shape in ((1, 20, 6), (6, outputs)))
    return x, weight, torch.randint(2, (1, 20), generator=generator)


@given(st.integers(0, 1000), st.sampled_from([1, 2]), st.sampled_from([2, math.inf]), st.floats(0.01, 2))
def test_on_a_linear_model_the_attack_meets_the_closed_form(seed, outputs, norm, epsilon):
    x, weight, labels = linear_problem(seed, outputs)
    direction = weight[:, -1] - weight[:, 0] * (outputs - 1)
    exact = (2 * labels - 1) * (x @ direction) - epsilon * direction.norm(2 if norm == 2 else 1)
    at = ForwardPass(lambda batch: batch.values @ weight, DenseExamples(x))
    found = attacked_margins(at, labels, KEYS, epsilon, norm=norm, steps=40, restarts=1, bounds=None)
    torch.testing.assert_close(found, exact)


def test_the_attack_stays_among_valid_pixels():
    x, weight, labels = linear_problem(0, 1)
    at = ForwardPass(lambda batch: batch.values @ weight, DenseExamples(x.sigmoid()))
    found = attacked_margins(at, labels, KEYS, 5, norm=math.inf, steps=10, restarts=2)
    torch.testing.assert_close(found, torch.where(labels > 0, weight.clamp(max=0).sum(), -weight.clamp(min=0).sum()))


def test_a_masked_gradient_is_noticed_but_a_confident_model_is_not():
    x, weight, _ = linear_problem(0, 2)
    labels = (x.round() @ weight).argmax(-1)
    assert (
        vanished(ForwardPass(lambda batch: batch.values.round() @ weight, DenseExamples(x)), labels).float().mean()
        > 0.9
    )
    assert not vanished(ForwardPass(lambda batch: 4 * batch.values @ weight, DenseExamples(x)), labels).any()


def test_the_two_sample_distance_is_the_unbiased_estimate():
    real, generated = linear_problem(0, 1)[0][0], linear_problem(1, 1)[0][0, :15] + 0.5
    median = torch.tensor(euclidean_distances(real, squared=True)).median().item()

    def mean(a, b):
        kernel = sum(rbf_kernel(a, b, gamma=factor / median) for factor in (1, 4, 16)) / 3
        return (kernel.sum() - len(a)) / (len(a) * (len(a) - 1)) if a is b else kernel.mean()

    expected = mean(real, real) + mean(generated, generated) - 2 * mean(real, generated)
    assert discrepancy_terms(real, generated).mean().item() == pytest.approx(expected, abs=1e-6)
