"""A checkpoint is a hidden file in an index's folder, with proteins that were embedded but are not yet in the index.

It lets a killed command resume, and lets commands that run at the same time share their work.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.index import MANIFEST
from proteinreg.embedding.segments import FILES, Chunk, Protein
from proteinreg.io.cache import read_arrays, write_arrays
from proteinreg.io.files import digest

PREFIX = ".checkpoint-"


def checkpoints_in(folder: Path) -> list[Path]:
    """List the checkpoints of this encoder."""
    return sorted(folder.glob(f"{PREFIX}{code_identity()}-*"))


def checkpoint_for(sequences: Iterable[str], folder: Path) -> Path:
    """Name the checkpoint that holds just these sequences."""
    return folder / f"{PREFIX}{code_identity()}-{digest(*sequences)}"


def write_checkpoint(path: Path, proteins: Sequence[Protein]) -> None:
    """Save the proteins, as privately as the index is kept."""
    write_arrays(path, Chunk.of(proteins).arrays, like=path.with_name(MANIFEST))


def read_checkpoint(path: Path) -> Chunk | None:
    """Read the proteins, or return None if the file is gone. A damaged one is deleted."""
    if arrays := read_arrays(path):
        return Chunk(*(arrays[name] for name in FILES))
    path.unlink(missing_ok=True)
    return None
