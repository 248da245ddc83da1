import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from proteinreg.regularizers import lower_bounds
from proteinreg.regularizers.examples import DenseExamples, ForwardPass


def problem(seed):
    """Two runs of five examples, with three copies or directions each, and four outputs."""
    torch.manual_seed(seed)
    model = torch.nn.Sequential(torch.nn.Linear(6, 8), torch.nn.Tanh(), torch.nn.Linear(8, 4)).double()
    x, others = torch.randn(2, 5, 6).double(), torch.randn(2, 5, 3, 6).double()
    return model, x, others, ForwardPass(lambda batch: model(batch.values), DenseExamples(x))


def assert_same_with_gradients(found, expected, model):
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value.sum(), model[0].weight) for value in (found, expected)))


@given(st.integers(0, 1000))
def test_the_deformation_penalty_is_equation_14(seed):
    model, x, copies, at = problem(seed)
    expected = (model(copies) - model(x)[:, :, None]).square().amax((1, 2)).sum(1)
    assert_same_with_gradients(lower_bounds.transformation_penalty(at, copies), expected, model)


@given(st.integers(0, 1000))
def test_the_tangent_penalty_is_equation_15(seed):
    model, x, tangents, at = problem(seed)
    _, slopes = torch.autograd.functional.jvp(model, x[:, :, None].expand_as(tangents), tangents, create_graph=True)
    expected = slopes.square().sum(2).amax(1).sum(1)
    assert_same_with_gradients(lower_bounds.tangent_penalty(at, tangents), expected, model)


@pytest.mark.parametrize("at_once", [1, 15])
def test_how_many_outputs_share_a_pass_changes_nothing(monkeypatch, at_once):
    def penalties():
        _, _, tangents, at = problem(0)
        found = lower_bounds.gradient_penalty(at), lower_bounds.tangent_penalty(at, tangents)
        return torch.stack([lower_bounds.adversarial_penalty(at, torch.tensor([0.1, 1.0]).double()), *found])

    together = penalties()
    monkeypatch.setattr(lower_bounds, "_MOST_EXAMPLES_AT_ONCE", at_once)
    torch.testing.assert_close(penalties(), together)
