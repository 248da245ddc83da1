"""One convolution over one sequence: weight layouts, one-hot look-ups, and sparse backward passes.

Activations are flat and channels-last, and a sequence has zero rows at each end. So the window under a filter
is one contiguous stretch, and a filter is a row of the same layout. Output channels are a multiple of LANES.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from proteinreg.runtime import vectors as v
from proteinreg.runtime.vectors import LANES

TAPS = 5
PAD = TAPS // 2
TILE = 4  # Rows that `toom_cook` computes together.
TRAIL = PAD + TILE - 1  # Zero rows after a sequence, for its last tile to read.
SLACK = PAD + TRAIL + 2  # Rows that an array needs beyond a sequence's own; whole vectors overrun short rows.
_CACHE_LINE_BYTES = 64
_MASK_BITS = 64  # Channels whose non-zero entries one integer can flag.
Array = np.ndarray


@njit
def whole_vectors(size: int) -> int:
    """`size`, rounded up to a multiple of LANES."""
    return math.ceil(size / LANES) * LANES


@njit
def aligned_empty(size: int, like: Array) -> Array:
    """An array of the type of `like` that starts on a cache line. A vector that straddles two takes twice as long."""
    room = np.empty(size + LANES, like.dtype)
    skip = (-np.int64(room.ctypes.data) % _CACHE_LINE_BYTES) // room.itemsize
    return room[skip : skip + size]


@njit
def aligned_zeros(size: int, like: Array) -> Array:
    """`aligned_empty`, filled with zeros."""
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
    """A torch weight as (outputs / LANES, TAPS, inputs, LANES), so that one panel stays in the nearest cache."""
    panels = aligned_zeros(outputs * TAPS * inputs, weight)
    for out, channel, tap in np.ndindex(weight.shape):
        panels[((out // LANES * TAPS + tap) * inputs + channel) * LANES + out % LANES] = weight[out, channel, tap]
    return panels


@njit
def as_rows(weight: Array, inputs: int, outputs: int, row: int) -> Array:
    """A torch weight as one row for each output: (TAPS, inputs), then zeros."""
    rows = aligned_zeros(outputs * row, weight)
    for out, channel, tap in np.ndindex(weight.shape):
        rows[out * row + tap * inputs + channel] = weight[out, channel, tap]
    return rows


@njit
def from_rows(rows: Array, inputs: int, row: int, weight: Array) -> None:
    """The inverse of `as_rows`, into `weight`."""
    for out, channel, tap in np.ndindex(weight.shape):
        weight[out, channel, tap] = rows[out * row + tap * inputs + channel]


@njit
def look_up(letters: Array, length: int, inputs: int, panels: Array, bias: Array, out: Array) -> None:
    """Convolution and ReLU for one-hot input: a table look-up for each tap. The panels' last input is all zero."""
    zero, outputs = v.zeros(out, LANES), len(bias)
    for first in range(0, outputs, LANES):
        for row in range(length):
            total = v.load(zero, bias, first)
            for tap in range(TAPS):
                at = first * TAPS * inputs + (tap * inputs + v.entry(letters, row + tap)) * LANES
                total = v.add(total, v.load(zero, panels, at))
            v.store(out, (row + PAD) * outputs + first, v.if_greater(zero, total, zero, total))
    clear_ends(out, length, outputs)


@njit
def clear_ends(array: Array, length: int, channels: int) -> None:
    """Zero the rows before and after a sequence of `length` rows."""
    clear(array, 0, PAD * channels)
    clear(array, (PAD + length) * channels, TRAIL * channels)


@njit(inline="always")
def _nonzero_channels(slopes: Array, start: int, count: int) -> int:
    zero, bits = v.zeros(slopes, LANES), 0
    for first in range(0, min(count, _MASK_BITS), LANES):
        bits |= v.nonzero_bits(v.load(zero, slopes, start + first)) << first
    return bits


@njit
def to_inputs(slopes: Array, length: int, outputs: int, rows: Array, inputs: int, zero: Any, out: Array) -> None:
    """From the gradient at a convolution's output to that at its input, visiting only the non-zero entries.

    Maxima and ReLUs leave most of them zero. The width of the vector `zero` must divide a filter's row.
    """
    row_size = len(rows) // outputs
    clear(out, 0, (length + 2 * PAD + 1) * inputs)
    for row in range(length):
        for group in range(0, outputs, _MASK_BITS):
            at = (row + PAD) * outputs + group
            nonzero = _nonzero_channels(slopes, at, outputs - group)
            if not nonzero:
                continue
            for first in range(0, row_size, v.width(zero)):
                total, bits = zero, nonzero
                while bits:
                    channel = v.lowest_bit(bits)
                    bits &= bits - 1
                    weights = v.load(zero, rows, (group + channel) * row_size + first)
                    total = v.multiply_add(v.splat(zero, v.entry(slopes, at + channel)), weights, total)
                v.store(out, row * inputs + first, v.add(total, v.load(zero, out, row * inputs + first)))


@njit
def to_weights(slopes: Array, length: int, outputs: int, x: Array, inputs: int, zero: Any, rows: Array) -> None:
    """Add this sequence's weight gradient to `rows`, visiting the same entries as `to_inputs`.

    They are first sorted by channel, so that a filter's sum stays in registers.
    """
    row_size = len(rows) // outputs
    counts, places = np.zeros(outputs, np.uint32), np.empty((outputs, length), np.uint32)
    for row in range(length):
        for group in range(0, outputs, _MASK_BITS):
            bits = _nonzero_channels(slopes, (row + PAD) * outputs + group, outputs - group)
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
                slope = v.splat(zero, v.entry(slopes, (place + PAD) * outputs + channel))
                total = v.multiply_add(slope, v.load(zero, x, place * inputs + first), total)
            v.store(rows, channel * row_size + first, total)


@njit
def to_table(slopes: Array, length: int, outputs: int, letters: Array, table: Array) -> None:
    """`to_weights` for one-hot input, into a table of shape (letters, TAPS, outputs)."""
    zero = v.zeros(slopes, LANES)
    for row in range(length):
        for first in range(0, outputs, LANES):
            slope = v.load(zero, slopes, (row + PAD) * outputs + first)
            for tap in range(TAPS):
                to = (v.entry(letters, row + tap) * TAPS + tap) * outputs + first
                v.store(table, to, v.add(slope, v.load(zero, table, to)))


@njit
def to_bias(slopes: Array, length: int, bias: Array) -> None:
    """Add this sequence's bias gradient to `bias`."""
    zero, outputs = v.zeros(slopes, LANES), len(bias)
    for first in range(0, outputs, LANES):
        total = v.load(zero, bias, first)
        for row in range(PAD, length + PAD):
            total = v.add(total, v.load(zero, slopes, row * outputs + first))
        v.store(bias, first, total)
