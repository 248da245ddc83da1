"""Choosing the device."""

import re
from typing import TYPE_CHECKING

from proteinreg.errors import InputError

if TYPE_CHECKING:
    import torch

DEVICE_NAMES = r"auto|cpu|cuda(:(0|[1-9][0-9]?))?"


def resolve_device(name: str) -> "torch.device":
    """`auto` takes CUDA where there is one."""
    import torch  # Not at the top: every cluster job checks its config against DEVICE_NAMES.

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not re.fullmatch(DEVICE_NAMES, name):
        raise InputError(f"device should be auto, cpu, cuda or cuda:N, not {name!r}.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        cause = f"it sees {torch.cuda.device_count()} GPUs" if torch.version.cuda else "it was built without CUDA"
        raise InputError(
            f"device is {name}, but torch {torch.__version__} cannot use it: {cause}. Set device to cpu or auto."
        )
    if device.type == "cuda":
        # What torch allows its own convolutions by default; ours are matrix products.
        torch.backends.cuda.matmul.allow_tf32 = True
    return device
