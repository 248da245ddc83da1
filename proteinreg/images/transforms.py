"""Random crops, flips and deformations. Images have shape (..., channels, height, width), and keys shape (...)."""

import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.images.settings import Deformations
from proteinreg.runtime.randomness import derive, hashed_uniform

_CROP_PADDING = 4
_FIELD, _SHIFT, _FLIP = range(3)
# The shift, the amplitude and the spacing are in pixels of an image as wide as MNIST's.
_MNIST_WIDTH = 28


def cropped_and_flipped(images: Tensor, keys: Tensor) -> Tensor:
    """Augment as is usual for CIFAR-10: mirror half of the images, and shift each by up to four pixels."""
    flipped = _draws(keys, _FLIP, 1)[..., None, None] < 0.5
    return _shifted(torch.where(flipped, images.flip(-1), images), keys, _CROP_PADDING)


def tangents(images: Tensor, keys: Tensor, settings: Deformations) -> Tensor:
    """Draw a tangent vector for each image: two smooth random fields times its x and y derivatives."""
    *_, height, width = images.shape
    points = round(_MNIST_WIDTH / settings.deformation_spacing) + 1
    noise = (_draws(keys, _FIELD, 2 * points**2).to(images.dtype) - 0.5) * 12**0.5
    fields = F.interpolate(noise.view(-1, 2, points, points), (height, width), mode="bicubic", align_corners=True)
    padded = F.pad(images, (1, 1, 1, 1))
    across, down = padded[..., 2:] - padded[..., :-2], (padded[..., 2:, :] - padded[..., :-2, :]).mT
    # Sobel's filter smooths each derivative along the other axis.
    across, down = ((d[..., :-2, :] + 2 * d[..., 1:-1, :] + d[..., 2:, :]) / 8 for d in (across, down))
    along_x, along_y = fields.view(*keys.shape, 2, 1, height, width).unbind(-4)
    return (along_x * across + along_y * down.mT) * (settings.deformation_amplitude * width / _MNIST_WIDTH)


def deformed(images: Tensor, keys: Tensor, settings: Deformations) -> Tensor:
    """Deform each image in the manner of Infinite MNIST: add a tangent vector, clip, and shift by up to a pixel."""
    moved = (images + tangents(images, keys, settings)).clamp_(0, 1)
    return _shifted(moved, keys, round(images.shape[-1] / _MNIST_WIDTH))


def copies(images: Tensor, keys: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Repeat each image `count` times along a new axis, and give each copy a key of its own."""
    many = derive(derive(keys, _FIELD)[..., None], torch.arange(count, device=keys.device))
    return images.unsqueeze(-4).expand(*many.shape, -1, -1, -1), many


def _shifted(images: Tensor, keys: Tensor, reach: int) -> Tensor:
    offsets = (_draws(keys, _SHIFT, 2) * (2 * reach + 1)).long()
    rows, columns = (
        offsets[..., axis, None, None] + torch.arange(size, device=keys.device)
        for axis, size in enumerate(images.shape[-2:])
    )
    return F.pad(images, (reach,) * 4).take_along_dim(rows[..., None], -2).take_along_dim(columns[..., None, :], -1)


def _draws(keys: Tensor, purpose: int, count: int) -> Tensor:
    return hashed_uniform(derive(keys, purpose)[..., None], torch.arange(count, device=keys.device))
