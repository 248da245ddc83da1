"""The protein network's convolutions as matrix products.

A run's sequences lie in one long row with blank gaps, so that a layer is one batched matrix product for the whole
stack. A grouped convolution would do the same, but its second derivative loops over the runs.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.networks.dense.examples import RowExamples
from proteinreg.networks.packed.layers import PAD, TAPS

_TILE = 8


def dense_features(x: RowExamples, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> Tensor:
    """Apply the three convolutions and the maximum over positions. The result is (runs, examples, channels).

    Activations outside a sequence are zero at every layer, so neither gaps nor neighbours change a score.
    A convolution pads nothing, so each moves the row PAD places to the left.
    """
    rows = x.rows
    floor = torch.where(rows.inside, 0, -torch.inf).to(x.values.dtype)
    h = _convolved(x.values, weights[0], biases[0], floor[:, PAD:]).relu()
    h = _convolved(h, weights[1], biases[1], floor[:, 2 * PAD :])
    h = _pooled(h).relu()
    h = _convolved(h, weights[2], biases[2], floor[:, 4 * PAD :: 2])
    with torch.no_grad():
        places = rows.places[..., ::2] // 2 - 2 * PAD
        argmax = h.take_along_dim(places.flatten(1)[..., None], 1).unflatten(1, places.shape[1:]).argmax(2)
    return h.gather(1, places.gather(2, argmax)).relu()


def _pooled(h: Tensor) -> Tensor:
    """Keep the larger of each pair of rows. Seen as a channels-last image one pixel high, `h` needs no copy."""
    image = h[:, None].permute(0, 3, 1, 2)
    return F.max_pool2d(image, (1, 2)).permute(0, 2, 3, 1)[:, 0]


def _convolved(h: Tensor, weight: Tensor, bias: Tensor, floor: Tensor) -> Tensor:
    """Convolve without padding, _TILE output rows at a time, and add `floor`, which is -inf in the gaps."""
    runs, outputs, inputs, _ = weight.shape
    tiles = h.flatten(1).unfold(1, (_TILE + TAPS - 1) * inputs, _TILE * inputs)
    # Row r of a tile sees the filter moved r places along.
    moved = F.pad(weight, (_TILE - 1, _TILE - 1)).unfold(3, _TILE + TAPS - 1, 1).flip(3)
    banded = moved.permute(0, 4, 2, 3, 1).reshape(runs, -1, _TILE * outputs)
    offset = floor[:, : tiles.shape[1] * _TILE] + bias[:, None]
    return torch.baddbmm(offset.view(runs, -1, _TILE * outputs), tiles, banded).view(runs, -1, outputs)
