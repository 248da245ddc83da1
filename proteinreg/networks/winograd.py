"""3 by 3 convolution of small feature maps by Winograd's method, with up to 4 times fewer multiplications.

Filter and tiles are evaluated as polynomials at a few points, multiplied point by point, and interpolated back. Each
step is a matrix product, so there are derivatives of every order.
"""

import math
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

_TAPS = 3
_LARGEST_TILE = 4
_FINITE_POINTS = [0, 1, -1, 2, -2]
# Past these limits, the transforms cost more than the products save.
_SIDES = range(2, 9)
_FEWEST_CHANNELS = 128
_FEWEST_IMAGES = 50


def pays(maps: Tensor, weight: Tensor) -> bool:
    """Whether this beats torch's convolution, whose weight gradient is slow on small maps with AVX2."""
    images, channels, height, width = maps.shape
    if not maps.is_cpu or maps.dtype != torch.float32 or torch.backends.cpu.get_cpu_capability() != "AVX2":
        return False
    is_small = height == width and height in _SIDES and weight.shape[2:] == (_TAPS, _TAPS)
    return is_small and channels >= _FEWEST_CHANNELS and images >= _FEWEST_IMAGES


def convolve(maps: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """What `conv2d` gives for square maps with a padding of 1, up to rounding."""
    images, inputs, side, _ = maps.shape
    outputs = len(weight)
    evaluate_tiles, evaluate_filter, interpolate = (maps.new_tensor(matrix) for matrix in _transforms(side))
    points = len(evaluate_filter)
    by_pixel = maps.permute(2, 3, 0, 1).reshape(side * side, images * inputs)
    tiles = _product(evaluate_tiles, by_pixel).view(points, -1, inputs)
    filters = _product(evaluate_filter, weight.reshape(-1, _TAPS * _TAPS).T).view(points, outputs, inputs)
    products = _product(tiles, filters.mT).view(-1, images * outputs)
    convolved = _product(interpolate, products).view(side, side, images, outputs).permute(2, 3, 0, 1)
    convolved = convolved.contiguous(memory_format=torch.channels_last)
    return convolved if bias is None else convolved + bias[:, None, None]


class _Product(torch.autograd.Function):
    """By numpy, whose matrix product is up to twice as fast as torch's on AMD's processors."""

    @staticmethod
    def forward(context: Any, left: Tensor, right: Tensor) -> Tensor:
        context.save_for_backward(left, right)
        with np.errstate(all="ignore"):  # A diverged run is reported by its trainer.
            return torch.from_numpy(left.detach().numpy() @ right.detach().numpy())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        left, right = context.saved_tensors
        needs_left, needs_right = context.needs_input_grad
        of_left = _product(gradient, right.mT) if needs_left else None
        if not needs_right:
            return of_left, None
        # Either way in the layout of `right`, so that no copy follows.
        return of_left, _product(left.mT, gradient) if right.is_contiguous() else _product(gradient.mT, left).mT


def _product(left: Tensor, right: Tensor) -> Tensor:
    product: Tensor = _Product.apply(left, right)
    return product


@cache
def _transforms(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrices from a map's pixels to its tiles' points, from a filter's taps to points, and back to pixels."""
    tile = min(side, _LARGEST_TILE)
    tiles, points = math.ceil(side / tile), tile + _TAPS - 1
    # Along one axis, first. The map is padded by a pixel on the left, and to whole tiles on the right.
    evaluate = np.zeros((points, tiles, tiles * tile + _TAPS - 1))
    interpolate = np.zeros((tiles * tile, points, tiles))
    for index in range(tiles):
        start = index * tile
        evaluate[:, index, start : start + points] = np.linalg.inv(_values_at(points, points)).T
        interpolate[start : start + tile, :, index] = _values_at(points, tile).T
    evaluate, interpolate = evaluate[..., 1 : side + 1], interpolate[:side]
    return (
        np.einsum("pty,qux->pqtuyx", evaluate, evaluate).reshape(-1, side * side),
        np.kron(_values_at(points, _TAPS), _values_at(points, _TAPS)),
        np.einsum("ypt,xqu->yxpqtu", interpolate, interpolate).reshape(side * side, -1),
    )


def _values_at(points: int, coefficients: int) -> np.ndarray:
    """The matrix from a polynomial's coefficients to its values, the last of which is at infinity."""
    finite = np.vander(_FINITE_POINTS[: points - 1], coefficients, increasing=True)
    return np.vstack([finite, np.eye(coefficients)[-1]])
