"""Holding a process to the threads it was given, and setting it up for numerical work."""

import ctypes
import platform
import sys

from threadpoolctl import threadpool_limits

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def prepare_process(threads: int = 1) -> None:
    """Limit the threads of the libraries that are loaded so far, and tune torch and the allocator."""
    threadpool_limits(threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
        # A fitted network's gradients shrink into the denormal range, where arithmetic is many times slower.
        torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default, each step's arrays go back to the system, and are page-faulted in again at the next.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
