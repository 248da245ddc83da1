import numpy as np
import torch
import torch.nn.functional as F
from hypothesis import example, given
from hypothesis import strategies as st
from support import random_protein

from proteinreg.networks.encoding import as_letters, one_hot
from proteinreg.networks.packed.examples import PackedExamples
from proteinreg.networks.protein_cnn import PlainProteinCNN, ProteinCNN
from proteinreg.regularizers.ascent import ascend
from proteinreg.regularizers.examples import ForwardPass
from proteinreg.regularizers.losses import default_loss
from proteinreg.regularizers.robust import loss_gradient_penalty

CPU = torch.device("cpu")
LENGTHS = st.lists(st.integers(1, 9) | st.integers(1, 90), min_size=1, max_size=5)
CHANNELS = st.sampled_from([3, 16, 17, 32, 80])


def sequences(lengths, seed):
    """Two runs, with the lengths in opposite orders and one rare letter in each longer sequence."""
    rng = np.random.default_rng(seed)
    drawn = [[random_protein(rng, length) for length in order] for order in (lengths, lengths[::-1])]
    return [[s[:3] + "X" + s[4:] if len(s) > 5 else s for s in run] for run in drawn]


def encoded(runs, *, packed, dtype=torch.float64, device=CPU):
    return one_hot(as_letters(runs, device, packed=packed), dtype)


def by_residue(x, like_values):
    return like_values if isinstance(x, PackedExamples) else like_values[x.rows.inside[..., 0]]


def plain_model(network):
    """The definition: torch's own layers, on one sequence at a time."""

    def one(h, run):
        layers = [(weight[run], bias[run]) for weight, bias in zip(network.weights, network.biases, strict=True)]
        h = F.conv1d(F.conv1d(h.T, *layers[0], padding=2).relu(), *layers[1], padding=2).relu()
        h = F.conv1d(F.max_pool1d(h, 2, ceil_mode=True), *layers[2], padding=2).relu()
        return F.linear(h.max(1).values, *layers[3])

    def model(x):
        runs, count = x.packing.lengths.shape
        pieces = x.values.split(x.packing.lengths.ravel().tolist())
        return torch.stack([one(h, index // count) for index, h in enumerate(pieces)]).view(runs, count, 1)

    return model


def everything(network, x, perturbed, plain=False):
    """Scores, input gradients, weight gradients and second-order weight gradients."""
    at = ForwardPass(plain_model(network) if plain else network, x)
    keys = torch.arange(at.scores.numel(), device=x.values.device).view(at.scores.shape[:2])
    if perturbed:
        at = at.shifted(x.restrict(x.uniform(keys * 10_000) - 0.5))
    parameters = list(network.parameters())
    found = [at.scores, by_residue(x, at.input_gradient(at.scores.detach().cos()))]
    penalties = [loss_gradient_penalty(at, keys % 2, norm=norm) for norm in (1, 2)]
    for objective in (at.scores.sin(), *penalties):
        found += torch.autograd.grad(objective.sum(), parameters, retain_graph=True)
    return [tensor.detach().cpu() for tensor in found]


@given(lengths=LENGTHS, channels=CHANNELS, seed=st.integers(0, 999), perturbed=st.booleans())
@example(lengths=[1, 2, 3, 4, 5], channels=32, seed=0, perturbed=False)
@example(lengths=[399, 1, 400], channels=32, seed=0, perturbed=True)
def test_both_back_ends_equal_the_plain_model_to_second_order(lengths, channels, seed, perturbed, device):
    runs, network = sequences(lengths, seed), ProteinCNN(channels, [seed, seed + 1]).double()
    packed = everything(network, encoded(runs, packed=True), perturbed)
    plain = everything(network, encoded(runs, packed=True), perturbed, plain=True)
    dense = everything(network.to(device), encoded(runs, packed=False, device=device), perturbed)
    torch.testing.assert_close([packed, dense], [plain, plain], rtol=1e-8, atol=1e-11)


@given(lengths=LENGTHS, seed=st.integers(0, 999))
def test_the_plain_module_on_padded_sequences_gives_the_packed_scores(lengths, seed):
    x = encoded(sequences(lengths, seed)[:1], packed=True)
    padded = torch.nn.utils.rnn.pad_sequence(x.values.split(lengths), batch_first=True).mT
    expected = ProteinCNN(16, [seed]).double()(x)[0, :, 0]
    torch.testing.assert_close(PlainProteinCNN(16, seed).double()(F.pad(padded, (0, 3))), expected)


@given(lengths=LENGTHS, channels=CHANNELS, seed=st.integers(0, 999), steps=st.integers(1, 6))
@example(lengths=list(range(1, 46)), channels=32, seed=0, steps=5)
def test_the_packed_ascent_ends_where_the_general_one_does(lengths, channels, seed, steps):
    network = ProteinCNN(channels, [seed, seed + 1]).double()
    start = ForwardPass(network, encoded(sequences(lengths, seed), packed=True))
    labels = torch.arange(2 * len(lengths)).view(2, -1) % 2
    radius = torch.tensor([0.03, 2.0], dtype=torch.float64)
    packed, general = (
        ascend(start, lambda scores: default_loss(scores, labels), radius, steps=steps, monotone=monotone).x.values
        for monotone in (True, False)
    )
    torch.testing.assert_close(packed, general, rtol=1e-8, atol=1e-11)


def test_the_packed_ascent_leaves_a_sequence_without_a_gradient_where_it_is():
    start = ForwardPass(ProteinCNN(16, [0]).double(), encoded(sequences([30, 40], 0)[:1], packed=True))
    signs, radius = torch.tensor([[[0.0], [-1.0]]], dtype=torch.float64), torch.tensor([0.5], dtype=torch.float64)
    norms = start.x.norms(start.model.perturbation(start, signs, radius, 3 * radius, 1))
    torch.testing.assert_close(norms, torch.tensor([[0.0, 0.5]], dtype=torch.float64))


def test_single_precision_stays_close_to_the_exact_values():
    runs, network = sequences([37, 120, 64], 0), ProteinCNN(32, [0, 1])
    single = everything(network, encoded(runs, packed=True, dtype=torch.float32), False)
    exact = everything(network.double(), encoded(runs, packed=False), False)
    for found, expected in zip(single, exact, strict=True):
        assert (found - expected).norm() <= 1e-5 * expected.norm()


@given(lengths=LENGTHS, seed=st.integers(0, 999))
def test_a_packed_score_does_not_depend_on_its_batch(lengths, seed):
    (run, _), network = sequences(lengths, seed), ProteinCNN(32, [seed]).double()
    together = network(encoded([run], packed=True))
    alone = torch.cat([network(encoded([[sequence]], packed=True)) for sequence in run], 1)
    torch.testing.assert_close(together, alone, rtol=0, atol=1e-15)


def test_weights_start_as_torch_would_draw_them():
    network = ProteinCNN(32, [0])
    for weight, fan_in in zip(network.weights[:3], (100, 160, 160), strict=True):
        assert 0.99 < weight.abs().max() * fan_in**0.5 <= 1
