"""What every rule's script needs from its job."""

import atexit
import gc
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proteinreg.errors import exit_on_error

if TYPE_CHECKING:
    from proteinreg.benchmark.runner import Runner

Job = Any  # the object that Snakemake gives a script


@contextmanager
def running(job: Job) -> Iterator[Job]:
    """Log to the job's file and to the terminal, and turn expected failures into one message."""
    atexit.register(gc.freeze)  # A last collection over all of torch's objects would take half a second.
    log = logging.getLogger("proteinreg")
    log.setLevel(logging.INFO)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING if job.config["progress"] else logging.INFO)
    log.addHandler(terminal)
    with exit_on_error():
        log.addHandler(logging.FileHandler(job.log[0], "w", encoding="utf-8"))
        yield job


def runner_for(job: Job) -> "Runner":
    """Make a runner for the job's cores and device."""
    from proteinreg.benchmark.runner import Runner

    return Runner(Path(job.config["cache"]), job.config["device"], job.threads)


def optional_path(given: str | list[str]) -> Path | None:
    """Convert an input to a path, or to None if the rule left it as an empty list."""
    return Path(given) if isinstance(given, str) else None


def paths(given: Iterable[str]) -> list[Path]:
    """Convert a rule's inputs or outputs to paths."""
    return [Path(path) for path in given]
