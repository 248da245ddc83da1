"""Choosing the device, and holding a process to the threads it was given."""

import ctypes
import platform

import torch
from threadpoolctl import threadpool_limits

from proteinreg.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def resolve_device(name: str) -> torch.device:
    """`auto` takes CUDA where there is one."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        cause = f"it sees {torch.cuda.device_count()} GPUs" if torch.version.cuda else "it was built without CUDA"
        raise InputError(f"device is {name}, but torch {torch.__version__} cannot use it: {cause}. Set device to cpu or auto.")
    return device


def prepare_process(threads: int = 1) -> None:
    torch.set_num_threads(threads)
    threadpool_limits(threads)
    # A fitted network's gradients shrink into the denormal range, where arithmetic is many times slower.
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default, each step's arrays go back to the system, and are page-faulted in again at the next.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
