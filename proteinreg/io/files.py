"""Writing files whole or not at all, and versioned JSON documents."""

import csv
import errno
import hashlib
import json
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from proteinreg.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_STANDARD = (Path("/dev/stdout"), Path("/dev/stderr"))
_unfinished: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds. Concurrent writers are safe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.{path.name[-50:]}")
    _unfinished.add(scratch)
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.filename == str(scratch) or (error.filename is None and error.errno in _NO_ROOM):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)
        _unfinished.discard(scratch)


def discard_unfinished() -> None:
    """Remove what `replacing` is writing, for a process that is about to end without unwinding."""
    for scratch in _unfinished.copy():
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """A stream to a path that the user gave. A file is replaced whole; a pipe or a device is written to."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path == Path("-"):
        yield sys.stdout
    elif path.exists() and (not path.is_file() or path.absolute().is_relative_to("/dev/fd") or path in _STANDARD):
        with path.open("a", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with replacing(path.resolve()) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            yield stream


def require_distinct(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    taken = {path.resolve(): "read" for path in inputs if path and path.is_file()}
    for path in outputs:
        if path and (path.is_file() or not path.exists()):
            if use := taken.get(path.resolve()):
                raise InputError(f"{path} is also a file to {use}. Choose another name for the output.")
            taken[path.resolve()] = "write"


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Tab-separated and unquoted, with `true` and `false` for flags."""
    flags = {str(name): table[name].map({True: "true", False: "false"}) for name in table.select_dtypes(bool)}
    write_text(path, table.assign(**flags).to_csv(sep="\t", index=False, quoting=csv.QUOTE_NONE, lineterminator="\n"))


def read_table(path: Path) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE)


def write_document(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": kind, "version": version, **content}) + "\n")


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    try:
        document = json.loads(path.read_text(encoding="utf-8"))
        found_kind, found_version = document.pop("format"), int(document.pop("version"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged or is not a {kind} file. Delete it and run again.") from None
    if found_kind != kind:
        raise InputError(f"{path} is a {found_kind} file, not a {kind} file.")
    if found_version > version:
        raise InputError(f"{path} has format version {found_version}; upgrade proteinreg to read it.")
    return dict(document)


def digest(*values: Any) -> str:
    """A stable hash of JSON-like values, for cache keys and seeds."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def seed_from(*values: Any) -> int:
    return int(digest(*values)[:15], 16)


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
