"""The CPU kernels of `integer_esm2`: 16-bit matrix products, attention, normalization and GELU.

Both products keep a tile of TILE_ROWS by TILE_COLUMNS sums in twelve registers. Sizes must be multiples of the tile's.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel

TILE_ROWS = 6
TILE_COLUMNS = 32 if v.has_feature("avx512bw") else 16
# By Cauchy-Schwarz, the product of two vectors of this norm fits 32 bits, with room for their rounding.
LARGEST_NORM = 46_000
LARGEST_ENTRY = 32_767
# So many rows of inputs stay in the second-level cache while the weights pass by.
_ROWS_AT_ONCE = 12 * TILE_ROWS

# Sums may be reordered, which lets LLVM vectorize the plain loops below.
_vectorized = njit(fastmath=True, error_model="numpy")
_inlined = njit(fastmath=True, error_model="numpy", forceinline=True)
f32: Any = np.float32


@kernel
def linear(x: np.ndarray, weight: np.ndarray, scales: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """`x @ weight * scales + bias`, with each row of `x` rounded to 16-bit integers first.

    Args:
        x: float32, of shape (rows, inputs).
        weight: Pairs of 16-bit integers as int32, of shape (outputs / TILE_COLUMNS, inputs / 2, TILE_COLUMNS).
        scales, bias: float32, of shape (outputs,).
    """
    rows, outputs, pairs = len(x), len(bias), weight.shape[1]
    out = np.empty((rows, outputs), np.float32)
    rounded, steps = np.empty((_ROWS_AT_ONCE, 2 * pairs), np.int16), np.empty(_ROWS_AT_ONCE, np.float32)
    inputs, floats = rounded.reshape(-1).view(np.int32), v.zeros(out, TILE_COLUMNS)
    for first in range(0, rows, _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, rows - first)
        for row in range(count):
            steps[row] = _round_row(x[first + row], rounded[row])
        for column in range(0, outputs, TILE_COLUMNS):
            scale, offset = v.load(floats, scales, column), v.load(floats, bias, column)
            for row in range(0, count, TILE_ROWS):
                sums = _integer_tile(inputs, row * pairs, pairs, weight, column * pairs)
                for i in range(TILE_ROWS):
                    scaled = v.multiply_add(v.as_floats(sums[i]), scale, floats)
                    result = v.multiply_add(scaled, v.splat(floats, steps[row + i]), offset)
                    v.store(out, (first + row + i) * outputs + column, result)
    return out


@_vectorized
def _round_row(row: np.ndarray, out: np.ndarray) -> float:
    """Returns the value of one integer step."""
    squares, largest_bits = f32(1e-30), np.int32(0)
    for i in range(len(row)):
        squares += row[i] * row[i]
        # The bits of positive floats are in the floats' order, and LLVM vectorizes an integer maximum.
        largest_bits = max(largest_bits, f32(abs(row[i])).view(np.int32))
    largest = np.int32(largest_bits).view(np.float32)
    step = max(np.sqrt(squares) / f32(LARGEST_NORM), largest / f32(LARGEST_ENTRY))
    for i in range(len(row)):
        out[i] = np.int32(np.rint(row[i] / step))
    return step


@_inlined
def _integer_tile(left: np.ndarray, start: int, depth: int, right: np.ndarray, right_start: int) -> Any:
    a = b = c = d = e = f = v.zeros(right, TILE_COLUMNS)
    for k in range(depth):
        columns, at = v.load(a, right, right_start + k * TILE_COLUMNS), start + k
        a = v.multiply_add_pairs(v.splat(a, v.entry(left, at)), columns, a)
        b = v.multiply_add_pairs(v.splat(a, v.entry(left, at + depth)), columns, b)
        c = v.multiply_add_pairs(v.splat(a, v.entry(left, at + 2 * depth)), columns, c)
        d = v.multiply_add_pairs(v.splat(a, v.entry(left, at + 3 * depth)), columns, d)
        e = v.multiply_add_pairs(v.splat(a, v.entry(left, at + 4 * depth)), columns, e)
        f = v.multiply_add_pairs(v.splat(a, v.entry(left, at + 5 * depth)), columns, f)
    return a, b, c, d, e, f


@_inlined
def _float_product(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """`out = left @ right`, where `right` and `out` have TILE_COLUMNS columns."""
    depth = left.shape[1]
    for row in range(0, len(left), TILE_ROWS):
        a = b = c = d = e = f = v.zeros(right, TILE_COLUMNS)
        for k in range(depth):
            columns, at = v.load(a, right, k * TILE_COLUMNS), row * depth + k
            a = v.multiply_add(v.splat(a, v.entry(left, at)), columns, a)
            b = v.multiply_add(v.splat(a, v.entry(left, at + depth)), columns, b)
            c = v.multiply_add(v.splat(a, v.entry(left, at + 2 * depth)), columns, c)
            d = v.multiply_add(v.splat(a, v.entry(left, at + 3 * depth)), columns, d)
            e = v.multiply_add(v.splat(a, v.entry(left, at + 4 * depth)), columns, e)
            f = v.multiply_add(v.splat(a, v.entry(left, at + 5 * depth)), columns, f)
        for i, sums in enumerate((a, b, c, d, e, f)):
            v.store(out, (row + i) * TILE_COLUMNS, sums)


@kernel
def attention(query_key_value: np.ndarray, length: int, heads: int, cos: np.ndarray, sin: np.ndarray) -> np.ndarray:
    """Rotary self-attention among the first `length` rows. Queries lie across a register, so the softmax runs down.

    Args:
        query_key_value: Of shape (rows, 3 * width).
        cos, sin: Of the rotary angles, of shape (length or more, head size / 2).

    Returns:
        The heads side by side, of shape (rows, width).
    """
    rows, width = len(query_key_value), query_key_value.shape[1] // 3
    size = width // heads
    out = np.zeros((rows, width), np.float32)
    keys, values = np.zeros((rows, size), np.float32), np.zeros((size, rows), np.float32)
    query, queries = np.empty(size, np.float32), np.zeros((size, TILE_COLUMNS), np.float32)
    weights, mixed = np.empty((rows, TILE_COLUMNS), np.float32), np.empty((size, TILE_COLUMNS), np.float32)
    totals, scale = np.empty(TILE_COLUMNS, np.float32), f32(1 / math.sqrt(size))
    for head in range(0, width, size):
        for i in range(length):
            _rotate(query_key_value, i, width + head, cos, sin, keys[i])
            for j in range(size):
                values[j, i] = query_key_value[i, 2 * width + head + j]
        for first in range(0, length, TILE_COLUMNS):
            count = min(TILE_COLUMNS, length - first)
            for i in range(count):
                _rotate(query_key_value, first + i, head, cos, sin, query)
                for j in range(size):
                    queries[j, i] = query[j] * scale
            _float_product(keys, queries, weights)
            _exponentiate(weights.reshape(-1), length, totals)
            _float_product(values, weights, mixed)
            for i in range(count):
                share = f32(1) / totals[i]
                for j in range(size):
                    out[first + i, head + j] = mixed[j, i] * share
    return out


@_inlined
def _rotate(x: np.ndarray, row: int, start: int, cos: np.ndarray, sin: np.ndarray, out: np.ndarray) -> None:
    half, at = cos.shape[1], row * x.shape[1] + start
    for j in range(half):
        first, second = v.entry(x, at + j), v.entry(x, at + half + j)
        out[j] = first * cos[row, j] - second * sin[row, j]
        out[np.uint64(half + j)] = second * cos[row, j] + first * sin[row, j]


@_vectorized
def _exponentiate(scores: np.ndarray, length: int, totals: np.ndarray) -> None:
    """The softmax's numerators in place, for the first `length` rows of TILE_COLUMNS, and its denominators."""
    end, total = length * TILE_COLUMNS, v.zeros(scores, TILE_COLUMNS)
    largest = v.load(total, scores, 0)
    for at in range(0, end, TILE_COLUMNS):
        row = v.load(total, scores, at)
        largest = v.if_greater(row, largest, row, largest)
    for at in range(0, end, TILE_COLUMNS):
        v.store(scores, at, v.subtract(v.load(total, scores, at), largest))
    for at in range(end):
        scores[at] = _exp(scores[at])
    for at in range(0, end, TILE_COLUMNS):
        total = v.add(total, v.load(total, scores, at))
    v.store(totals, 0, total)


@_inlined
def _exp(x: float) -> float:
    """For x <= 0, within 1 part in 100,000: a power of 2 made from bits, times a polynomial in the remainder."""
    twos = max(x, f32(-60)) * f32(1 / math.log(2))
    whole = np.rint(twos)
    r = twos - whole
    rest = f32(1) + r * (f32(0.69312419) + r * (f32(0.24022649) + r * (f32(0.05590642) + r * f32(0.00966637))))
    return rest * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@kernel
def layer_norm(x: np.ndarray, weight: np.ndarray, bias: np.ndarray, epsilon: float) -> np.ndarray:
    """As torch's, over each row."""
    out = np.empty_like(x)
    for row in range(len(x)):
        _normalize_row(x[row], weight, bias, f32(epsilon), out[row])
    return out


@_vectorized
def _normalize_row(row: np.ndarray, weight: np.ndarray, bias: np.ndarray, epsilon: float, out: np.ndarray) -> None:
    total = squares = f32(0)
    for i in range(len(row)):
        total += row[i]
    mean = total / f32(len(row))
    for i in range(len(row)):
        squares += (row[i] - mean) * (row[i] - mean)
    scale = f32(1) / np.sqrt(squares / f32(len(row)) + epsilon)
    for i in range(len(row)):
        out[i] = (row[i] - mean) * scale * weight[i] + bias[i]


@kernel
def gelu(x: np.ndarray) -> np.ndarray:
    """In place, with the normal tail of Abramowitz and Stegun's 26.2.16, which is within 0.00001."""
    _gelu(x.reshape(-1))
    return x


@_vectorized
def _gelu(x: np.ndarray) -> None:
    for i in range(len(x)):
        size = abs(x[i])
        t = f32(1) / (f32(1) + f32(0.33267) * size)
        density = f32(1 / math.sqrt(2 * math.pi)) * _exp(f32(-0.5) * size * size)
        tail = density * t * (f32(0.4361836) + t * (f32(-0.1201676) + t * f32(0.9372980)))
        x[i] = max(x[i], f32(0)) - size * tail
