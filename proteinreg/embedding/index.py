"""An index: proteins with their codes, in a folder of flat files that only ever grow.

`index.json` says how many bytes of each file count, and is replaced whole. So a writer that is killed leaves a valid
index and some spare bytes, which the next writer cuts off.
"""

import fcntl
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, NonNegativeInt, ValidationError

from proteinreg.embedding.code_format import CODE_BYTES
from proteinreg.embedding.whitening import STRIDE
from proteinreg.errors import InputError
from proteinreg.io.files import read_document, write_document

MANIFEST = "index.json"
_FORMAT, _VERSION = "proteinreg index", 1
_FILES = "proteins.bin", "headers.bin", "residues.bin", "codes.bin"
# One entry of proteins.bin. Its stickiness is how well the protein scores against unrelated ones, for E-values.
_PROTEIN = np.dtype([("residues", "<u4"), ("header", "<u4"), ("stickiness", "<f4")])
_MOST_PROTEINS_AT_ONCE = 1 << 14
_CHECKED_AT_ONCE = 1 << 22


class Protein(NamedTuple):
    """A protein as an index holds it. `codes` is uint8, of shape (rows, CODE_BYTES)."""

    id: str
    description: str
    sequence: str
    codes: np.ndarray
    stickiness: float


class _Content(BaseModel):
    size: NonNegativeInt = 0
    crc32: NonNegativeInt = 0


class _Manifest(BaseModel):
    encoder: str
    files: dict[str, _Content]
    unfinished: dict[str, str]  # the names of inputs that were begun, by a hash of their first protein


@dataclass(frozen=True)
class Chunk:
    """Consecutive proteins of an index, as arrays that are mapped from its files."""

    proteins: np.ndarray
    headers: np.ndarray
    residues: np.ndarray
    codes: np.ndarray

    def __len__(self) -> int:
        return len(self.proteins)

    def __getitem__(self, i: int) -> Protein:
        header = self.headers[self._header_starts[i] : self._header_starts[i + 1]].tobytes().decode()
        name, _, description = header.partition(" ")
        sequence = self.residues[self.residue_starts[i] : self.residue_starts[i + 1]].tobytes().decode()
        codes = self.codes[self.row_starts[i] : self.row_starts[i + 1]]
        return Protein(name, description, sequence, codes, float(self.proteins["stickiness"][i]))

    def __iter__(self) -> Iterator[Protein]:
        return (self[i] for i in range(len(self)))

    @cached_property
    def residue_starts(self) -> np.ndarray:
        """Where each protein starts in `residues`, and where the last one ends."""
        return _starts(self.proteins["residues"])

    @cached_property
    def row_starts(self) -> np.ndarray:
        """The same for `codes`."""
        return _starts(_rows(self.proteins["residues"]))

    @cached_property
    def _header_starts(self) -> np.ndarray:
        return _starts(self.proteins["header"])


class Index:
    """An index, as it was when it was opened.

    Args:
        folder: Where it lies.
        encoder: The identity of the encoder that it must have been made with.

    Attributes:
        proteins, residues: How many it holds.

    Raises:
        InputError: The folder is no index, is damaged, or is of another encoder or a newer format.
    """

    def __init__(self, folder: Path, encoder: str) -> None:
        self.folder = folder
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not an index: it has no {MANIFEST}. `proteinreg index` makes one.")
        try:
            self._manifest = _Manifest(**read_document(folder / MANIFEST, _FORMAT, _VERSION))
        except ValidationError:
            raise self._damaged(MANIFEST) from None
        if self._manifest.encoder != encoder:
            raise InputError(
                f"{folder} was made with the encoder {self._manifest.encoder}, but this version of proteinreg has "
                f"{encoder}. Their codes cannot be compared: index the proteins again, in a new folder."
            )
        for name in _FILES:
            self._verify(name)

    @property
    def proteins(self) -> int:
        """How many it holds."""
        return self._manifest.files["proteins.bin"].size // _PROTEIN.itemsize

    @property
    def residues(self) -> int:
        """How many it holds."""
        return self._manifest.files["residues.bin"].size

    @property
    def unfinished(self) -> list[str]:
        """The inputs whose indexing was begun and has not ended."""
        return list(self._manifest.unfinished.values())

    def __iter__(self) -> Iterator[Protein]:
        for chunk in self.chunks(_CHECKED_AT_ONCE):
            yield from chunk

    def chunks(self, residues: int) -> Iterator[Chunk]:
        """All the proteins in order, in chunks of that many residues or fewer, but at least one protein."""
        first = header = residue = row = 0
        while first < self.proteins:
            ahead = self._mapped("proteins.bin", _PROTEIN, first, min(_MOST_PROTEINS_AT_ONCE, self.proteins - first))
            fitting = int(np.searchsorted(_starts(ahead["residues"])[1:], residues, side="right"))
            proteins = ahead[: max(1, fitting)]
            rows = int(_rows(proteins["residues"]).sum())
            chunk = Chunk(
                proteins,
                self._mapped("headers.bin", np.dtype(np.uint8), header, int(proteins["header"].sum())),
                self._mapped("residues.bin", np.dtype(np.uint8), residue, int(proteins["residues"].sum())),
                self._mapped("codes.bin", np.dtype((np.uint8, CODE_BYTES)), row, rows),
            )
            yield chunk
            first, header = first + len(proteins), header + len(chunk.headers)
            residue, row = residue + len(chunk.residues), row + rows

    def _mapped(self, name: str, entry: np.dtype, first: int, count: int) -> np.ndarray:
        """Each chunk has a map of its own, so that its pages are released with it."""
        return np.asarray(np.memmap(self.folder / name, entry, "r", first * entry.itemsize, (count,)))

    def _verify(self, name: str) -> None:
        if name not in self._manifest.files:
            raise self._damaged(MANIFEST)
        expected, found = self._manifest.files[name], _Content()
        if expected.size and (self.folder / name).is_file():
            with (self.folder / name).open("rb") as stream:
                while block := stream.read(min(_CHECKED_AT_ONCE, expected.size - found.size)):
                    found = _Content(size=found.size + len(block), crc32=zlib.crc32(block, found.crc32))
        if found != expected:
            raise self._damaged(name)

    def _damaged(self, name: str) -> InputError:
        return InputError(f"{self.folder / name} is damaged or missing. Copy the index again, or make a new one.")


class IndexWriter(Index):
    """An index that proteins can be added to. `appending` opens one."""

    def add(self, proteins: Sequence[Protein]) -> None:
        """Append the proteins. Once this returns, they survive a kill or a power cut."""
        headers = [f"{protein.id} {protein.description}".encode() for protein in proteins]
        entries = [(len(p.sequence), len(header), p.stickiness) for p, header in zip(proteins, headers, strict=True)]
        additions = {
            "proteins.bin": np.array(entries, _PROTEIN).tobytes(),
            "headers.bin": b"".join(headers),
            "residues.bin": "".join(protein.sequence for protein in proteins).encode(),
            "codes.bin": b"".join(protein.codes.tobytes() for protein in proteins),
        }
        files = {}
        for name, addition in additions.items():
            before = self._manifest.files[name]
            with (self.folder / name).open("ab") as stream:
                stream.truncate(before.size)
                stream.write(addition)
                stream.flush()
                os.fsync(stream.fileno())
            files[name] = _Content(size=before.size + len(addition), crc32=zlib.crc32(addition, before.crc32))
        self._manifest.files = files
        _save(self.folder, self._manifest)

    @contextmanager
    def adding_input(self, name: str, key: str) -> Iterator[None]:
        """The input counts as unfinished until a block with the same `key` has run to its end."""
        self._manifest.unfinished[key] = name
        _save(self.folder, self._manifest)
        yield
        del self._manifest.unfinished[key]
        _save(self.folder, self._manifest)


@contextmanager
def appending(folder: Path, encoder: str) -> Iterator[IndexWriter]:
    """Open an index for this process alone to add to. It is made if the folder is missing or empty.

    Raises:
        InputError: As for `Index`; or the path is something else; or another process is writing there.
    """
    require_room_for_index(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another process is writing {folder}. Wait for it, or index a part apart.") from None
        except OSError:
            pass  # Some cluster file systems have no locks. The checksums still reveal a collision.
        if not (folder / MANIFEST).exists():
            _save(folder, _Manifest(encoder=encoder, files={name: _Content() for name in _FILES}, unfinished={}))
        yield IndexWriter(folder, encoder)


def require_room_for_index(folder: Path) -> None:
    """Raise an InputError unless the path is free, an empty folder or an index."""
    if not folder.exists() or (folder / MANIFEST).exists():
        return
    if not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} exists and is not an index. Give a new name: an index is a folder.")


def _save(folder: Path, manifest: _Manifest) -> None:
    write_document(folder / MANIFEST, _FORMAT, _VERSION, manifest.model_dump())


def _rows(residues: np.ndarray) -> np.ndarray:
    return np.ceil(residues / STRIDE).astype(np.int64)


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
