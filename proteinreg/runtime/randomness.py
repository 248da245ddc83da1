"""Random numbers as a hash of a key and a counter.

A generator's draws depend on what was drawn before, and so on the rest of the stack, the padding and the device.
These depend on nothing but their arguments.
"""

import torch
from torch import Tensor

# SplitMix64's constants, as signed integers.
_STEP, _MIX_1, _MIX_2 = -7046029254386353131, -4658895280553007687, -7723592293110705685
_MANTISSA = 24


def derive(keys: Tensor, counters: Tensor | int) -> Tensor:
    """Derive a 64-bit key from each key and counter, broadcast together. Keys must look random: they are added."""
    mixed = (keys + counters + 1) * _STEP
    for shift, multiplier in ((30, _MIX_1), (27, _MIX_2)):
        mixed = mixed.bitwise_xor_(_shifted(mixed, shift)).mul_(multiplier)
    return mixed.bitwise_xor_(_shifted(mixed, 31))


def hashed_uniform(keys: Tensor, counters: Tensor) -> Tensor:
    """Draw a number in [0, 1) for each key and counter."""
    return _shifted(derive(keys, counters), 64 - _MANTISSA).to(torch.float32).mul_(2.0**-_MANTISSA)


def _shifted(bits: Tensor, by: int) -> Tensor:
    """Shift right and fill with zeros. torch's own shift copies the sign bit."""
    return (bits >> by).bitwise_and_((1 << (64 - by)) - 1)
