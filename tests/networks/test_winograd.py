import pytest
import torch
import torch.nn.functional as F

from proteinreg.networks import winograd
from proteinreg.networks.image_networks import image_network
from proteinreg.regularizers.examples import DenseExamples


def derivatives(convolve, maps, weight, bias):
    """The output, its gradient in the input, and the gradients of a penalty on both."""
    output = convolve(maps, weight, bias)
    (gradient,) = torch.autograd.grad(output.square().sum(), maps, create_graph=True)
    return output, gradient, *torch.autograd.grad(gradient.square().sum() + output.sum(), [weight, bias])


@pytest.mark.parametrize("side", range(1, 10))
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-12), (torch.float32, 1e-4)])
def test_it_gives_a_convolution_and_its_second_derivatives(side, dtype, tolerance):
    generator = torch.Generator().manual_seed(side)
    shapes = (3, 5, side, side), (4, 5, 3, 3), (4,)
    tensors = [torch.randn(shape, generator=generator, dtype=dtype, requires_grad=True) for shape in shapes]
    expected = derivatives(lambda *arguments: F.conv2d(*arguments, padding=1), *tensors)
    for ours, theirs in zip(derivatives(winograd.convolve, *tensors), expected, strict=True):
        assert (ours - theirs).abs().max() <= tolerance * theirs.abs().max()


@pytest.mark.parametrize(("name", "layers"), [("mnist_cnn", 1), ("vgg11", 5), ("resnet18", 6)])
def test_a_network_scores_alike_on_either_kind_of_processor(name, layers, monkeypatch):
    sample = torch.rand(50, 3, 32, 32, generator=torch.Generator().manual_seed(0))
    network, convolve, calls, scores = image_network(name, 0.5, sample, 0), winograd.convolve, [], {}
    monkeypatch.setattr(winograd, "convolve", lambda *arguments: calls.append(1) or convolve(*arguments))
    for capability in ("AVX512", "AVX2"):
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda capability=capability: capability)
        scores[capability] = network(DenseExamples(sample[None]))
    assert len(calls) == layers
    torch.testing.assert_close(scores["AVX2"], scores["AVX512"], atol=1e-5, rtol=1e-4)
