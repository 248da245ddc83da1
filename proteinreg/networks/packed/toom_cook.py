"""Convolution by Toom-Cook's F(4, 5): four outputs of a five-tap filter from 8 multiplications instead of 20.

Filter and input are evaluated as polynomials at 0, 1, -1, 2, -2, 1/2, -1/2 and infinity, multiplied point by point,
and interpolated back. The layout is that of `layers`.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from proteinreg.networks.packed.layers import (
    PAD,
    TAPS,
    TILE,
    Array,
    aligned_empty,
    aligned_zeros,
    as_panels,
    clear_ends,
    whole_vectors,
)
from proteinreg.runtime import vectors as v
from proteinreg.runtime.vectors import LANES

_POINTS = TILE + TAPS - 1
_BLOCK = 6  # Tiles multiplied together: with AVX2, their sums fill 12 of the 16 registers.
_FINITE_POINTS = np.array([0, 1, -1, 2, -2, 1 / 2, -1 / 2])
_LAGRANGE_SCALES = np.array([1, -2 / 9, -2 / 9, 1 / 90, 1 / 90, 32 / 45, 32 / 45])
_FILTER_TRANSFORM = np.vstack([_LAGRANGE_SCALES[:, None] * np.vander(_FINITE_POINTS, TAPS, True), np.eye(TAPS)[-1]])


@njit
def filters(weight: Array, inputs: int, outputs: int) -> Array:
    """Evaluate a torch weight at the eight points, laid out as (outputs / LANES, points, inputs, LANES)."""
    panels, size = as_panels(weight, inputs, outputs), inputs * LANES
    out, zero = aligned_empty(outputs * _POINTS * inputs, panels), v.zeros(panels, LANES)
    for panel, point, channel in np.ndindex(outputs // LANES, _POINTS, inputs):
        total = zero
        for tap in range(TAPS):
            taps = v.load(zero, panels, (panel * TAPS + tap) * size + channel * LANES)
            total = _plus(total, _FILTER_TRANSFORM[point, tap], taps)
        v.store(out, (panel * _POINTS + point) * size + channel * LANES, total)
    return out


@njit
def convolve(x: Array, length: int, inputs: int, transformed: Array, bias: Array, floor: float, out: Array) -> None:
    """Write max(floor, convolution of x) into `out`, with zero rows around it. A floor of 0 is a ReLU."""
    zero, outputs, stride = v.zeros(x, LANES), len(bias), whole_vectors(inputs)
    evaluated, products = aligned_zeros(_POINTS * _BLOCK * stride, x), aligned_empty(_POINTS * _BLOCK * LANES, x)
    for row in range(0, length, _BLOCK * TILE):
        tiles = min(_BLOCK, math.ceil((length - row) / TILE))
        for tile in range(tiles):
            for first in range(0, inputs, LANES):
                at = (row + tile * TILE) * inputs + first
                _evaluate(x, at, inputs, evaluated, tile * stride + first, _BLOCK * stride)
        for first in range(0, outputs, LANES):
            for point in range(_POINTS):
                panel = (first * _POINTS + point * LANES) * inputs
                _multiply(evaluated, point * _BLOCK * stride, stride, transformed, panel, inputs, products, point)
            for tile in range(tiles):
                to = (row + tile * TILE + PAD) * outputs + first
                _interpolate(products, tile, v.load(zero, bias, first), v.splat(zero, floor), out, to, outputs)
    clear_ends(out, length, outputs)


@njit
def _plus(base: Any, factor: Any, vector: Any) -> Any:
    return v.multiply_add(v.splat(vector, factor), vector, base)


@njit(forceinline=True)
def _evaluate(x: Array, at: int, step: int, out: Array, to: int, gap: int) -> None:
    """Transform eight input rows. The numbers are the coefficients of the points' Lagrange polynomials.

    A point and its negative share the sums over even rows and over odd rows.
    """
    zero = v.zeros(x, LANES)
    d0, d2 = v.load(zero, x, at), v.load(zero, x, at + 2 * step)
    d4, d6 = v.load(zero, x, at + 4 * step), v.load(zero, x, at + 6 * step)
    v.store(out, to, _plus(v.subtract(d0, d6), 5.25, v.subtract(d4, d2)))
    even = _plus(v.add(d2, d6), -4.25, d4), _plus(_plus(d6, 0.25, d2), -1.25, d4), _plus(_plus(d6, 4, d2), -5, d4)
    d1, d3 = v.load(zero, x, at + step), v.load(zero, x, at + 3 * step)
    d5, d7 = v.load(zero, x, at + 5 * step), v.load(zero, x, at + 7 * step)
    v.store(out, to + 7 * gap, _plus(v.subtract(d7, d1), 5.25, v.subtract(d3, d5)))
    _store_pair(even[0], 1, _plus(v.add(d1, d5), -4.25, d3), out, to + gap, gap)
    _store_pair(even[1], 2, _plus(_plus(d5, 0.25, d1), -1.25, d3), out, to + 3 * gap, gap)
    _store_pair(even[2], 0.5, _plus(_plus(d5, 4, d1), -5, d3), out, to + 5 * gap, gap)


@njit(forceinline=True)
def _store_pair(even: Any, point: float, odd: Any, out: Array, to: int, gap: int) -> None:
    v.store(out, to, _plus(even, point, odd))
    v.store(out, to + gap, _plus(even, -point, odd))


@njit(forceinline=True)
def _multiply(x: Array, at: int, stride: int, weights: Array, panel: int, inputs: int, out: Array, point: int) -> None:
    """At one point, multiply _BLOCK tiles by a panel of filters. Each sum is a variable, to stay in a register."""
    zero = s0 = s1 = s2 = s3 = s4 = s5 = v.zeros(x, LANES)
    for i in range(inputs):
        w = v.load(zero, weights, panel + i * LANES)
        s0 = _plus(s0, v.entry(x, at + i), w)
        s1 = _plus(s1, v.entry(x, at + i + stride), w)
        s2 = _plus(s2, v.entry(x, at + i + 2 * stride), w)
        s3 = _plus(s3, v.entry(x, at + i + 3 * stride), w)
        s4 = _plus(s4, v.entry(x, at + i + 4 * stride), w)
        s5 = _plus(s5, v.entry(x, at + i + 5 * stride), w)
    for tile, total in enumerate((s0, s1, s2, s3, s4, s5)):
        v.store(out, (tile * _POINTS + point) * LANES, total)


@njit(forceinline=True)
def _interpolate(products: Array, tile: int, bias: Any, floor: Any, out: Array, to: int, step: int) -> None:
    """Output row k of a tile is the sum of each point's product times that point to the power k."""
    at = tile * _POINTS * LANES
    even_1, odd_1 = _sum_and_difference(products, at + LANES)
    even_2, odd_2 = _sum_and_difference(products, at + 3 * LANES)
    even_half, odd_half = _sum_and_difference(products, at + 5 * LANES)
    even, odd = v.add(bias, even_1), v.add(bias, odd_1)
    rows = (
        v.add(v.add(v.add(even, even_2), even_half), v.load(bias, products, at)),
        _plus(_plus(odd, 2, odd_2), 0.5, odd_half),
        _plus(_plus(even, 4, even_2), 0.25, even_half),
        v.add(_plus(_plus(odd, 8, odd_2), 0.125, odd_half), v.load(bias, products, at + 7 * LANES)),
    )
    for i, row in enumerate(rows):
        v.store(out, to + i * step, v.maximum(floor, row))


@njit(forceinline=True)
def _sum_and_difference(products: Array, at: int) -> tuple[Any, Any]:
    zero = v.zeros(products, LANES)
    a, b = v.load(zero, products, at), v.load(zero, products, at + LANES)
    return v.add(a, b), v.subtract(a, b)
