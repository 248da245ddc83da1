"""The network's ReLUs and maxima over one sequence, in the layout that `layers` describes.

The forward pass records each choice: which ReLUs were active, and which row won each maximum. With those choices frozen
the network is linear, which gives both the backward pass and the second derivative.
"""

from numba import njit

from proteinreg.networks.packed.layers import PAD, Array, clear, clear_ends
from proteinreg.runtime import vectors as v
from proteinreg.runtime.vectors import LANES


@njit
def frozen_relu(values: Array, length: int, channels: int, active: Array) -> None:
    """Zero `values` wherever the recorded ReLU output `active` is zero."""
    zero = v.zeros(values, LANES)
    for at in range(PAD * channels, (PAD + length) * channels, LANES):
        v.store(values, at, v.if_greater(v.load(zero, active, at), zero, v.load(zero, values, at), zero))


@njit
def pool(values: Array, pairs: int, channels: int, out: Array, routes: Array) -> None:
    """Keep the larger of each pair of rows, and record in `routes` which it was.

    A route is positive for the first row, negative for the second, and zero if both values are zero. No value is
    negative, so an odd last row wins against the zero row after it.
    """
    zero = v.zeros(values, LANES)
    for pair in range(pairs):
        for first in range(0, channels, LANES):
            at, to = (2 * pair + PAD) * channels + first, (pair + PAD) * channels + first
            a, b = v.load(zero, values, at), v.load(zero, values, at + channels)
            v.store(out, to, v.maximum(b, a))
            v.store(routes, to, v.if_greater(b, a, v.subtract(zero, b), a))
    clear_ends(out, pairs, channels)


@njit
def frozen_pool(values: Array, pairs: int, channels: int, routes: Array, out: Array) -> None:
    """Pool `values` by the routes that `pool` recorded."""
    zero = v.zeros(values, LANES)
    for pair in range(pairs):
        for first in range(0, channels, LANES):
            at, to = (2 * pair + PAD) * channels + first, (pair + PAD) * channels + first
            route = v.load(zero, routes, to)
            second = v.if_greater(zero, route, v.load(zero, values, at + channels), zero)
            v.store(out, to, v.if_greater(route, zero, v.load(zero, values, at), second))
    clear_ends(out, pairs, channels)


@njit
def pool_backward(upstream: Array, pairs: int, channels: int, routes: Array, out: Array) -> None:
    """Send each gradient back to the row that won in `pool`."""
    zero = v.zeros(upstream, LANES)
    for pair in range(pairs):
        for first in range(0, channels, LANES):
            to, at = (2 * pair + PAD) * channels + first, (pair + PAD) * channels + first
            route, gradient = v.load(zero, routes, at), v.load(zero, upstream, at)
            v.store(out, to, v.if_greater(route, zero, gradient, zero))
            v.store(out, to + channels, v.if_greater(zero, route, gradient, zero))


@njit
def global_max(values: Array, length: int, out: Array, argmax: Array) -> None:
    """Write each channel's maximum after a ReLU, and the first row that reaches it, or -1 if none is positive."""
    zero, channels = v.zeros(values, LANES), len(out)
    for first in range(0, channels, LANES):
        best, where = zero, v.splat(zero, -1.0)
        for row in range(length):
            value = v.load(zero, values, (row + PAD) * channels + first)
            where = v.if_greater(value, best, v.splat(zero, float(row)), where)
            best = v.maximum(value, best)
        v.store(out, first, best)
        v.store(argmax, first, where)


@njit
def global_max_backward(upstream: Array, length: int, argmax: Array, out: Array) -> None:
    """Send each channel's gradient back to the row that won in `global_max`."""
    channels = len(argmax)
    clear(out, 0, (length + PAD) * channels)
    for channel in range(len(upstream)):
        if argmax[channel] >= 0:
            out[(int(argmax[channel]) + PAD) * channels + channel] = upstream[channel]
