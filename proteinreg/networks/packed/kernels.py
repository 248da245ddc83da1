"""The three convolutions of one run, fused a sequence at a time so that activations stay in cache.

Sequence i is rows starts[i] to starts[i + 1] of `values`. `letters` is the same input as indices if it is one-hot,
and is empty otherwise.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from proteinreg.networks.packed import activations, layers, toom_cook
from proteinreg.networks.packed.layers import LETTERS, PAD, SLACK, TAPS, TRAIL, Array, aligned_empty, aligned_zeros
from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.runtime.vectors import LANES

_FIRST_ROW = 112  # TAPS * LETTERS, rounded up to whole vectors
_ROW_CHUNK = TAPS * LANES  # Divides every later filter row, and fits the registers.
Layers = tuple[Array, Array, Array]


class Tape(NamedTuple):
    """What a forward pass keeps for the derivatives: the inputs of layers 2 and 3, and the winners of its maxima."""

    first: Array
    pooled: Array
    routes: Array
    argmax: Array


@njit
def _padded_channels(weights: Layers) -> int:
    return layers.whole_vectors(len(weights[0]))


@njit
def _empty_tape(starts: Array, channels: int, like: Array) -> Tape:
    count, rows = len(starts) - 1, starts[-1] - starts[0]
    half = (rows // 2 + count * TAPS + SLACK) * channels
    first = aligned_empty((rows + count * 2 * PAD + SLACK) * channels, like)
    return Tape(first, aligned_empty(half, like), aligned_empty(half, like), aligned_empty(count * channels, like))


@njit
def _sequence_tape(tape: Tape, starts: Array, i: int, channels: int) -> Tape:
    """Return views of the tape that start at sequence i."""
    rows = starts[i] - starts[0]
    half = (rows // 2 + i * TAPS) * channels
    argmax = tape.argmax[i * channels : (i + 1) * channels]
    return Tape(tape.first[(rows + i * 2 * PAD) * channels :], tape.pooled[half:], tape.routes[half:], argmax)


@njit
def _scratch(starts: Array, channels: int, like: Array) -> Array:
    return aligned_zeros(((starts[1:] - starts[:-1]).max() + SLACK) * channels, like)


@njit
def _copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@njit
def _copy_padded(flat: Array, start: int, length: int, size: int, blank: float, out: Array) -> None:
    """Copy a sequence's rows of `size` entries, with blank rows around them."""
    _copy(flat[start * size : (start + length) * size], out[PAD * size :])
    out[: PAD * size] = blank
    out[(PAD + length) * size : (PAD + length + TRAIL) * size] = blank


@kernel
def forward(values: Array, letters: Array, starts: Array, weights: Layers, biases: Layers) -> tuple[Array, Tape]:
    """Return the features, of shape (sequences, channels), and the tape that the derivatives need."""
    channels, flat = _padded_channels(weights), values.reshape(-1)
    if len(letters):
        inputs = LETTERS + 1
        w1 = layers.as_panels(weights[0], inputs, channels)
    else:
        inputs = LETTERS
        w1 = toom_cook.filters(weights[0], inputs, channels)
    w2, w3 = toom_cook.filters(weights[1], channels, channels), toom_cook.filters(weights[2], channels, channels)
    b = np.zeros((3, channels), values.dtype)
    for layer in range(3):
        _copy(biases[layer], b[layer])
    tape, features = _empty_tape(starts, channels, flat), np.empty((len(starts) - 1, channels), values.dtype)
    x, padded_letters, z = (
        _scratch(starts, LETTERS, flat),
        _scratch(starts, 1, letters),
        _scratch(starts, channels, flat),
    )
    for i in range(len(starts) - 1):
        length, part = starts[i + 1] - starts[i], _sequence_tape(tape, starts, i, channels)
        pairs = (length + 1) // 2
        if len(letters):
            _copy_padded(letters, starts[i], length, 1, LETTERS, padded_letters)
            layers.look_up(padded_letters, length, inputs, w1, b[0], part.first)
        else:
            _copy_padded(flat, starts[i], length, LETTERS, 0, x)
            toom_cook.convolve(x, length, inputs, w1, b[0], 0.0, part.first)
        toom_cook.convolve(part.first, length, channels, w2, b[1], 0.0, z)
        activations.pool(z, pairs, channels, part.pooled, part.routes)
        toom_cook.convolve(part.pooled, pairs, channels, w3, b[2], 0.0, z)
        activations.global_max(z, pairs, features[i], part.argmax)
    return features[:, : len(weights[0])].copy(), tape


@kernel
def frozen_forward(direction: Array, starts: Array, weights: Layers, tape: Tape) -> tuple[Array, Tape]:
    """Compute the features' derivative along `direction`: the network without biases, with the choices of `tape`."""
    channels, flat = _padded_channels(weights), direction.reshape(-1)
    w1, w2 = toom_cook.filters(weights[0], LETTERS, channels), toom_cook.filters(weights[1], channels, channels)
    window = TAPS * channels
    w3, no_bias = layers.as_rows(weights[2], channels, channels, window), aligned_zeros(channels, flat)
    tangent, features = _empty_tape(starts, channels, flat), np.zeros((len(starts) - 1, len(weights[0])), flat.dtype)
    x, z = _scratch(starts, LETTERS, flat), _scratch(starts, channels, flat)
    for i in range(len(starts) - 1):
        length = starts[i + 1] - starts[i]
        part, out = _sequence_tape(tape, starts, i, channels), _sequence_tape(tangent, starts, i, channels)
        _copy_padded(flat, starts[i], length, LETTERS, 0, x)
        toom_cook.convolve(x, length, LETTERS, w1, no_bias, -np.inf, out.first)
        activations.frozen_relu(out.first, length, channels, part.first)
        toom_cook.convolve(out.first, length, channels, w2, no_bias, -np.inf, z)
        activations.frozen_pool(z, (length + 1) // 2, channels, part.routes, out.pooled)
        for channel in range(features.shape[1]):
            if part.argmax[channel] >= 0:
                under = out.pooled[int(part.argmax[channel]) * channels :]
                features[i, channel] = _dot(w3[channel * window : (channel + 1) * window], under)
    return features, tangent


@njit
def _backward_to_layers(upstream: Array, length: int, part: Tape, w2: Array, w3: Array, out: Layers) -> None:
    """Write the gradient at each convolution's output, given that at one sequence's features."""
    channels, pairs, zero = len(part.argmax), (length + 1) // 2, v.zeros(upstream, _ROW_CHUNK)
    activations.global_max_backward(upstream, pairs, part.argmax, out[2])
    layers.backward_to_inputs(out[2], pairs, channels, w3, channels, zero, out[0])
    activations.pool_backward(out[0], pairs, channels, part.routes, out[1])
    layers.backward_to_inputs(out[1], length, channels, w2, channels, zero, out[0])
    activations.frozen_relu(out[0], length, channels, part.first)


@njit
def _backward_setup(starts: Array, weights: Layers, like: Array) -> tuple[int, Array, Array, Layers]:
    n = _padded_channels(weights)
    w2, w3 = layers.as_rows(weights[1], n, n, TAPS * n), layers.as_rows(weights[2], n, n, TAPS * n)
    return n, w2, w3, (_scratch(starts, n, like), _scratch(starts, n, like), _scratch(starts, n, like))


@kernel
def input_gradient(upstream: Array, starts: Array, weights: Layers, tape: Tape, out: Array) -> None:
    """Write the gradient of sum(upstream * features) into these sequences' rows of `out`."""
    flat = out.reshape(-1)
    channels, w2, w3, at = _backward_setup(starts, weights, flat)
    w1, x = layers.as_rows(weights[0], LETTERS, channels, _FIRST_ROW), _scratch(starts, LETTERS, flat)
    for i in range(len(starts) - 1):
        length = starts[i + 1] - starts[i]
        _backward_to_layers(upstream[i], length, _sequence_tape(tape, starts, i, channels), w2, w3, at)
        layers.backward_to_inputs(at[0], length, channels, w1, LETTERS, v.zeros(x, _FIRST_ROW), x)
        _copy(x[PAD * LETTERS : (PAD + length) * LETTERS], flat[starts[i] * LETTERS :])


@kernel
def weight_gradients(
    upstream: Array,
    values: Array,
    letters: Array,
    starts: Array,
    weights: Layers,
    tape: Tape,
    inputs: Tape,
    out_weights: Layers,
    out_biases: Layers,
) -> None:
    """Write the parameters' gradient of sum(upstream * features), with the choices of `tape`.

    The first layer's input is `values`, and the later layers' are in `inputs`. That is `tape` itself for a first
    derivative, and the tape of `frozen_forward` for a second.
    """
    flat = values.reshape(-1)
    channels, w2, w3, at = _backward_setup(starts, weights, flat)
    x, padded_letters, zero = _scratch(starts, LETTERS, flat), _scratch(starts, 1, letters), v.zeros(flat, _ROW_CHUNK)
    g1, table = aligned_zeros(channels * _FIRST_ROW, flat), aligned_zeros((LETTERS + 1) * TAPS * channels, flat)
    g2, g3, b = aligned_zeros(len(w2), flat), aligned_zeros(len(w3), flat), np.zeros((3, channels), flat.dtype)
    for i in range(len(starts) - 1):
        length, fed = starts[i + 1] - starts[i], _sequence_tape(inputs, starts, i, channels)
        _backward_to_layers(upstream[i], length, _sequence_tape(tape, starts, i, channels), w2, w3, at)
        if len(letters):
            _copy_padded(letters, starts[i], length, 1, LETTERS, padded_letters)
            layers.backward_to_table(at[0], length, channels, padded_letters, table)
        else:
            _copy_padded(flat, starts[i], length, LETTERS, 0, x)
            layers.backward_to_weights(at[0], length, channels, x, LETTERS, v.zeros(x, _FIRST_ROW), g1)
        layers.backward_to_weights(at[1], length, channels, fed.first, channels, zero, g2)
        layers.backward_to_weights(at[2], (length + 1) // 2, channels, fed.pooled, channels, zero, g3)
        for layer in range(3):
            layers.backward_to_bias(at[layer], (length + 1) // 2 if layer == 2 else length, b[layer])
    for out, letter, tap in np.ndindex(out_weights[0].shape):
        g1[out * _FIRST_ROW + tap * LETTERS + letter] += table[(letter * TAPS + tap) * channels + out]
    layers.from_rows(g1, LETTERS, _FIRST_ROW, out_weights[0])
    layers.from_rows(g2, channels, TAPS * channels, out_weights[1])
    layers.from_rows(g3, channels, TAPS * channels, out_weights[2])
    for layer in range(3):
        _copy(b[layer, : len(out_biases[layer])], out_biases[layer])


@njit(fastmath={"reassoc", "contract"})
def _dot(a: Array, b: Array) -> float:
    total = a.dtype.type(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def euclidean_norms(values: Array, starts: Array) -> Array:
    """Return the l2 norm of each sequence."""
    flat, size, norms = values.reshape(-1), values.shape[1], np.empty(len(starts) - 1, values.dtype)
    for i in range(len(norms)):
        sequence = flat[starts[i] * size : starts[i + 1] * size]
        norms[i] = np.sqrt(_dot(sequence, sequence))
    return norms
