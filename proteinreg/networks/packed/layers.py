"""One convolution over one sequence: weight layouts, one-hot look-ups, and sparse backward passes.

Activations are flat and channels-last, with a row for each position and zero rows at each end of a sequence. So the
window under a filter is contiguous, and a filter can be stored in the same layout. Output channels are a multiple of
LANES. Throughout this package, `upstream` is the gradient with respect to a step's output.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from proteinreg.runtime import vectors as v
from proteinreg.runtime.vectors import LANES

LETTERS = 20
TAPS = 5  # The width of a filter.
PAD = TAPS // 2
TILE = 4  # Rows that `toom_cook` computes together.
TRAIL = PAD + TILE - 1  # Zero rows after a sequence, for its last tile to read.
SLACK = PAD + TRAIL + 2  # Rows that an array needs beyond a sequence's own; whole vectors overrun short rows.
_CACHE_LINE_BYTES = 64
_MASK_BITS = 64  # Channels whose non-zero entries one integer can flag.
Array = np.ndarray


@njit
def whole_vectors(size: int) -> int:
    """Round `size` up to a multiple of LANES."""
    return math.ceil(size / LANES) * LANES


@njit
def aligned_empty(size: int, like: Array) -> Array:
    """Allocate an array that starts on a cache line, since a vector that straddles two loads half as fast."""
    room = np.empty(size + LANES, like.dtype)
    skip = (-np.int64(room.ctypes.data) % _CACHE_LINE_BYTES) // room.itemsize
    return room[skip : skip + size]


@njit
def aligned_zeros(size: int, like: Array) -> Array:
    array = aligned_empty(size, like)
    clear(array, 0, size)
    return array


@njit
def clear(array: Array, start: int, size: int) -> None:
    """Zero `size` entries from `start`, in a loop that LLVM turns into memset."""
    stretch = array[start : start + size]
    for i in range(len(stretch)):
        stretch[i] = 0


@njit
def as_panels(weight: Array, inputs: int, outputs: int) -> Array:
    """Lay a torch weight out as (outputs / LANES, TAPS, inputs, LANES), so that a panel stays in the L1 cache."""
    panels = aligned_zeros(outputs * TAPS * inputs, weight)
    for out, channel, tap in np.ndindex(weight.shape):
        panels[((out // LANES * TAPS + tap) * inputs + channel) * LANES + out % LANES] = weight[out, channel, tap]
    return panels


@njit
def as_rows(weight: Array, inputs: int, outputs: int, row: int) -> Array:
    """Lay a torch weight out as a row for each output, which holds (TAPS, inputs) and then zeros."""
    rows = aligned_zeros(outputs * row, weight)
    for out, channel, tap in np.ndindex(weight.shape):
        rows[out * row + tap * inputs + channel] = weight[out, channel, tap]
    return rows


@njit
def from_rows(rows: Array, inputs: int, row: int, weight: Array) -> None:
    """Undo `as_rows`, writing into `weight`."""
    for out, channel, tap in np.ndindex(weight.shape):
        weight[out, channel, tap] = rows[out * row + tap * inputs + channel]


@njit
def look_up(letters: Array, length: int, inputs: int, panels: Array, bias: Array, out: Array) -> None:
    """Convolve one-hot input by a table look-up for each tap, then apply the ReLU.

    The panels have one more input than there are amino acids. It is all zero, and stands for other letters.
    """
    zero, outputs = v.zeros(out, LANES), len(bias)
    for first in range(0, outputs, LANES):
        for row in range(length):
            total = v.load(zero, bias, first)
            for tap in range(TAPS):
                at = first * TAPS * inputs + (tap * inputs + v.entry(letters, row + tap)) * LANES
                total = v.add(total, v.load(zero, panels, at))
            v.store(out, (row + PAD) * outputs + first, v.maximum(zero, total))
    clear_ends(out, length, outputs)


@njit
def clear_ends(array: Array, length: int, channels: int) -> None:
    """Zero the rows before and after a sequence of `length` rows."""
    clear(array, 0, PAD * channels)
    clear(array, (PAD + length) * channels, TRAIL * channels)


@njit(inline="always")
def _nonzero_channels(upstream: Array, start: int, count: int) -> int:
    zero, bits = v.zeros(upstream, LANES), 0
    for first in range(0, min(count, _MASK_BITS), LANES):
        bits |= v.nonzero_bits(v.load(zero, upstream, start + first)) << first
    return bits


@njit
def backward_to_inputs(
    upstream: Array, length: int, outputs: int, rows: Array, inputs: int, zero: Any, out: Array
) -> None:
    """Compute the gradient at a convolution's input, visiting only the non-zero entries of `upstream`.

    Maxima and ReLUs leave most of them zero. The width of the vector `zero` must divide a filter's row.
    """
    row_size = len(rows) // outputs
    clear(out, 0, (length + 2 * PAD + 1) * inputs)
    for row in range(length):
        for group in range(0, outputs, _MASK_BITS):
            at = (row + PAD) * outputs + group
            nonzero = _nonzero_channels(upstream, at, outputs - group)
            if not nonzero:
                continue
            for first in range(0, row_size, v.width(zero)):
                total, bits = zero, nonzero
                while bits:
                    channel = v.lowest_bit(bits)
                    bits &= bits - 1
                    weights = v.load(zero, rows, (group + channel) * row_size + first)
                    total = v.multiply_add(v.splat(zero, v.entry(upstream, at + channel)), weights, total)
                v.store(out, row * inputs + first, v.add(total, v.load(zero, out, row * inputs + first)))


@njit
def backward_to_weights(
    upstream: Array, length: int, outputs: int, x: Array, inputs: int, zero: Any, rows: Array
) -> None:
    """Add this sequence's weight gradient to `rows`, visiting only the non-zero entries of `upstream`.

    They are first sorted by channel, so that a filter's sum stays in registers.
    """
    row_size = len(rows) // outputs
    counts, places = np.zeros(outputs, np.uint32), np.empty((outputs, length), np.uint32)
    for row in range(length):
        for group in range(0, outputs, _MASK_BITS):
            bits = _nonzero_channels(upstream, (row + PAD) * outputs + group, outputs - group)
            while bits:
                found = np.uint32(group + v.lowest_bit(bits))
                bits &= bits - 1
                places[found, counts[found]] = row
                counts[found] += 1
    for channel in range(outputs):
        for first in range(0, row_size, v.width(zero)):
            total = v.load(zero, rows, channel * row_size + first)
            for i in range(counts[channel]):
                place = np.int64(v.entry(places, channel * length + i))
                gradient = v.splat(zero, v.entry(upstream, (place + PAD) * outputs + channel))
                total = v.multiply_add(gradient, v.load(zero, x, place * inputs + first), total)
            v.store(rows, channel * row_size + first, total)


@njit
def backward_to_table(upstream: Array, length: int, outputs: int, letters: Array, table: Array) -> None:
    """Add the weight gradient for one-hot input to a table of shape (letters, TAPS, outputs)."""
    zero = v.zeros(upstream, LANES)
    for row in range(length):
        for first in range(0, outputs, LANES):
            gradient = v.load(zero, upstream, (row + PAD) * outputs + first)
            for tap in range(TAPS):
                to = (v.entry(letters, row + tap) * TAPS + tap) * outputs + first
                v.store(table, to, v.add(gradient, v.load(zero, table, to)))


@njit
def backward_to_bias(upstream: Array, length: int, bias: Array) -> None:
    """Add this sequence's bias gradient to `bias`."""
    zero, outputs = v.zeros(upstream, LANES), len(bias)
    for first in range(0, outputs, LANES):
        total = v.load(zero, bias, first)
        for row in range(PAD, length + PAD):
            total = v.add(total, v.load(zero, upstream, row * outputs + first))
        v.store(bias, first, total)
