"""Reading tasks for the stages that serve both proteins and images."""

from collections.abc import Callable, Sequence
from pathlib import Path

from proteinreg.images import tasks as images
from proteinreg.io.task_files import read_task_file
from proteinreg.scop import tasks as proteins

AnyTask = proteins.Task | images.ImageTask
_READERS: dict[str, Callable[[Path], Sequence[AnyTask]]] = {
    "proteins": proteins.read_tasks,
    "images": images.read_tasks,
}


def read_tasks(*paths: Path) -> list[AnyTask]:
    """Read the tasks of all the files, in order."""
    tasks: list[AnyTask] = []
    for path in paths:
        tasks += _READERS[read_task_file(path)["kind"]](path)
    return tasks
