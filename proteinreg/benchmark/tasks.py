"""Reading tasks for the stages that serve both proteins and images."""

from pathlib import Path

from proteinreg.images import tasks as images
from proteinreg.io.task_files import read_task_file
from proteinreg.scop import tasks as proteins

AnyTask = proteins.Task | images.ImageTask


def read_tasks(*paths: Path) -> list[AnyTask]:
    """Read the tasks of all the files, in order."""
    kinds = {"proteins": proteins, "images": images}
    return [task for path in paths for task in kinds[read_task_file(path)["kind"]].read_tasks(path)]
