"""The paper's image classifiers, without batch normalization. One fills a GPU, so a stack holds a single run."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.images.datasets import CLASSES
from proteinreg.images.settings import FIXED_MOMENTS
from proteinreg.networks.stacked import StackedNetwork
from proteinreg.regularizers.examples import Examples

Layers = Iterator[tuple[Tensor, Tensor | None]]
Moments = tuple[Sequence[float], Sequence[float]]  # each channel's mean, and each one's deviation
# On a CPU, torch 2.13 corrupts memory in the gradient of a strided 1 by 1 convolution over fewer channels than a vector
# holds. Skipping the pixels first gives the same result.
_FEW_CHANNELS = 16
# From so many images on, a CPU repays the copying of weights that `_convolved_as_product` needs.
_MANY_IMAGES = 32


class ImageNetwork(StackedNetwork):
    """A network on images. It standardizes the pixels itself, so that epsilon is in pixel units."""

    pixel_mean: Tensor
    pixel_deviation: Tensor
    in_bfloat16 = False

    def __init__(self, shapes: Sequence[tuple[int, ...]], moments: Moments, seed: int, *, unbiased: int = 0) -> None:
        super().__init__(shapes, [seed], unbiased=unbiased)
        mean, deviation = (torch.tensor(values).view(1, -1, 1, 1) for values in moments)
        self.register_buffer("pixel_mean", mean)
        self.register_buffer("pixel_deviation", deviation)

    def forward(self, x: Examples) -> Tensor:
        """Map pixels in [0, 1] to scores of shape (1, images, outputs)."""
        weights, biases = [weight[0] for weight in self.weights], [bias[0] for bias in self.biases]
        layers = zip(weights, [None] * (len(weights) - len(biases)) + biases, strict=True)
        return self.logits((x.values[0] - self.pixel_mean) / self.pixel_deviation, layers)[None]

    def logits(self, h: Tensor, layers: Layers) -> Tensor:
        """Score the standardized images `h`. `layers` yields each weight and bias in turn."""
        raise NotImplementedError

    def convolved(self, h: Tensor, layers: Layers, stride: int = 1) -> Tensor:
        """Convolve by the next layer. The first stays in float32, or a small perturbation would be rounded away."""
        weight, bias = next(layers)
        if self.in_bfloat16 and weight.shape != self.weights[0].shape[1:]:
            h, bias = h.bfloat16(), None if bias is None else bias.bfloat16()
            weight = weight.to(torch.bfloat16, memory_format=torch.channels_last)
        if h.is_cpu and len(h) >= _MANY_IMAGES and (*h.shape[2:], weight.shape[2], stride) == (2, 2, 3, 1):
            return _convolved_as_product(h, weight, bias)
        if weight.shape[2] == 1 and weight.shape[1] < _FEW_CHANNELS:
            h, stride = h[..., ::stride, ::stride], 1
        return F.conv2d(h.contiguous(memory_format=torch.channels_last), weight, bias, stride, weight.shape[2] // 2)

    def averaged(self, h: Tensor) -> Tensor:
        """Average each channel over the image, in full precision."""
        return h.mean((2, 3), dtype=self.pixel_mean.dtype)


class Vgg(ImageNetwork):
    """Stages of 3 by 3 convolutions, each followed by pooling, and then linear layers.

    Args:
        stages: The channels of each stage's convolutions.
        hidden: The widths of the hidden linear layers.
        moments: The mean and the deviation of each channel of the pixels.
        seed: Decides the first weights.
        averaging: Pool by the mean and have no biases, as the paper's MNIST network does.
    """

    def __init__(
        self, stages: list[list[int]], hidden: list[int], moments: Moments, seed: int, *, averaging: bool
    ) -> None:
        widths = [len(moments[0]), *(width for stage in stages for width in stage)]
        convolutions = [(outputs, inputs, 3, 3) for inputs, outputs in pairwise(widths)]
        linear = [(outputs, inputs) for inputs, outputs in pairwise([widths[-1], *hidden, CLASSES])]
        shapes = [*convolutions, *linear]
        super().__init__(shapes, moments, seed, unbiased=len(shapes) if averaging else 0)
        self.depths, self.averaging = [len(stage) for stage in stages], averaging
        generator = torch.Generator().manual_seed(seed + 1)
        with torch.no_grad():
            for weight in self.weights[: len(convolutions)]:
                weight.normal_(0, math.sqrt(2 / (9 * weight.shape[1])), generator=generator)
            for bias in self.biases[: len(convolutions)]:
                bias.zero_()

    def logits(self, h: Tensor, layers: Layers) -> Tensor:
        for depth in self.depths:
            for _ in range(depth - 1):
                h = self.convolved(h, layers).relu_()
            h = self.convolved(h, layers)
            if min(h.shape[2:]) == 1:
                h = h.relu()
            else:  # A ReLU gives the same after a maximum as before it, with a quarter of the work.
                h = F.avg_pool2d(h.relu_(), 2) if self.averaging else F.max_pool2d(h, 2).relu_()
        h = F.linear(self.averaged(h), *next(layers))
        for layer in layers:
            h = F.linear(h.relu(), *layer)
        return h


class ResNet18(ImageNetwork):
    """Eight residual blocks. The first has `width` channels, which double whenever the image is halved.

    As in the authors' code, only the last, linear layer has a bias.
    """

    STRIDES = (1, 1, 2, 1, 2, 1, 2, 1)

    def __init__(self, width: int, moments: Moments, seed: int) -> None:
        shapes: list[tuple[int, ...]] = [(width, len(moments[0]), 3, 3)]
        for stride in self.STRIDES:
            inputs, width = width, width * stride
            shapes += [(width, inputs, 3, 3), (width, width, 3, 3)]
            if stride > 1:
                shapes.append((width, inputs, 1, 1))
        super().__init__([*shapes, (CLASSES, width)], moments, seed, unbiased=len(shapes))

    def logits(self, h: Tensor, layers: Layers) -> Tensor:
        h = self.convolved(h, layers).relu_()
        for stride in self.STRIDES:
            inner = self.convolved(self.convolved(h, layers, stride).relu_(), layers)
            shortcut = self.convolved(h, layers, stride) if stride > 1 else h
            h = (inner + shortcut).relu_()
        return F.linear(self.averaged(h), *next(layers))


def _convolved_as_product(h: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Convolve images of 2 by 2 pixels. Five of a filter's nine taps fall on padding, and one product skips them."""
    taps = weight.permute(0, 2, 3, 1)
    matrix = torch.cat([taps[:, 1 - row : 3 - row, 1 - column : 3 - column] for row in (0, 1) for column in (0, 1)])
    pixels = F.linear(h.permute(0, 2, 3, 1).flatten(1), matrix.flatten(1), None if bias is None else bias.repeat(4))
    return pixels.view(len(h), 2, 2, -1).permute(0, 3, 1, 2)


def image_network(name: str, width: float, dataset: str, seed: int) -> ImageNetwork:
    """Build a classifier of a dataset's images by name. `width` scales every layer."""
    base, moments = max(1, round(64 * width)), FIXED_MOMENTS[dataset]
    if name == "resnet18":
        return ResNet18(base, moments, seed)
    if name == "mnist_cnn":
        return Vgg([[base], [2 * base], [4 * base], [8 * base]], [], moments, seed, averaging=True)
    stages = [[base], [2 * base], [4 * base] * 2, [8 * base] * 2, [8 * base] * 2]
    return Vgg(stages, [8 * base] * 2, moments, seed, averaging=False)
