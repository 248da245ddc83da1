"""The library on the layers that users' models are made of."""

import copy

import pytest
import torch
from torch import nn

from proteinreg.regularizers import (
    adversarial_penalty,
    gradient_penalty,
    loss_gradient_penalty,
    pgd_examples,
    project_spectral_norms,
)

LABELS = torch.tensor([0, 1, 1, 0, 1])
PENALTIES = {
    "adversarial": lambda model, x, **options: adversarial_penalty(model, x, epsilon=0.1, **options),
    "gradient": gradient_penalty,
    "loss_gradient": lambda model, x, **options: loss_gradient_penalty(model, x, LABELS, **options),
}
each_penalty = pytest.mark.parametrize("penalty", PENALTIES.values(), ids=PENALTIES)


class Pooled(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer, self.out = layer, nn.Linear(4, 2)

    def forward(self, x):
        hidden = self.layer(x)
        return self.out((hidden[0] if isinstance(hidden, tuple) else hidden).mean(1))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@each_penalty
@pytest.mark.parametrize("kind", ["transformer", "LSTM", "GRU", "RNN"])
def test_attention_and_recurrent_layers_give_the_gradients_of_double_precision(penalty, kind):
    if kind == "transformer":
        model = Pooled(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True))
    else:
        model = Pooled(getattr(nn, kind)(4, 4, num_layers=2, dropout=0.5, batch_first=True))
    exact, x = copy.deepcopy(model).double(), torch.randn(5, 6, 4)
    penalty(model, x).backward()
    penalty(exact, x.double()).backward()
    weight, exact_weight = next(model.parameters()), next(exact.parameters())
    assert weight.grad.abs().max() > 0
    torch.testing.assert_close(weight.grad.double(), exact_weight.grad, rtol=1e-2, atol=1e-6)
    assert torch.backends.mkldnn.enabled


@each_penalty
@pytest.mark.parametrize("hidden_in_a_function", [False, True])
def test_a_model_in_training_mode_is_measured_as_it_will_be_used_and_left_alone(penalty, hidden_in_a_function):
    model = nn.Sequential(nn.Linear(3, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.5), nn.Linear(8, 2))
    model[0].eval()
    evaluated, x = copy.deepcopy(model).eval(), torch.randn(5, 3)
    value = penalty((lambda batch: model(batch)) if hidden_in_a_function else model, x)
    expected = penalty(evaluated, x)
    torch.testing.assert_close(value, expected)
    torch.testing.assert_close(model.state_dict(), evaluated.state_dict())
    assert [layer.training for layer in model] == [False, True, True, True, True]
    model(10 * x)  # The caller's own forward pass moves the statistics before the backward pass.
    value.backward()
    expected.backward()
    torch.testing.assert_close(model[1].weight.grad, evaluated[1].weight.grad)


def test_batch_normalization_without_running_statistics_is_warned_about():
    with pytest.warns(UserWarning, match="track_running_stats"):
        gradient_penalty(nn.BatchNorm1d(3, track_running_stats=False), torch.randn(5, 3))


@each_penalty
def test_perturbing_an_embedding_equals_perturbing_its_output(penalty):
    model, tokens = nn.Sequential(nn.Embedding(7, 4), nn.Tanh(), Pooled(nn.Tanh())), torch.randint(7, (5, 6))
    value = penalty(model, tokens, layer="0", mask=tokens > 0)
    torch.testing.assert_close(value, penalty(model[1:], model[0](tokens), mask=(tokens > 0)[..., None]))
    value.backward()
    assert model[0].weight.grad.abs().max() > 0


def test_pgd_on_an_embedding_gives_its_perturbed_output():
    model, tokens = nn.Sequential(nn.Embedding(7, 4), Pooled(nn.Tanh())), torch.randint(7, (5, 6))
    moved = pgd_examples(model, tokens, LABELS, epsilon=0.3, layer=model[0])
    torch.testing.assert_close(moved, pgd_examples(model[1], model[0](tokens), LABELS, epsilon=0.3))
    model[1](moved).sum().backward()
    assert model[0].weight.grad.abs().max() > 0
    with pytest.raises(ValueError, match="name the embedding as `layer`"):
        gradient_penalty(model, tokens)
    with pytest.raises(ValueError, match="no layer named 'embed'"):
        gradient_penalty(model, tokens, layer="embed")
    with pytest.raises(ValueError, match="call layer once, not 0 times"):
        gradient_penalty(model, tokens, layer=nn.Tanh())


def test_excluded_layers_keep_their_weights():
    model = nn.Sequential(nn.Embedding(7, 4), nn.Linear(4, 4), nn.Sequential(nn.Linear(4, 4)))
    before = copy.deepcopy(model)
    project_spectral_norms(model, 0.01, exclude=[model[0], "2"])
    unchanged = [torch.equal(new, old) for new, old in zip(model.parameters(), before.parameters(), strict=True)]
    assert unchanged == [True, False, True, True, True]
    with pytest.raises(ValueError, match="no layer named '3'"):
        project_spectral_norms(model, 1, exclude=["3"])
