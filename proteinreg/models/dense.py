"""The protein network's convolutions on padded sequences, in torch's own operations: the back end for GPUs.

A run's sequences lie end to end in one long row, so that a layer is one batched matrix product for the whole stack.
A grouped convolution would do the same, but its second derivative loops over the runs.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.models.packed.layers import PAD, TAPS
from proteinreg.regularizers.examples import DenseExamples

_TILE = 8
# Blank rows before each sequence. A layer uses up PAD of them, and the last one works at half resolution.
_LEAD = 4 * PAD
_TRAIL = 4 * (_TILE + TAPS)


def dense_features(x: DenseExamples, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> Tensor:
    """For values (runs, examples, length, letters) that are zero outside the mask: (runs, examples, channels).

    Activations outside a sequence are zero at every layer, so padding changes no score.
    """
    assert x.mask is not None
    examples, length = x.values.shape[1:3]
    stride = _LEAD + length + length % 2
    padding = (0, 0, _LEAD, length % 2, 0, -(-_TRAIL // stride))
    h = F.pad(x.values, padding).flatten(1, 2)
    floor = torch.where(F.pad(x.mask, padding), 0, -torch.inf).to(h.dtype).flatten(1, 2)
    h = _convolved(h, weights[0], biases[0], floor[:, PAD:]).relu()
    h = _convolved(h, weights[1], biases[1], floor[:, 2 * PAD :])
    h = F.max_pool2d(h[:, None].permute(0, 3, 1, 2), (1, 2)).permute(0, 2, 3, 1)[:, 0].relu()
    h = _convolved(h, weights[2], biases[2], floor[:, 4 * PAD :: 2])
    return h[:, : examples * stride // 2].unflatten(1, (examples, -1)).max(2).values.relu()


def _convolved(h: Tensor, weight: Tensor, bias: Tensor, floor: Tensor) -> Tensor:
    """A convolution without padding, plus `floor`, _TILE output rows at a time."""
    runs, outputs, inputs, _ = weight.shape
    tiles = h.flatten(1).unfold(1, (_TILE + TAPS - 1) * inputs, _TILE * inputs)
    taps = weight.permute(0, 3, 2, 1)
    banded = torch.stack([F.pad(taps, (0, 0, 0, 0, row, _TILE - 1 - row)) for row in range(_TILE)], 3)
    offset = floor[:, : tiles.shape[1] * _TILE] + bias[:, None]
    product = torch.baddbmm(offset.view(runs, -1, _TILE * outputs), tiles, banded.view(runs, -1, _TILE * outputs))
    return product.view(runs, -1, outputs)
