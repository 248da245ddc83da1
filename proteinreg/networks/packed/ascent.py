"""The l2 ascent of `regularizers.ascent` for one run of the protein network, without torch's work between the steps."""

import numpy as np
from numba import njit

from proteinreg.networks.packed import kernels
from proteinreg.networks.packed.kernels import Layers
from proteinreg.networks.packed.layers import LETTERS, Array
from proteinreg.runtime.compiled import kernel

NOT_ONE_HOT = np.empty(0, np.int64)
_GROUP = 20  # Sequences that take all their steps together, so that their activations stay in cache.


def ascend(
    values: Array,
    gradient: Array,
    upstream: Array,
    starts: Array,
    weights: Layers,
    biases: Layers,
    radius: float,
    length: float,
    steps: int,
    delta: Array,
) -> None:
    """Raise sum(upstream * features) by steps of `length`, and add the perturbation to `delta`, which starts at zero.

    `gradient` holds the direction of the first step, and is overwritten.
    """
    moved = np.empty_like(values)
    for first in range(0, len(upstream), _GROUP):
        group = starts[first : first + _GROUP + 1]
        for step in range(steps):
            if step:
                _, tape = kernels.forward(moved, NOT_ONE_HOT, group, weights, biases)
                kernels.input_gradient(upstream[first : first + _GROUP], group, weights, tape, gradient)
            _step(values, gradient, group, radius, length, delta, moved)


@kernel
def _step(
    values: Array, gradient: Array, starts: Array, radius: float, length: float, delta: Array, moved: Array
) -> None:
    """Move each sequence's `delta` along its gradient, pull it back into the ball, and write values + delta."""
    tiny, zero, one = np.finfo(values.dtype).tiny, values.dtype.type(0), values.dtype.type(1)
    for i in range(len(starts) - 1):
        entries = slice(starts[i] * LETTERS, starts[i + 1] * LETTERS)
        x, change, out = values.reshape(-1)[entries], delta.reshape(-1)[entries], moved.reshape(-1)[entries]
        norm = kernels.euclidean_norms(gradient, starts[i : i + 2])[0]
        _add_multiple(change, gradient.reshape(-1)[entries], length / norm if norm > tiny else zero)
        norm = kernels.euclidean_norms(delta, starts[i : i + 2])[0]
        shrink = min(radius / norm, one) if norm > tiny else zero
        for j in range(len(change)):
            change[j] *= shrink
            out[j] = x[j] + change[j]


@njit(fastmath={"contract"})
def _add_multiple(total: Array, direction: Array, factor: float) -> None:
    """Add with one rounding, as torch's addcmul does."""
    for j in range(len(total)):
        total[j] += direction[j] * factor
