"""Scoring windows of one protein. The convolutions run once, and each window takes its own maxima."""

import numpy as np

from proteinreg.networks.packed import activations, layers, toom_cook
from proteinreg.networks.packed.kernels import Layers
from proteinreg.networks.packed.layers import LETTERS, PAD, SLACK, Array, aligned_zeros
from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.runtime.vectors import LANES


@kernel
def prepare(weights: Layers, biases: Layers, read_out: Array) -> tuple[Array, Array, Array, Array]:
    """Lay a trained network out for `logits`: three filters, then the biases and the last weights as four rows."""
    channels = layers.whole_vectors(len(read_out))
    rows = np.zeros((4, channels), read_out.dtype)
    for channel in range(len(read_out)):
        rows[3, channel] = read_out[channel]
        for layer in range(3):
            rows[layer, channel] = biases[layer][channel]
    w2, w3 = toom_cook.filters(weights[1], channels, channels), toom_cook.filters(weights[2], channels, channels)
    return layers.as_panels(weights[0], LETTERS + 1, channels), w2, w3, rows


@kernel
def logits(letters: Array, spans: Array, w1: Array, w2: Array, w3: Array, rows: Array) -> Array:
    """Return the logit of each (start, end) row of `spans`, without the last layer's bias."""
    length, channels, pairs = len(letters), rows.shape[1], (len(letters) + 1) // 2
    padded_letters = np.full(length + SLACK, LETTERS)
    for i in range(length):
        padded_letters[PAD + i] = letters[i]
    first, second = aligned_zeros((length + SLACK) * channels, w1), aligned_zeros((length + SLACK) * channels, w1)
    layers.look_up(padded_letters, length, LETTERS + 1, w1, rows[0], first)
    toom_cook.convolve(first, length, channels, w2, rows[1], 0.0, second)
    activations.pool(second, pairs, channels, first, aligned_zeros((pairs + SLACK) * channels, w1))
    toom_cook.convolve(first, pairs, channels, w3, rows[2], 0.0, second)
    out, maxima, zero = np.zeros(len(spans), w1.dtype), aligned_zeros(channels, w1), v.zeros(w1, LANES)
    for i in range(len(spans)):
        for lane in range(0, channels, LANES):
            best = zero
            for row in range(spans[i, 0] // 2, min(pairs, (spans[i, 1] + 1) // 2)):
                value = v.load(zero, second, (row + PAD) * channels + lane)
                best = v.maximum(value, best)
            v.store(maxima, lane, best)
        for channel in range(channels):
            out[i] += maxima[channel] * rows[3, channel]
    return out
