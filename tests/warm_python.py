"""Starting Python programs as forks of one interpreter that has already imported the large libraries.

A workflow on toy data spends nearly all of its time importing Snakemake, torch and pandas, once for each job. Here
the command, Snakemake and each job are still processes of their own, with their own exit status. The tests in
deployment/, and one in test_protein_workflow.py, start them in the ordinary way.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path

# None of these reads, on import, a variable that a test sets. huggingface_hub does.
MODULES = """Bio.Align Bio.AlignIO Bio.SeqIO jinja2 matplotlib.backends.backend_agg matplotlib.backends.backend_svg
matplotlib.figure numba pandas proteinreg.benchmark.config.loading pyhmmer pyopal requests scipy.cluster.hierarchy
scipy.stats sklearn.datasets sklearn.linear_model sklearn.metrics sklearn.svm snakemake.cli snakemake.notebook
snakemake.report torch torch.fx.experimental.symbolic_shapes tqdm typer"""
TIMEOUT = 600


class Process:
    """A running `python ARGUMENTS`. It leads a new process group, unless it is given one to join."""

    def __init__(self, arguments, *, cwd=".", streams=(0, 1, 2), group=0, address=None):
        request = [list(map(str, arguments)), str(Path(cwd).absolute()), dict(os.environ), group]
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT)
            connection.connect(address or _started(os.environ.get("LD_PRELOAD")))
            socket.send_fds(connection, [b" "], streams)
            connection.sendall(json.dumps(request).encode() + b"\n")
            self._replies = connection.makefile("rb", buffering=0)
        self.pid = int(self._replies.readline())

    def is_running(self):
        return not select.select([self._replies], [], [], 0)[0]

    def wait(self):
        with self._replies:
            return int(self._replies.readline())

    def kill(self):
        """Kill the process and the jobs that it has started."""
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)


def run(*arguments, cwd="."):
    """Do as `subprocess.run([sys.executable, *arguments], capture_output=True, text=True)` does."""
    with Path(os.devnull).open() as empty, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = Process(arguments, cwd=cwd, streams=[stream.fileno() for stream in (empty, out, errors)])
        try:
            status = process.wait()
        except BaseException:
            process.kill()
            raise
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(arguments, status, out.read(), errors.read())


@cache
def _started(preloaded_library):
    """Start an interpreter with that library, and give its address. It ends when its standard input closes."""
    folder = tempfile.TemporaryDirectory(dir="/tmp")  # A socket's path must be short.
    atexit.register(folder.cleanup)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder.name}/socket")
        listener.listen()
        number = listener.fileno()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "pass_fds": [number]}
        atexit.register(subprocess.Popen([sys.executable, __file__, str(number)], **pipes).communicate)
        return listener.getsockname()


def _serve(listener):
    for name in MODULES.split():
        importlib.import_module(name)
    if "no_locks" not in os.environ.get("LD_PRELOAD", ""):
        importlib.import_module("shared_work").compile_each_kernel_once()
    # numba sets itself up at its first use, and Snakemake looks for its plugins.
    sys.modules["numba"].njit(lambda number: number + 1)(0)
    sys.modules["snakemake.cli"].get_argument_parser()
    _start_snakemake_and_its_jobs_at(listener.getsockname())
    gc.freeze()
    signal.signal(signal.SIGCHLD, _collect_ended_forks)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                try:
                    listener.close()
                    _answer(connection)
                finally:
                    os._exit(1)
    os._exit(0)


def _collect_ended_forks(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _start_snakemake_and_its_jobs_at(address):
    def call(arguments):
        return Process(arguments, group=os.getpgrp(), address=address).wait()

    def execute_script(self, path, edit=False):
        if status := call([path]):
            raise subprocess.CalledProcessError(status, path)

    sys.modules["snakemake.script"].PythonScript.execute_script = execute_script
    os.execv = lambda python, arguments: os._exit(call(arguments[1:]))


def _answer(connection):
    """Run one program in a fork, and reply with its process id and then its exit status."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    streams = socket.recv_fds(connection, 1, 3)[1]
    arguments, folder, environment, group = json.loads(connection.makefile().readline())
    if child := os.fork():
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        return
    os.setpgid(0, group)
    connection.sendall(b"%d\n" % os.getpid())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # Forks would otherwise share their random numbers, which would hide a missing seed.
    sys.modules["numpy.random"].seed()
    sys.modules["torch"].default_generator.seed()
    status = _status_of(arguments)
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _status_of(arguments):
    try:
        if arguments[0] == "-m":
            sys.argv, sys.path[0] = arguments[1:], str(Path.cwd())
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = arguments, str(Path(arguments[0]).absolute().parent)
            runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as stop:
        if not isinstance(stop.code, str):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
