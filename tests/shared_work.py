"""Work that the processes of one test run do once between them."""

import os
import shutil
from pathlib import Path

from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

# conftest.py sets this variable to a folder that lasts as long as the run.
FOLDER = "PROTEINREG_TESTS_FOLDER"


def made_once(name, make):
    """Call `make` with a new path, unless another process has, and give that path."""
    path = Path(os.environ[FOLDER], name)
    with FileLock(f"{path}.lock"):
        if not Path(f"{path}.made").exists():
            shutil.rmtree(path, ignore_errors=True)
            make(path)
            Path(f"{path}.made").touch()
    return path


def compile_each_kernel_once():
    """Make a process wait for a kernel that another is compiling. It then finds the kernel in numba's cache."""
    folder, compile_kernel = Path(os.environ[FOLDER]), Dispatcher.compile

    def compile_in_turn(self, signature):
        if not self.py_func.__module__.startswith("proteinreg."):
            return compile_kernel(self, signature)
        # Taking numba's own lock first keeps two threads from each holding the lock that the other wants.
        with global_compiler_lock, FileLock(folder / f"{self.py_func.__qualname__}.lock", is_singleton=True):
            return compile_kernel(self, signature)

    Dispatcher.compile = compile_in_turn
