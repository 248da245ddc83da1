"""The file that holds a benchmark's tasks, whatever their kind of data."""

from pathlib import Path
from typing import Any

from proteinreg.io.files import read_document, write_document

_FORMAT = ("proteinreg tasks", 2)


def write_task_file(path: Path, kind: str, provenance: dict[str, Any], **content: Any) -> None:
    """Write the tasks. `kind` names the reader of `content`, and `provenance` says where the data came from."""
    write_document(path, *_FORMAT, {"kind": kind, "provenance": provenance, **content})


def read_task_file(path: Path) -> dict[str, Any]:
    """Read the file's `kind`, `provenance` and content."""
    document = read_document(path, *_FORMAT)
    # Version 1 did not say its kind.
    document.setdefault("kind", "images" if "images" in document["provenance"] else "proteins")
    return document


def read_provenance(path: Path) -> dict[str, Any]:
    """Read where the tasks' data came from."""
    return dict(read_task_file(path)["provenance"])
