import doctest
import json
import math

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from support import FIXTURES
from torch import nn

from proteinreg import regularizers as reg

REFERENCE = json.loads((FIXTURES / "reference/penalties.json").read_text())
ASCENT = {"epsilon": REFERENCE["epsilon"], "steps": REFERENCE["steps"]}
PENALTIES = {
    "adversarial_penalty": lambda model, x, y: reg.adversarial_penalty(model, x, **ASCENT),
    "gradient_penalty": lambda model, x, y: reg.gradient_penalty(model, x),
    "loss_gradient_penalty_l2": reg.loss_gradient_penalty,
    "loss_gradient_penalty_l1": lambda model, x, y: reg.loss_gradient_penalty(model, x, y, norm=1),
    "pgd_l2_loss": lambda model, x, y: F.cross_entropy(model(reg.pgd_examples(model, x, y, **ASCENT)), y),
}


def reference_problem(device):
    model = nn.Sequential(nn.Conv2d(2, 3, 3, padding=1), nn.ReLU(), nn.AvgPool2d(2), nn.Flatten(), nn.Linear(12, 3))
    names = ["conv_weight", "conv_bias", "linear_weight", "linear_bias"]
    for parameter, name in zip(model.parameters(), names, strict=True):
        parameter.data = torch.tensor(REFERENCE[name], dtype=torch.float64, device=device)
    x = torch.tensor(REFERENCE["x"], dtype=torch.float64, device=device)
    return model, x, torch.tensor(REFERENCE["y"], device=device)


def linear_problem():
    torch.manual_seed(0)
    return nn.Linear(6, 1).double(), torch.randn(4, 6).double(), torch.tensor([0, 1, 1, 0])


@pytest.mark.parametrize("name", PENALTIES)
def test_matches_the_authors_code(name, device):
    model, x, y = reference_problem(device)
    value = PENALTIES[name](model, x, y)
    assert all(parameter.grad is None for parameter in model.parameters())
    value.backward()
    expected = REFERENCE["expected"][name]
    assert value.item() == pytest.approx(expected["value"], abs=1e-6)
    assert model[0].weight.grad.norm().item() == pytest.approx(expected["conv_weight_grad_norm"], abs=1e-6)


@pytest.mark.parametrize(("norm", "dual"), [(2, 2), (math.inf, 1)])
def test_lower_bounds_are_tight_for_a_masked_linear_model(norm, dual):
    model, x, _ = linear_problem()
    mask = torch.tensor([1, 1, 0, 1, 0, 1])
    size = (model.weight * mask).norm(dual).item()
    assert reg.gradient_penalty(model, x, norm=norm, mask=mask).item() == pytest.approx(size**2)
    penalty = reg.adversarial_penalty(model, x, epsilon=0.3, norm=norm, mask=mask)
    assert penalty.item() == pytest.approx((0.3 * size) ** 2)


@pytest.mark.parametrize("squeeze", [False, True])
def test_one_output_uses_the_logistic_loss(squeeze):
    linear, x, y = linear_problem()
    model = nn.Sequential(linear, nn.Flatten(0)) if squeeze else linear
    slopes = linear(x)[:, 0].sigmoid() - y
    expected = slopes.square().mean() * linear.weight.square().sum()
    torch.testing.assert_close(reg.loss_gradient_penalty(model, x, y), expected)
    away = (1 - 2 * y)[:, None] * F.normalize(linear.weight)
    torch.testing.assert_close(reg.pgd_examples(model, x, y, epsilon=0.5), x + 0.5 * away)


def test_pgd_moves_examples_that_are_fitted_far_beyond_float32():
    model = nn.Linear(2, 1, bias=False)
    model.weight.data = torch.tensor([[60.0, 0.0]])
    moved = reg.pgd_examples(model, torch.tensor([[1.0, 0.0]]), torch.tensor([1]), epsilon=0.5)
    torch.testing.assert_close(moved, torch.tensor([[0.5, 0.0]]))


@pytest.mark.parametrize("reduction", ["none", "mean"])
def test_a_custom_loss_may_be_reduced_or_not(reduction):
    model, x, y = reference_problem("cpu")
    value = reg.loss_gradient_penalty(model, x, y, loss=nn.CrossEntropyLoss(reduction=reduction))
    torch.testing.assert_close(value, reg.loss_gradient_penalty(model, x, y))


@given(epsilon=st.floats(0, 5), norm=st.sampled_from([2, math.inf]), steps=st.integers(1, 7), seed=st.integers(0, 99))
def test_pgd_stays_in_the_ball_and_the_mask(epsilon, norm, steps, seed):
    model, x, y = reference_problem("cpu")
    torch.manual_seed(seed)
    mask = torch.rand(x.shape) < 0.6
    delta = reg.pgd_examples(model, x, y, epsilon=epsilon, norm=norm, steps=steps, mask=mask) - x
    assert (delta.flatten(1).norm(norm, dim=1) <= epsilon + 1e-9).all()
    assert not delta[~mask].any()


@pytest.mark.parametrize("name", PENALTIES)
def test_a_zero_gradient_gives_no_nan(name):
    model, x, y = reference_problem("cpu")
    model[0].bias.data.fill_(-100)
    value = PENALTIES[name](model, x, y)
    value.backward()
    assert value.isfinite()
    assert model[0].weight.grad.isfinite().all()


@given(inputs=st.integers(1, 9), outputs=st.integers(1, 20), tau=st.floats(0.01, 3))
def test_projection_clips_singular_values_and_spares_biases(inputs, outputs, tau):
    torch.manual_seed(0)
    layer = nn.Conv1d(inputs, outputs, 2)
    layer.weight.data.normal_()
    left, singular, right = torch.linalg.svd(layer.weight.detach().flatten(1), full_matrices=False)
    bias = layer.bias.clone()
    reg.project_spectral_norms(layer, tau)
    torch.testing.assert_close(layer.weight.flatten(1), left * singular.clamp(max=tau) @ right)
    assert torch.equal(layer.bias, bias)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"epsilon": -1}, "epsilon"), ({"norm": 3}, "norm"), ({"steps": 0}, "steps"), ({"mask": torch.ones(5)}, "mask")],
)
def test_bad_arguments_are_named(options, cause):
    model, x, _ = linear_problem()
    with pytest.raises(ValueError, match=cause):
        reg.adversarial_penalty(model, x, **{"epsilon": 1} | options)


def test_the_examples_in_docstrings_run():
    from proteinreg.regularizers import functional

    failed, tried = doctest.testmod(functional)
    assert tried > 10
    assert not failed
