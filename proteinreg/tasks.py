"""What the shared stages need of a task, whether of proteins or of images."""

from pathlib import Path

from proteinreg.images import tasks as images
from proteinreg.proteins import tasks as proteins

AnyTask = proteins.Task | images.ImageTask


def read_tasks(*paths: Path) -> list[AnyTask]:
    readers = (images if "images" in proteins.read_provenance(path) else proteins for path in paths)
    return [task for reader, path in zip(readers, paths, strict=True) for task in reader.read_tasks(path)]
