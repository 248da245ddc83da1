"""Spreading proteins over threads. Each thread computes alone, so the number of threads changes no score."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from proteinreg.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 1024


class Workers:
    """A pool of `count` threads, which `workers` makes."""

    def __init__(self, pool: ThreadPoolExecutor, count: int) -> None:
        self._pool, self.count = pool, count

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Stream the results in order, reading only a few items ahead."""
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(self._pool.submit(function, item))
            if len(waiting) > 2 * self.count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def workers(threads: int | None) -> Iterator[Workers]:
    """Yield a pool of threads, in which the numerical libraries loaded so far start no threads of their own.

    Args:
        threads: By default, one for each core that the process may use.

    Raises:
        InputError: `threads` is out of range.
    """
    if threads is None:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= threads <= MOST_THREADS:
        raise InputError(f"threads must be from 1 to {MOST_THREADS}, not {threads}.")
    # A search of indexes never loads torch, which takes seconds.
    torch = sys.modules.get("torch")
    before, pool = torch and torch.get_num_threads(), ThreadPoolExecutor(threads, initializer=_prepare_thread)
    try:
        with threadpool_limits(1):
            if torch:
                torch.set_num_threads(1)
            yield Workers(pool, threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        if torch:
            torch.set_num_threads(before)


def progress_bar(label: str, residues: int | None, shown: bool) -> Any:
    """Make a tqdm bar that counts residues on standard error. In a log file it writes a line a minute."""
    interval = 0.2 if sys.stderr.isatty() else 60
    style = {"unit": " residues", "unit_scale": True, "smoothing": 0.02, "leave": False}
    return _Bar(desc=label, total=residues, disable=not shown, mininterval=interval, delay=interval, **style)


class _Bar(tqdm):
    def display(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().display(*arguments, **options)
        except BrokenPipeError:  # The reader has left, as after `2>&1 | head`, but files are still to be written.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
            return False


def _prepare_thread() -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
