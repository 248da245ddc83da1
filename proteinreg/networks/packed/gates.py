"""The network's non-linear steps over one sequence, in the layout of `layers`.

Each forward step records its choice. With the choices frozen the network is linear, which gives both the backward
pass and the second derivative.
"""

from numba import njit

from proteinreg.networks.packed.layers import PAD, Array, clear, clear_ends
from proteinreg.runtime import vectors as v
from proteinreg.runtime.vectors import LANES


@njit
def gate(values: Array, length: int, channels: int, active: Array) -> None:
    """Zero `values` wherever the recorded ReLU output `active` is zero."""
    zero = v.zeros(values, LANES)
    for at in range(PAD * channels, (PAD + length) * channels, LANES):
        v.store(values, at, v.if_greater(v.load(zero, active, at), zero, v.load(zero, values, at), zero))


@njit
def pool(values: Array, pairs: int, channels: int, out: Array, routes: Array) -> None:
    """The larger of each pair of rows. A route is positive for the first, negative for the second, zero if both are.

    Values are not negative, so an odd last row wins against the zero row after it.
    """
    zero = v.zeros(values, LANES)
    for pair in range(pairs):
        for first in range(0, channels, LANES):
            at, to = (2 * pair + PAD) * channels + first, (pair + PAD) * channels + first
            a, b = v.load(zero, values, at), v.load(zero, values, at + channels)
            v.store(out, to, v.if_greater(b, a, b, a))
            v.store(routes, to, v.if_greater(b, a, v.subtract(zero, b), a))
    clear_ends(out, pairs, channels)


@njit
def pool_along(values: Array, pairs: int, channels: int, routes: Array, out: Array) -> None:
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
def unpool(slopes: Array, pairs: int, channels: int, routes: Array, out: Array) -> None:
    """The gradient of `pool`: send each slope back along its route."""
    zero = v.zeros(slopes, LANES)
    for pair in range(pairs):
        for first in range(0, channels, LANES):
            to, at = (2 * pair + PAD) * channels + first, (pair + PAD) * channels + first
            route, slope = v.load(zero, routes, at), v.load(zero, slopes, at)
            v.store(out, to, v.if_greater(route, zero, slope, zero))
            v.store(out, to + channels, v.if_greater(zero, route, slope, zero))


@njit
def peak(values: Array, length: int, out: Array, peaks: Array) -> None:
    """Each channel's maximum after a ReLU, and the first row that reaches it, or -1 if none is positive."""
    zero, channels = v.zeros(values, LANES), len(out)
    for first in range(0, channels, LANES):
        best, where = zero, v.splat(zero, -1.0)
        for row in range(length):
            value = v.load(zero, values, (row + PAD) * channels + first)
            where = v.if_greater(value, best, v.splat(zero, float(row)), where)
            best = v.if_greater(value, best, value, best)
        v.store(out, first, best)
        v.store(peaks, first, where)


@njit
def unpeak(slopes: Array, length: int, peaks: Array, out: Array) -> None:
    """The gradient of `peak`: put each channel's slope at the row of its maximum."""
    channels = len(peaks)
    clear(out, 0, (length + PAD) * channels)
    for channel in range(len(slopes)):
        if peaks[channel] >= 0:
            out[(int(peaks[channel]) + PAD) * channels + channel] = slopes[channel]
